// How far a long run has come, on standard error.
#ifndef CUVET_CLI_PROGRESS_H
#define CUVET_CLI_PROGRESS_H

#include <stdbool.h>
#include <stddef.h>

// A terminal gets one line that is redrawn, and wiped at the end. With `logged`, anything else gets a line for each
// tenth, which leaves out `file` so that the output does not depend on timing.
void progress_show(const char *stage, const char *file, size_t done, size_t total, bool logged);

#endif
