#include "plugin/driver/reader.h"

#include "plugin/lower/library.h"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <clang/Parse/ParseAST.h>

extern "C" {
#include "checks/run.h"
}

using namespace clang;

namespace cuvet
{

// An error can hide others in the same template, so one more parse is not always enough.
constexpr int MAX_AMENDED_PARSES = 4;

Reader::Reader(CompilerInstance &compiler, ReaderOptions given)
    : compiler(compiler), options(std::move(given)), errors(new ErrorRecorder(compiler, options.is_lenient))
{
    compiler.getDiagnostics().setClient(errors, true);
    auto recorder =
        std::make_unique<InputRecorder>(compiler, options.is_lenient && compiler.getLangOpts().CUDA, options.blanks);
    inputs = recorder.get();
    compiler.getPreprocessor().addPPCallbacks(std::move(recorder));
    if (options.skips_bodies) {
        compiler.getFrontendOpts().SkipFunctionBodies = true;
        // After a fatal error, such as a missing header, Clang would stop instantiating templates.
        compiler.getDiagnostics().setFatalsAsError(true);
    }
}

void Reader::Initialize(ASTContext & /*context*/)
{
    if (!options.keeps_asserts || asserts)
        return;
    auto keeper = std::make_unique<AssertKeeper>(compiler.getPreprocessor(), options.dropped_asserts);
    asserts = keeper.get();
    compiler.getPreprocessor().addPPCallbacks(std::move(keeper));
}

bool Reader::shouldSkipFunctionBody(Decl *declaration)
{
    const FunctionDecl *function = declaration->getAsFunction();
    const SourceManager &sources = compiler.getSourceManager();
    if (options.skips_device_templates && function && function->isTemplated() && !function->hasAttr<CUDAHostAttr>() &&
        (function->hasAttr<CUDAGlobalAttr>() || function->hasAttr<CUDADeviceAttr>()))
        return true;
    return options.skips_bodies && function &&
           sources.isInSystemHeader(sources.getExpansionLoc(function->getLocation())) && is_never_followed(function);
}

Reading Reader::finish(Arena *arena)
{
    Reading reading;
    reading.unit =
        ModuleLowering(compiler.getSema(), arena, {checks_have_model, errors->errors, options.is_lenient}).lower();
    reading.messages = errors->held_back;
    reading.first_error = errors->errors.empty() ? "" : errors->errors.front().message;
    reading.error_count = errors->getNumErrors();
    reading.has_kept_asserts = asserts && !asserts->kept.empty();
    reading.architecture_use = architecture_use_of(compiler);
    reading.options = options;
    const SourceManager &sources = compiler.getSourceManager();
    for (const SourceLocation at : errors->places) {
        const std::string site = macro_site(sources, at);
        if (asserts && asserts->kept.contains(site))
            reading.may_improve |= reading.options.dropped_asserts.insert(site).second;
    }
    if (options.is_lenient)
        for (const SourceLocation at : errors->initialised_vlas)
            reading.may_improve |= blank_initialiser(sources, compiler.getLangOpts(), at, reading.options.blanks);
    return reading;
}

static std::shared_ptr<CompilerInvocation> without_outputs(const CompilerInvocation &job)
{
    auto quiet = std::make_shared<CompilerInvocation>(job);
    quiet->getFrontendOpts().ProgramAction = frontend::ParseSyntaxOnly;
    quiet->getDependencyOutputOpts() = {};
    quiet->getHeaderSearchOpts().Verbose = false;
    DiagnosticOptions &diagnostics = quiet->getDiagnosticOpts();
    diagnostics.DiagnosticLogFile.clear();
    diagnostics.DiagnosticSerializationFile.clear();
    diagnostics.VerifyDiagnostics = false;
    diagnostics.IgnoreWarnings = true;
    diagnostics.ErrorLimit = 0;
    return quiet;
}

namespace
{

// Models are parsed during the lowering, so that must happen while the file's parser is still there.
class Rereader : public Reader
{
  public:
    Rereader(CompilerInstance &compiler, const ReaderOptions &options, Arena *arena, Reading &out)
        : Reader(compiler, options), arena(arena), out(out)
    {
    }

    void HandleTranslationUnit(ASTContext & /*context*/) override
    {
        out = finish(arena);
    }

  private:
    Arena *arena;
    Reading &out;
};

} // namespace

// A FrontendAction would do these steps, but would also run every plugin of the compile again, this one among them.
Reading read_file(const CompilerInvocation &job, const ReaderOptions &options, Arena *arena)
{
    CompilerInstance compiler(without_outputs(job));
    compiler.createVirtualFileSystem();
    compiler.createDiagnostics(new IgnoringDiagConsumer);
    compiler.createFileManager();
    compiler.createSourceManager();
    if (compiler.getFrontendOpts().Inputs.size() != 1 || !compiler.createTarget())
        return {};
    compiler.createPreprocessor(TU_Complete);
    if (!compiler.InitializeSourceManager(compiler.getFrontendOpts().Inputs.front()))
        return {};
    compiler.createASTContext();
    Reading reading;
    auto owned = std::make_unique<Rereader>(compiler, options, arena, reading);
    const PreprocessorOptions &preprocessing = compiler.getPreprocessorOpts();
    Preprocessor &preprocessor = compiler.getPreprocessor();
    if (preprocessing.ImplicitPCHInclude.empty()) {
        preprocessor.getBuiltinInfo().initializeBuiltins(preprocessor.getIdentifierTable(), compiler.getLangOpts());
    } else {
        compiler.createPCHExternalASTSource(preprocessing.ImplicitPCHInclude,
                                            preprocessing.DisablePCHOrModuleValidation,
                                            preprocessing.AllowPCHWithCompilerErrors, nullptr, false);
        if (!compiler.getASTContext().getExternalSource())
            return {};
    }
    compiler.setASTConsumer(std::move(owned));
    compiler.createSema(TU_Complete, nullptr);
    ParseAST(compiler.getSema(), false, options.skips_bodies);
    return reading;
}

Reading read_until_settled(const CompilerInvocation &job, Reading first, Arena *arena)
{
    Reading best = std::move(first);
    for (int i = 0; i < MAX_AMENDED_PARSES && best.may_improve; i++) {
        Reading next = read_file(job, best.options, arena);
        if (!next.unit)
            return best;
        best = std::move(next);
    }
    if (!best.error_count || !best.has_kept_asserts)
        return best;
    // A condition can also cause an error that does not point at it.
    ReaderOptions as_built = best.options;
    as_built.keeps_asserts = false;
    const Reading plain = read_file(job, as_built, arena);
    return plain.unit && plain.error_count < best.error_count ? plain : best;
}

} // namespace cuvet
