// The consumers that the plugin adds to a compile.
#ifndef CUVET_PLUGIN_DRIVER_FRONTEND_H
#define CUVET_PLUGIN_DRIVER_FRONTEND_H

#include "plugin/driver/arguments.h"

#include <clang/AST/ASTConsumer.h>

namespace clang
{
class CompilerInstance;
}

namespace cuvet
{

// Analyses a CUDA device job, and reports through Clang's diagnostics.
std::unique_ptr<clang::ASTConsumer> make_analyser(clang::CompilerInstance &compiler, const Arguments &arguments);
// Writes the files that `ir=` and `inputs=` ask for.
std::unique_ptr<clang::ASTConsumer> make_exporter(clang::CompilerInstance &compiler, const Arguments &arguments);

// A diagnostic of the plugin's own, with no place in the source.
void report_problem(clang::DiagnosticsEngine &diagnostics, clang::DiagnosticsEngine::Level level, llvm::StringRef text);
// With room for the deepest tree and for the engine.
void run_on_large_stack(llvm::function_ref<void()> work);
// What `print` writes.
std::string printed(llvm::function_ref<void(FILE *)> print);

} // namespace cuvet

#endif
