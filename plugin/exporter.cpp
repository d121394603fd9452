// The plugin as `cuvet check` uses it: it writes the IR, also after errors, and the list of the files that were read.
#include "plugin/frontend.h"
#include "plugin/input_recorder.h"
#include "plugin/lower/library.h"
#include "plugin/lower/module.h"

#include <clang/Basic/Cuda.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/Preprocessor.h>

extern "C" {
#include "checks/run.h"
#include "support/file.h"
}

using namespace clang;

namespace cuvet
{
namespace
{

// Clang's errors for code that nvcc accepts, and after which the AST is whole.
bool is_allowed_by_nvcc(const Diagnostic &diagnostic)
{
    switch (diagnostic.getID()) {
    case diag::err_ref_bad_target:
        return diagnostic.getArgSInt(3) == static_cast<int>(CUDAFunctionTarget::HostDevice);
    case diag::err_cuda_device_exceptions:
    case diag::err_cuda_vla:
    case diag::err_pragma_loop_precedes_nonloop:
    case diag::err_pragma_loop_compatibility:
    case diag::err_requires_positive_value:
    case diag::err_capture_bad_target:
    case diag::err_target_unsupported_type:
    case diag::err_va_arg_in_device:
    case diag::err_variadic_device_fn:
        return true;
    default:
        return false;
    }
}

// Stands in front of the compiler's own printer. Its count of errors decides the exit status.
class ErrorRecorder : public DiagnosticConsumer
{
  public:
    ErrorRecorder(DiagnosticsEngine &diagnostics, bool is_lenient)
        : printer(diagnostics.getClient()), owned_printer(diagnostics.takeClient()), is_lenient(is_lenient)
    {
    }

    void EndSourceFile() override
    {
        printer->EndSourceFile();
    }

    void HandleDiagnostic(DiagnosticsEngine::Level level, const Diagnostic &diagnostic) override
    {
        if (level != DiagnosticsEngine::Note)
            is_dropping = is_lenient && is_allowed_by_nvcc(diagnostic);
        if (is_dropping)
            return;
        if (level >= DiagnosticsEngine::Error) {
            SmallString<128> message;
            diagnostic.FormatDiagnostic(message);
            errors.push_back({diagnostic.getLocation(), message.str().str()});
        }
        DiagnosticConsumer::HandleDiagnostic(level, diagnostic);
        printer->HandleDiagnostic(level, diagnostic);
    }

    std::vector<CompileError> errors;

  private:
    DiagnosticConsumer *printer;
    std::unique_ptr<DiagnosticConsumer> owned_printer;
    bool is_lenient;
    bool is_dropping = false; // an error, and so its notes
};

class Exporter : public ASTConsumer
{
  public:
    Exporter(CompilerInstance &compiler, Arguments given)
        : diagnostics(compiler.getDiagnostics()), arguments(std::move(given)),
          errors(new ErrorRecorder(diagnostics, arguments.is_lenient))
    {
        diagnostics.setClient(errors, true);
        auto recorder = std::make_unique<InputRecorder>(compiler, arguments.is_lenient && compiler.getLangOpts().CUDA);
        inputs = recorder.get();
        compiler.getPreprocessor().addPPCallbacks(std::move(recorder));
        const frontend::ActionKind action = compiler.getFrontendOpts().ProgramAction;
        if (arguments.is_lenient && (action == frontend::ParseSyntaxOnly || action == frontend::GeneratePCH)) {
            compiler.getFrontendOpts().SkipFunctionBodies = true;
            // After a fatal error, such as a missing header, Clang would stop instantiating templates.
            diagnostics.setFatalsAsError(true);
        }
    }

    bool shouldSkipFunctionBody(Decl *declaration) override
    {
        const FunctionDecl *function = declaration->getAsFunction();
        const SourceManager &sources = diagnostics.getSourceManager();
        return arguments.is_lenient && function &&
               sources.isInSystemHeader(sources.getExpansionLoc(function->getLocation())) &&
               is_never_followed(function);
    }

    void HandleTranslationUnit(ASTContext &context) override
    {
        if (!arguments.ir_path.empty())
            run_on_large_stack([&] {
                Arena arena{};
                const IrUnit *unit =
                    ModuleLowering(context, &arena, {checks_have_model, errors->errors, arguments.is_lenient}).lower();
                write(arguments.ir_path, printed([&](FILE *stream) { ir_print(stream, unit); }));
                arena_release(&arena);
            });
        if (!arguments.inputs_path.empty())
            write(arguments.inputs_path, printed([&](FILE *stream) { inputs->print(stream); }));
    }

  private:
    void write(const std::string &path, const std::string &text)
    {
        Error error;
        if (!file_write(path.c_str(), text.data(), text.size(), &error))
            report_problem(diagnostics, DiagnosticsEngine::Error, error.message);
    }

    DiagnosticsEngine &diagnostics;
    const Arguments arguments;
    ErrorRecorder *errors;           // owned by `diagnostics`
    InputRecorder *inputs = nullptr; // owned by the preprocessor
};

} // namespace

std::unique_ptr<ASTConsumer> make_exporter(CompilerInstance &compiler, const Arguments &arguments)
{
    return std::make_unique<Exporter>(compiler, arguments);
}

} // namespace cuvet
