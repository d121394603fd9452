// nvcc accepts `kernel << <grid, block >> > (...)`, which editors often produce. Clang does not.
#ifndef CUVET_PLUGIN_CHEVRONS_H
#define CUVET_PLUGIN_CHEVRONS_H

#include "plugin/clang.h"

namespace cuvet
{

// The text with each launch's brackets joined, and everything else at its own line and column. Empty when there is
// nothing to join.
std::optional<std::string> join_chevrons(llvm::StringRef text);

} // namespace cuvet

#endif
