// Stands in front of the compiler's own printer, and keeps the errors of a parse. Its count decides the exit status.
#ifndef CUVET_PLUGIN_DRIVER_ERROR_RECORDER_H
#define CUVET_PLUGIN_DRIVER_ERROR_RECORDER_H

#include "plugin/lower/module.h"

#include <clang/Frontend/TextDiagnosticPrinter.h>

namespace clang
{
class CompilerInstance;
}

namespace cuvet
{

class ErrorRecorder : public clang::DiagnosticConsumer
{
  public:
    // With `is_lenient` it passes over what nvcc accepts, and holds back the rest, since the file may be parsed again.
    ErrorRecorder(clang::CompilerInstance &compiler, bool is_lenient);

    void EndSourceFile() override;
    void HandleDiagnostic(clang::DiagnosticsEngine::Level level, const clang::Diagnostic &diagnostic) override;
    // Prints `messages` in place of those held back, takes `error_count` for its own, and holds back no more.
    void settle(llvm::StringRef messages, unsigned error_count);

    std::vector<CompileError> errors;
    std::vector<clang::SourceLocation> places;           // of the errors and their notes
    std::vector<clang::SourceLocation> initialised_vlas; // the name or size of each
    std::string held_back;

  private:
    bool is_in_device_function() const;

    clang::CompilerInstance &compiler;
    clang::DiagnosticConsumer *printer;
    std::unique_ptr<clang::DiagnosticConsumer> owned_printer;
    llvm::raw_string_ostream stream{held_back};
    clang::TextDiagnosticPrinter holder;
    const bool is_lenient;
    bool is_holding;
    bool is_dropping = false; // a diagnostic, and so its notes
    bool is_error = false;    // the last one that was not a note
};

} // namespace cuvet

#endif
