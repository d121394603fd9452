// The plugin in a user's compile. Lowering and analysis run in a forked copy of the compiler, so that no crash, hang or
// change to the AST can reach the compile itself; the copy hands back a log.
#include "plugin/driver/asserts.h"
#include "plugin/driver/diagnostics.h"
#include "plugin/driver/frontend.h"
#include "plugin/driver/job_memory.h"
#include "plugin/driver/jobs.h"
#include "plugin/driver/passes.h"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>

#include <cinttypes>
#include <csignal>
#include <sys/resource.h>

extern "C" {
#include "checks/run.h"
#include "ir/passes.h"
#include "ir/validate.h"
#include "report/review.h"
#include "report/sarif.h"
#include "support/file.h"
#include "support/inputs.h"
#include "support/process.h"
}

using namespace clang;

namespace cuvet
{
namespace
{

// The work of the forked copy, which ends without releasing anything.
struct Analysis {
    const DeviceJob job;
    const Config &config;
    const char *file;
    const char *sarif_folder; // NULL when no log is wanted
    StringRef earlier;        // the log of the architectures before this one
    Log log{};
    Error error{};

    bool find_faults()
    {
        Arena *arena = &log.results.arena;
        Arena ir_arena{};
        const IrUnit *unit = lower_as_built(job, &ir_arena);
        if (!ir_validate(&unit->module, &error))
            return false;
        for (const IrOmission &omission : ArrayRef(unit->omissions.items, unit->omissions.count))
            LIST_PUSH(
                arena, log.omissions,
                Note{omission.at, arena_format(arena, "'%s' is left out: %s", omission.function, omission.reason)});
        const char *ir = sarif_folder
                             ? arena_string(arena, printed([&](FILE *stream) { ir_print(stream, unit); }).c_str())
                             : nullptr;
        const IrModule *module = &unit->module;
        const IrProgram program = ir_separate_sides(&ir_arena, {{&module, 1, 1}});
        for (const char *architecture : ArrayRef(config.architectures.items, config.architectures.count)) {
            const RunOptions options{architecture,
                                     config.rules,
                                     config.latent,
                                     sarif_folder != nullptr,
                                     config.effort,
                                     config.max_tensor_elements,
                                     1,
                                     false};
            if (!checks_run(&program, &options, &log.results, &error))
                return false;
            LIST_PUSH(arena, log.architectures, architecture);
            SavedUnit saved{};
            saved.file = file;
            saved.architecture = architecture;
            saved.ir = ir;
            if (ir)
                LIST_PUSH(arena, log.units, saved);
        }
        return true;
    }

    bool write_log(Sources *sources)
    {
        Arena *arena = &log.results.arena;
        const char *path = arena_format(arena, "%s/%s-%016" PRIx64 ".sarif", sarif_folder, path_name(file),
                                        inputs_stamp_bytes(file, strlen(file)));
        return folder_make(sarif_folder, &error) && sarif_write(path, &log, sources, &error);
    }

    bool run()
    {
        Arena *arena = &log.results.arena;
        if (!find_faults()) {
            (void)fputs(error.message, stderr);
            return false;
        }
        LIST_PUSH(arena, log.files, file);
        Sources sources{};
        sources.arena = arena;
        review_log(&log, &config, &sources, {});
        Log before{};
        if (!earlier.empty() && sarif_parse(earlier.data(), earlier.size(), &before, &error)) {
            // Each architecture counted the same suppressed findings.
            const size_t suppressed_count = std::max(log.suppressed_count, before.suppressed_count);
            log_append(&log, &before);
            review_log(&log, &config, &sources, {});
            log.suppressed_count = suppressed_count;
        }
        if (sarif_folder && !write_log(&sources))
            (void)fputs(error.message, stderr);
        (void)fputs(sarif_format(arena, &log, nullptr), stdout);
        return true;
    }
};

int analyse_in_copy(void *context)
{
    // Clang's handlers would print a crash report and remove the compile's output files.
    for (int number = 1; number < NSIG; number++)
        (void)signal(number, SIG_DFL);
    const rlimit no_core{};
    (void)setrlimit(RLIMIT_CORE, &no_core);
    bool ok = false;
    run_on_large_stack([&] { ok = static_cast<Analysis *>(context)->run(); });
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}

class Analyser : public ASTConsumer
{
  public:
    Analyser(CompilerInstance &compiler, Arguments arguments)
        : compiler(compiler), diagnostics(compiler.getDiagnostics()), arguments(std::move(arguments))
    {
        auto watcher = std::make_unique<AssertWatcher>(compiler.getSourceManager());
        asserts = watcher.get();
        compiler.getPreprocessor().addPPCallbacks(std::move(watcher));
    }

