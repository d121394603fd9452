// Spellings that nvcc accepts and Clang does not, mended in the text that Clang is given. The file is not touched.
#ifndef CUVET_PLUGIN_DRIVER_RESPELL_H
#define CUVET_PLUGIN_DRIVER_RESPELL_H

#include "plugin/clang.h"

namespace cuvet
{

// The result is as long as `text`, and all else keeps its line and column.
std::string respell_for_clang(llvm::StringRef text);

// For each file, the byte ranges to replace with blanks.
using Blanks = llvm::StringMap<std::vector<std::pair<unsigned, unsigned>>>;

// Clang refuses an initialiser for a variable-length array, whose contents are not modelled anyway. This adds the one
// after `at`, the array's name or size, unless it may have a side effect, and says whether it did.
bool blank_initialiser(const clang::SourceManager &sources, const clang::LangOptions &language,
                       clang::SourceLocation at, Blanks &blanks);

} // namespace cuvet

#endif
