// Whether a file may mean one thing to the host pass and another to the device pass, or differ between architectures.
#ifndef CUVET_PLUGIN_DRIVER_ARCHITECTURE_USE_H
#define CUVET_PLUGIN_DRIVER_ARCHITECTURE_USE_H

namespace clang
{
class CompilerInstance;
}

namespace cuvet
{

enum class ArchitectureUse : char { NONE, IN_DEVICE_CODE, ANYWHERE };

// After a parse: where its flags, or code that is not the toolkit's or Clang's, name __CUDA_ARCH__ or a macro that is
// built on it. Code that the preprocessor skipped counts too.
ArchitectureUse architecture_use_of(clang::CompilerInstance &compiler);

} // namespace cuvet

#endif
