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

// After a device pass. In `files`, such a macro or one that is built on it may be used in the body of a kernel or a
// __device__ function, in launch bounds, or in a test around #defines and __device__ functions. The other texts of the
// parse must not name one that is built on it.
bool shape_only_device_code(clang::CompilerInstance &compiler, llvm::ArrayRef<clang::FileID> files,
                            llvm::ArrayRef<llvm::StringRef> other_texts,
                            llvm::function_ref<bool(llvm::StringRef)> is_wanted);

} // namespace cuvet

#endif
