#include "plugin/driver/jobs.h"

#include "plugin/clang.h"
#include "plugin/driver/command_line.h"

#include <clang/Basic/TargetOptions.h>
#include <clang/Frontend/CompilerInvocation.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/StringSaver.h>

#include <unistd.h>

extern "C" {
#include "support/process.h"
}

using namespace clang;

namespace cuvet
{

constexpr double DRIVER_LIMIT_SECONDS = 30;

std::shared_ptr<CompilerInvocation> host_job(const CompilerInvocation &device)
{
    auto host = std::make_shared<CompilerInvocation>(device);
    FrontendOptions &front = host->getFrontendOpts();
    TargetOptions target;
    target.Triple = std::exchange(front.AuxTriple, device.getTargetOpts().Triple);
    target.CPU = std::exchange(front.AuxTargetCPU, std::nullopt).value_or("");
    target.FeaturesAsWritten = std::exchange(front.AuxTargetFeatures, std::nullopt).value_or(target.FeaturesAsWritten);
    target.LargeDataThreshold = 0;
    // The toolkit's version decides which function a launch calls.
    target.SDKVersion = device.getTargetOpts().SDKVersion;
    host->getTargetOpts() = target;
    host->getLangOpts().CUDAIsDevice = false;
    return host;
}

// The driver's own command, changed to list its jobs and run none.
static std::vector<const char *> listing_command(Arena *arena)
{
    const std::string driver = program_of(getppid());
    const std::vector<std::string> words = command_line_of(getppid());
    if (words.empty() || driver != program_of(getpid()))
        return {};
    std::vector<const char *> argv{arena_string(arena, driver.c_str()), "-###"};
    if (StringRef(words.front()).contains("++"))
        argv.push_back("--driver-mode=g++");
    for (size_t i = 1; i < words.size(); i++) {
        // Even then the driver would remove the file that this names.
        if (StringRef(words[i]).starts_with("-MJ"))
            i += words[i] == "-MJ";
        else
            argv.push_back(arena_string(arena, words[i].c_str()));
    }
    argv.push_back(nullptr);
    return argv;
}

static std::shared_ptr<CompilerInvocation> job_that_writes(StringRef output, StringRef listing)
{
    for (const StringRef line : llvm::split(listing, '\n')) {
        llvm::BumpPtrAllocator allocator;
        llvm::StringSaver saver(allocator);
        SmallVector<const char *> words;
        llvm::cl::TokenizeGNUCommandLine(line, saver, words);
        if (words.size() < 2 || StringRef(words[1]) != "-cc1")
            continue;
        DiagnosticOptions options;
        DiagnosticsEngine muted(DiagnosticIDs::create(), options, new IgnoringDiagConsumer);
        auto job = std::make_shared<CompilerInvocation>();
        if (CompilerInvocation::CreateFromArgs(*job, ArrayRef(words).drop_front(2), muted, words[0]) &&
            job->getFrontendOpts().OutputFile == output && job->getFrontendOpts().Inputs.size() == 1)
            return job;
    }
    return nullptr;
}

std::shared_ptr<CompilerInvocation> preprocessing_job(const CompilerInvocation &job)
{
    const ArrayRef<FrontendInputFile> inputs = job.getFrontendOpts().Inputs;
    if (inputs.size() != 1 || !inputs.front().isFile() || !inputs.front().isPreprocessed())
        return nullptr;
    Arena arena{};
    const std::vector<const char *> argv = listing_command(&arena);
    Process driver{};
    driver.argv = argv.data();
    driver.limit_seconds = DRIVER_LIMIT_SECONDS;
    auto found = !argv.empty() && process_run(&arena, &driver)
                     ? job_that_writes(inputs.front().getFile(), driver.errors)
                     : nullptr;
    arena_release(&arena);
    return found;
}

} // namespace cuvet
