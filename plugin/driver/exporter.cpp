// The plugin as `cuvet check` uses it: it writes the IR, also after errors, and the list of the files that were read.
#include "plugin/driver/frontend.h"
#include "plugin/driver/reader.h"
#include "plugin/driver/shared_headers.h"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/Preprocessor.h>

extern "C" {
#include "support/file.h"
}

using namespace clang;

namespace cuvet
{
namespace
{

ReaderOptions options_for(const CompilerInstance &compiler, const Arguments &arguments)
{
    const frontend::ActionKind action = compiler.getFrontendOpts().ProgramAction;
    ReaderOptions options;
    options.is_lenient = arguments.is_lenient;
    options.keeps_asserts = arguments.is_lenient && action == frontend::ParseSyntaxOnly;
    options.skips_bodies = options.keeps_asserts || (arguments.is_lenient && action == frontend::GeneratePCH);
    options.skips_device_templates = options.skips_bodies && arguments.is_host_side;
    return options;
}

class Exporter : public Reader
{
  public:
    Exporter(CompilerInstance &compiler, const Arguments &arguments)
        : Reader(compiler, options_for(compiler, arguments)), arguments(arguments)
    {
        Preprocessor &preprocessor = compiler.getPreprocessor();
        if (arguments.shared_headers.empty())
            return;
        if (compiler.getFrontendOpts().ProgramAction == frontend::GeneratePCH) {
            preprocessor.addPPCallbacks(make_macro_marker(preprocessor));
            return;
        }
        auto owned = std::make_unique<SharingGuard>(preprocessor, arguments.shared_headers);
        guard = owned.get();
        preprocessor.addPPCallbacks(std::move(owned));
    }

    void HandleTranslationUnit(ASTContext & /*context*/) override
    {
        if (const std::string objection = guard ? guard->objection() : ""; !objection.empty()) {
            report_problem(compiler.getDiagnostics(), DiagnosticsEngine::Error, objection);
            return;
        }
        DependenceKind main_kind = INPUT_USER;
        if (!arguments.ir_path.empty())
            run_on_large_stack([&] {
                Arena arena{};
                const Reading reading = read_until_settled(compiler.getInvocation(), finish(&arena), &arena);
                errors->settle(reading.messages, reading.error_count);
                if (reading.architecture_use != ArchitectureUse::NONE)
                    main_kind =
                        reading.architecture_use == ArchitectureUse::ANYWHERE ? INPUT_TWO_SIDED : INPUT_ARCHITECTURAL;
                write(arguments.ir_path, printed([&](FILE *stream) { ir_print(stream, reading.unit); }));
                arena_release(&arena);
            });
        if (!arguments.inputs_path.empty())
            write(arguments.inputs_path, printed([&](FILE *stream) { inputs->print(stream, main_kind); }));
    }

  private:
    void write(const std::string &path, const std::string &text)
    {
        Error error;
        if (!file_write(path.c_str(), text.data(), text.size(), &error))
            report_problem(compiler.getDiagnostics(), DiagnosticsEngine::Error, error.message);
    }

    const Arguments arguments;
    const SharingGuard *guard = nullptr; // owned by the preprocessor
};

} // namespace

std::unique_ptr<ASTConsumer> make_exporter(CompilerInstance &compiler, const Arguments &arguments)
{
    return std::make_unique<Exporter>(compiler, arguments);
}

} // namespace cuvet
