// Whether a file may mean one thing to the host pass and another to the device pass, or differ between architectures.
#ifndef CUVET_PLUGIN_DRIVER_ARCHITECTURE_USE_H
#define CUVET_PLUGIN_DRIVER_ARCHITECTURE_USE_H

namespace clang
{
class CompilerInstance;
}

namespace cuvet
{

// After a parse: whether its flags, or code that is not the toolkit's or Clang's, name __CUDA_ARCH__ or a macro that is
// built on it. Code that the preprocessor skipped counts too.
bool asks_for_architecture(clang::CompilerInstance &compiler);

} // namespace cuvet

#endif
