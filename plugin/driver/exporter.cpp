// The plugin as `cuvet check` uses it: it writes the IR, also after errors, and the list of the files that were read.
#include "plugin/driver/frontend.h"
#include "plugin/driver/reader.h"

#include <clang/Frontend/CompilerInstance.h>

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
    }

    void HandleTranslationUnit(ASTContext & /*context*/) override
    {
        bool is_architectural = false;
        if (!arguments.ir_path.empty())
            run_on_large_stack([&] {
                Arena arena{};
                const Reading reading = read_until_settled(compiler.getInvocation(), finish(&arena), &arena);
                errors->settle(reading.messages, reading.error_count);
                is_architectural = reading.asks_for_architecture;
                write(arguments.ir_path, printed([&](FILE *stream) { ir_print(stream, reading.unit); }));
                arena_release(&arena);
            });
        if (!arguments.inputs_path.empty())
            write(arguments.inputs_path, printed([&](FILE *stream) { inputs->print(stream, is_architectural); }));
    }

  private:
    void write(const std::string &path, const std::string &text)
    {
        Error error;
        if (!file_write(path.c_str(), text.data(), text.size(), &error))
            report_problem(compiler.getDiagnostics(), DiagnosticsEngine::Error, error.message);
    }

    const Arguments arguments;
};

} // namespace

std::unique_ptr<ASTConsumer> make_exporter(CompilerInstance &compiler, const Arguments &arguments)
{
    return std::make_unique<Exporter>(compiler, arguments);
}

} // namespace cuvet
