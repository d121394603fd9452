// The plugin's entry.
#include "plugin/driver/frontend.h"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendPluginRegistry.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/Support/thread.h>

extern "C" {
#include "checks/run.h"
#include "support/file.h"
}

using namespace clang;

namespace cuvet
{

void report_problem(DiagnosticsEngine &diagnostics, DiagnosticsEngine::Level level, StringRef text)
{
    if (level != DiagnosticsEngine::Warning || !diagnostics.getIgnoreAllWarnings())
        diagnostics.Report(diagnostics.getCustomDiagID(level, "cuvet: %0")) << text;
}

void run_on_large_stack(llvm::function_ref<void()> work)
{
    llvm::thread(std::optional<unsigned>(CHECKS_STACK_BYTES), work).join();
}

std::string printed(llvm::function_ref<void(FILE *)> print)
{
    char *bytes = nullptr;
    size_t size_bytes = 0;
    FILE *stream = open_memstream(&bytes, &size_bytes);
    if (!stream)
        abort();
    print(stream);
    if (fclose(stream) != 0)
        abort();
    std::string text(bytes, size_bytes);
    free(bytes);
    return text;
}

namespace
{
class Action : public PluginASTAction
{
    bool ParseArgs(const CompilerInstance &compiler, const std::vector<std::string> &words) override
    {
        Error error;
        const bool ok = parse_arguments(words, arguments, &error);
        if (!ok)
            report_problem(compiler.getDiagnostics(), DiagnosticsEngine::Error, error.message);
        return ok;
    }

    std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &compiler, StringRef file) override
    {
        if (!arguments.ir_path.empty() || !arguments.inputs_path.empty())
            return make_exporter(compiler, arguments);
        const LangOptions &language = compiler.getLangOpts();
        if (!language.CUDA || language.HIP)
            return std::make_unique<ASTConsumer>();
        depend_on_configuration(compiler, file);
        return language.CUDAIsDevice ? make_analyser(compiler, arguments) : std::make_unique<ASTConsumer>();
    }

    // Every job of the compile writes the dependency file, and the host's is the last.
    void depend_on_configuration(CompilerInstance &compiler, StringRef file) const
    {
        PPCallbacks *listeners = compiler.getPreprocessor().getPPCallbacks();
        if (!listeners || compiler.getDependencyOutputOpts().OutputFile.empty())
            return;
        Arena arena{};
        if (const char *path = config_path_for(arguments, path_resolve(&arena, file.str().c_str()), &arena))
            listeners->HasInclude({}, path, false, compiler.getFileManager().getOptionalFileRef(path), SrcMgr::C_User);
        arena_release(&arena);
    }

    // A plugin that runs after the main action stops Clang from freeing the AST before it optimises.
    ActionType getActionType() override
    {
        return AddBeforeMainAction;
    }

    Arguments arguments;
};

const FrontendPluginRegistry::Add<Action> registration("cuvet", "find faults in CUDA programs");
} // namespace

} // namespace cuvet
