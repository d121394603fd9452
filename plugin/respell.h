// Spellings that nvcc accepts and Clang does not, mended in the text that Clang is given. The file is not touched.
#ifndef CUVET_PLUGIN_RESPELL_H
#define CUVET_PLUGIN_RESPELL_H

#include "plugin/clang.h"

namespace cuvet
{

// The result is as long as `text`, and all else keeps its line and column.
std::string respell_for_clang(llvm::StringRef text);

} // namespace cuvet

#endif
