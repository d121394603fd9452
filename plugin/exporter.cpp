// The plugin as `cuvet check` uses it: it writes the IR, also after errors, and the list of the files that were read.
#include "plugin/frontend.h"
#include "plugin/library.h"
#include "plugin/module.h"

#include <clang/Basic/Cuda.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/HeaderSearchOptions.h>
#include <clang/Lex/Preprocessor.h>

extern "C" {
#include "checks/run.h"
#include "support/file.h"
#include "support/inputs.h"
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

class InputRecorder : public PPCallbacks
{
  public:
    explicit InputRecorder(const CompilerInstance &compiler) : compiler(compiler), sources(compiler.getSourceManager())
    {
    }

    void LexedFileChanged(FileID file, LexedFileChangeReason reason, SrcMgr::CharacteristicKind kind,
                          FileID /*previous*/, SourceLocation /*at*/) override
    {
        const OptionalFileEntryRef entry = sources.getFileEntryRefForID(file);
        if (reason != LexedFileChangeReason::EnterFile || !entry || !seen.insert(entry->getName()).second)
            return;
        if (SrcMgr::isSystem(kind)) {
            add(INPUT_SYSTEM, entry->getName().str());
            return;
        }
        // The bytes that were parsed, in case the file changes meanwhile.
        const StringRef text = sources.getBufferData(file);
        const bool asks = mentions_any(text, {"__CUDA_ARCH", "NV_IF_", "NV_DISPATCH_TARGET", "PTX_ARCH"});
        inputs.push_back({asks ? INPUT_ARCHITECTURAL : INPUT_USER, inputs_stamp_bytes(text.data(), text.size()),
                          entry->getName().str()});
    }

    void InclusionDirective(SourceLocation at, const Token & /*directive*/, StringRef name, bool is_angled,
                            CharSourceRange /*range*/, OptionalFileEntryRef /*file*/, StringRef /*folder*/,
                            StringRef /*relative*/, const Module * /*module*/, bool /*is_imported*/,
                            SrcMgr::CharacteristicKind /*kind*/) override
    {
        add_places_searched(at, name, is_angled);
    }

    void HasInclude(SourceLocation at, StringRef name, bool is_angled, OptionalFileEntryRef file,
                    SrcMgr::CharacteristicKind /*kind*/) override
    {
        add_places_searched(at, name, is_angled);
        if (file)
            add(INPUT_SYSTEM, file->getName().str());
    }

    void print(FILE *stream) const
    {
        for (const Input &input : inputs)
            inputs_put(stream, {input.kind, input.stamp, input.path.c_str()});
    }

  private:
    struct Input {
        DependenceKind kind;
        uint64_t stamp;
        std::string path;
    };

    void add(DependenceKind kind, const std::string &path)
    {
        inputs.push_back({kind, inputs_stamp_file(kind, path.c_str()), path});
    }

    // A header that appears earlier on the search path, or one that was missing, changes the parse too.
    void add_places_searched(SourceLocation at, StringRef name, bool is_angled)
    {
        if (sources.isInSystemHeader(at))
            return;
        SmallVector<StringRef> folders;
        const OptionalFileEntryRef includer =
            sources.getFileEntryRefForID(sources.getFileID(sources.getExpansionLoc(at)));
        if (!is_angled && includer)
            folders.push_back(includer->getDir().getName());
        for (const auto group : {frontend::Quoted, frontend::Angled, frontend::System, frontend::ExternCSystem})
            for (const HeaderSearchOptions::Entry &entry : compiler.getHeaderSearchOpts().UserEntries)
                if (entry.Group == group && !(is_angled && group == frontend::Quoted))
                    folders.push_back(entry.Path);
        for (const StringRef folder : folders) {
            const std::string path = name.starts_with("/") ? name.str() : (folder + "/" + name).str();
            if (compiler.getFileManager().getOptionalFileRef(path))
                return;
            if (seen.insert(path).second)
                inputs.push_back({INPUT_ABSENT, 0, path});
        }
    }

    const CompilerInstance &compiler;
    const SourceManager &sources;
    llvm::StringSet<> seen;
    std::vector<Input> inputs;
};

class Exporter : public ASTConsumer
{
  public:
    Exporter(CompilerInstance &compiler, Arguments given)
        : diagnostics(compiler.getDiagnostics()), arguments(std::move(given)),
          errors(new ErrorRecorder(diagnostics, arguments.is_lenient))
    {
        diagnostics.setClient(errors, true);
        auto recorder = std::make_unique<InputRecorder>(compiler);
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
