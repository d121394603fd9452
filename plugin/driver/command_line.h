// How a running process was started. Each result is empty when the system does not tell.
#ifndef CUVET_PLUGIN_DRIVER_COMMAND_LINE_H
#define CUVET_PLUGIN_DRIVER_COMMAND_LINE_H

#include <string>
#include <sys/types.h>
#include <vector>

namespace cuvet
{

// 0 when it is not known.
pid_t parent_of(pid_t process);
// With links resolved.
std::string program_of(pid_t process);
// With each @FILE replaced by its words.
std::vector<std::string> command_line_of(pid_t process);

} // namespace cuvet

#endif
