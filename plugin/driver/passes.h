// The IR of a file in a user's compile, as it is built: host code from the host pass, device code from the device pass.
#ifndef CUVET_PLUGIN_DRIVER_PASSES_H
#define CUVET_PLUGIN_DRIVER_PASSES_H

#include "plugin/driver/asserts.h"

extern "C" {
#include "ir/text.h"
}

namespace clang
{
class CompilerInstance;
class CompilerInvocation;
} // namespace clang

namespace cuvet
{

struct DeviceJob {
    clang::CompilerInstance &compiler;         // that has parsed its file without an error
    const clang::CompilerInvocation *original; // the job that preprocessed that file; or NULL
    const AssertWatcher &asserts;
};

// For the forked copy, on a large stack. It parses again only where the compile's own AST does not tell enough.
const IrUnit *lower_as_built(const DeviceJob &job, Arena *arena);

} // namespace cuvet

#endif
