// Whether some macros can change nothing but device code. The host pass then has nothing to add.
#ifndef CUVET_PLUGIN_DRIVER_DEVICE_ONLY_H
#define CUVET_PLUGIN_DRIVER_DEVICE_ONLY_H

#include <clang/Basic/SourceLocation.h>
#include <llvm/ADT/STLFunctionalExtras.h>

namespace clang
{
class CompilerInstance;
}

namespace cuvet
{

// After a device pass. `files` hold every use of the macros, and of those that are built on them. A use may be in the
// body of a kernel or a __device__ function, in launch bounds, or in a test around #defines and __device__ functions.
bool shape_only_device_code(clang::CompilerInstance &compiler, llvm::ArrayRef<clang::FileID> files,
                            llvm::function_ref<bool(llvm::StringRef)> is_wanted);

} // namespace cuvet

#endif