    void HandleTranslationUnit(ASTContext & /*context*/) override
    {
        Arena arena{};
        const std::shared_ptr<CompilerInvocation> original = preprocessing_job(compiler.getInvocation());
        const CompilerInvocation &job = original ? *original : compiler.getInvocation();
        if (const char *file = source_of(job, &arena)) {
            JobMemory memory(compiler.getLangOpts().CUID + file, job_count(job));
            if (!diagnostics.hasErrorOccurred())
                analyse({compiler, original.get(), *asserts}, file, &arena, memory);
            // The driver starts no other job after an error.
            if (diagnostics.hasErrorOccurred())
                memory.discard();
        }
        arena_release(&arena);
    }

  private:
    // NULL for standard input.
    static const char *source_of(const CompilerInvocation &job, Arena *arena)
    {
        const FrontendInputFile &input = job.getFrontendOpts().Inputs.front();
        SmallString<256> path;
        return input.isFile() && !llvm::sys::fs::real_path(input.getFile(), path) ? arena_string(arena, path.c_str())
                                                                                  : nullptr;
    }

    static size_t job_count(const CompilerInvocation &job)
    {
        for (const auto &[definition, is_removed] : job.getPreprocessorOpts().Macros)
            if (StringRef(definition).starts_with("__CUDA_ARCH_LIST__="))
                return StringRef(definition).count(',') + 1;
        return 1;
    }

    void analyse(const DeviceJob &job, const char *file, Arena *arena, JobMemory &memory)
    {
        Config config{};
        Error error;
        if (!load_config(arguments, file, arena, &config, &error)) {
            report_problem(diagnostics, DiagnosticsEngine::Error, error.message);
            return;
        }
        const char *sarif_folder = arguments.sarif_folder.empty() ? nullptr : arguments.sarif_folder.c_str();
        if (memory.recall() == FAILED || config_excludes(&config, file) ||
            (diagnostics.getIgnoreAllWarnings() && !sarif_folder)) {
            memory.leave(memory.recall());
            return;
        }
        if (!config.architectures.count)
            LIST_PUSH(arena, config.architectures, compiler.getTargetOpts().CPU.c_str());

        Analysis analysis{job, config, file, sarif_folder, memory.recall()};
        Process copy{};
        copy.function = analyse_in_copy;
        copy.context = &analysis;
        copy.limit_seconds = arguments.limit_seconds;
        if (process_run(arena, &copy)) {
            print(copy, memory.recall());
            memory.leave(copy.output);
            return;
        }
        const char *cause = copy.end == PROCESS_EXITED && copy.errors_bytes
                                ? copy.errors
                                : arena_format(arena, "the analysis %s", process_describe_end(arena, &copy));
        report_problem(diagnostics, DiagnosticsEngine::Warning,
                       arena_format(arena, "'%s' was not analysed: %s", file, cause));
        if (sarif_folder)
            write_failure(analysis, cause);
        memory.leave(FAILED);
    }

    void print(const Process &copy, const std::string &earlier_text)
    {
        Log log{}, earlier{};
        Error error;
        if (!earlier_text.empty())
            (void)sarif_parse(earlier_text.data(), earlier_text.size(), &earlier, &error);
        if (!sarif_parse(copy.output, copy.output_bytes, &log, &error))
            report_problem(diagnostics, DiagnosticsEngine::Warning, error.message);
        else
            print_news(diagnostics, log, earlier);
        if (copy.errors_bytes && earlier_text.empty())
            report_problem(diagnostics, DiagnosticsEngine::Warning, copy.errors);
        arena_release(&log.results.arena);
        arena_release(&earlier.results.arena);
    }

    // A file that was not analysed must not look clean, nor keep the log of an earlier build.
    static void write_failure(Analysis &analysis, const char *cause)
    {
        Log &log = analysis.log;
        Range whole_file{};
        whole_file.file = analysis.file;
        log.root = analysis.config.root;
        LIST_PUSH(&log.results.arena, log.failures,
                  Note{whole_file, arena_format(&log.results.arena, "not analysed: %s", cause)});
        (void)analysis.write_log(nullptr);
        arena_release(&log.results.arena);
    }

    static constexpr const char *FAILED = "failed";
    CompilerInstance &compiler;
    DiagnosticsEngine &diagnostics;
    const Arguments arguments;
    const AssertWatcher *asserts = nullptr; // owned by the preprocessor
};

} // namespace

std::unique_ptr<ASTConsumer> make_analyser(CompilerInstance &compiler, const Arguments &arguments)
{
    return std::make_unique<Analyser>(compiler, arguments);
}

} // namespace cuvet
