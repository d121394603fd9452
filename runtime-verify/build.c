#include "runtime-verify/build.h"

#include "ir/gpu.h"
#include "ir/hash.h"
#include "runtime-verify/lock.h"
#include "support/file.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { BUILD_LIMIT_SECONDS = 900, RETRY_MICROSECONDS = 20000 };

typedef struct {
    const Bench *bench;
    const Subject *subject;
    Patch *patch;
    const char *folder;
    Arena *arena;
} Build;

typedef struct {
    const Bench *bench;
    Strings command;
    const char *object;
    bool is_needed; // the link may do without any other
} Compilation;

// Keeps the compilers of all cases together to the number of jobs. The turn ends with the process.
static void await_turn(const Bench *bench)
{
    for (int turn = 0;; turn = (turn + 1) % bench->jobs) {
        const char *path = arena_format(bench->sources->arena, "%s/turn-%d.lock", bench->common, turn);
        if (lock_take(path, false) >= 0 || !file_exists(path))
            return;
        if (turn + 1 == bench->jobs)
            usleep(RETRY_MICROSECONDS);
    }
}

static const char *run_nvcc(Arena *arena, Strings words)
{
    LIST_PUSH(arena, words, NULL);
    Process nvcc = {.argv = words.items, .limit_seconds = BUILD_LIMIT_SECONDS};
    return process_run(arena, &nvcc) ? NULL : tool_failure(arena, "nvcc", &nvcc);
}

// Runs in a process of its own, and prints why it failed. The record beside the object is empty after a success.
static int compile_once(void *context)
{
    const Compilation *job = context;
    Arena *arena = job->bench->sources->arena;
    const char *record = arena_format(arena, "%s.result", job->object);
    Error error;
    lock_take(arena_format(arena, "%s.lock", job->object), true);
    const char *problem = file_read(arena, record, NULL, &error);
    if (!problem) {
        await_turn(job->bench);
        problem = run_nvcc(arena, job->command);
        problem = problem ? problem : "";
        file_write(record, problem, strlen(problem), &error);
    }
    fputs(problem, stdout);
    return *problem != 0;
}

static bool copy_sources(const Build *build, Patch *patch, const char *folder, Error *error)
{
    const Strings files = build->subject->program.files;
    for (size_t i = 0; i < files.count; i++) {
        const SourceFile *file = sources_file(build->bench->sources, files.items[i]);
        const char *path = bench_copy_of(build->bench, folder, file->path);
        size_t size_bytes = file->size_bytes;
        const char *text = patch ? patch_apply(patch, file, &size_bytes) : file->bytes;
        if ((patch || !file_exists(path)) &&
            (!folder_make(path_folder(build->arena, path), error) || !file_write(path, text, size_bytes, error)))
            return false;
    }
    return true;
}

const char *build_plain_root(const Bench *bench, const Subject *subject, const char *folder)
{
    return subject->is_extension ? folder : path_join(bench->sources->arena, bench->common, "sources");
}

static const char *build_extension(const Build *build)
{
    const Bench *bench = build->bench;
    Arena *arena = build->arena;
    Strings words = bench_extension_command(bench, build->subject, build->folder, "build");
    if (build->patch) {
        strings_add_all(arena, &words, STRINGS(bench->kernels, build->patch->counts_barriers ? "1" : "0"));
        strings_add_all(arena, &words, bench->runtime);
    }
    LIST_PUSH(arena, words, NULL);
    const int capability = gpu_find(bench->architecture) ? gpu_find(bench->architecture)->capability : 0;
    const char *const environment[] = {
        capability ? arena_format(arena, "TORCH_CUDA_ARCH_LIST=%d.%d", capability / 10, capability % 10) : NULL, NULL};
    Process python = {.argv = words.items, .environment = environment, .limit_seconds = BUILD_LIMIT_SECONDS};
    return process_run(arena, &python) ? NULL : tool_failure(arena, "PyTorch's build", &python);
}

// The finding's spelling of the architecture keeps an `a` or `f` suffix.
static Strings start_command(const Build *build)
{
    const char *wanted = build->subject->finding.architecture, *present = build->bench->architecture;
    const bool same = wanted && gpu_find(wanted) && gpu_find(wanted) == gpu_find(present);
    Strings words = {0};
    strings_add_all(build->arena, &words, STRINGS("nvcc", "-arch", same ? wanted : present, "-w"));
    return words;
}

static bool is_link_input(const char *word)
{
    const char *suffix = strrchr(word, '.');
    return *word != '-' && suffix && strings_hold(STRINGS(".o", ".a", ".so"), suffix);
}

static void add_flags(const Build *build, Strings flags, const char *copy, Strings *words)
{
    for (size_t i = 0; i < flags.count; i++)
        if (i && flag_takes_path(flags.items[i - 1]))
            LIST_PUSH(build->arena, *words, bench_copy_of(build->bench, copy, flags.items[i]));
        else if (!is_link_input(flags.items[i]))
            LIST_PUSH(build->arena, *words, flags.items[i]);
}

static bool is_probed(const Build *build, const ProgramUnit *unit)
{
    const Program *program = &build->subject->program;
    const Strings files = unit->files.count ? unit->files : program->files;
    bool probed = build->patch && build->patch->counts_barriers && strings_hold(unit->flags, "-rdc=true");
    for (size_t i = 0; build->patch && !probed && i < files.count; i++)
        probed = patch_changes(build->patch, files.items[i]);
    return probed;
}

static uint64_t add_to_digest(uint64_t digest, const char *text)
{
    do
        digest = hash_mix(digest, (unsigned char)*text);
    while (*text++);
    return digest;
}

static Compilation plan_compilation(const Build *build, const ProgramUnit *unit)
{
    Arena *arena = build->arena;
    const Bench *bench = build->bench;
    const bool probed = is_probed(build, unit);
    const char *copy = probed ? build->folder : build_plain_root(bench, build->subject, build->folder);
    Strings words = start_command(build);
    // Dropping unused code lets a library's file link without the rest of the library.
    strings_add_all(arena, &words,
                    STRINGS("--extended-lambda", "--expt-relaxed-constexpr",
                            "-Xcompiler=-ffunction-sections,-fdata-sections", "-c",
                            bench_copy_of(bench, copy, unit->file)));
    strings_add_all(arena, &words,
                    probed ? STRINGS("-include", path_join(arena, bench->kernels, "probe.cuh"))
                           : STRINGS("-lineinfo", "-g"));
    if (probed && build->patch->counts_barriers)
        LIST_PUSH(arena, words, "-DCUVET_COUNTS_BARRIERS=1");
    add_flags(build, unit->flags, copy, &words);
    add_flags(build, build->subject->program.flags, copy, &words);
    // A case may try a second patch in the same folder.
    uint64_t digest = probed ? build->patch->changes.count : 0;
    for (size_t i = 0; i < words.count; i++)
        digest = add_to_digest(digest, words.items[i]);
    const char *object = arena_format(arena, "%s/%016" PRIx64 ".o", probed ? build->folder : bench->common, digest);
    strings_add_all(arena, &words, STRINGS("-o", object));
    return (Compilation){bench, words, object, probed || unit == build->subject->program.units.items};
}

// Many builds do not say what a program is linked with, but its text does.
static Strings implied_libraries(const Build *build)
{
    static const char *const libraries[][2] = {
        {"cublas_v2.h", "-lcublas"},  {"cublas.h", "-lcublas"}, {"cublasLt.h", "-lcublasLt"},
        {"curand.h", "-lcurand"},     {"cufft.h", "-lcufft"},   {"cufftXt.h", "-lcufft"},
        {"cusparse.h", "-lcusparse"}, {"cudnn.h", "-lcudnn"},   {"cusolverDn.h", "-lcusolver"},
        {"nccl.h", "-lnccl"},         {"nvrtc.h", "-lnvrtc"},   {"cusolverSp.h", "-lcusolver"},
        {"omp.h", "-lgomp"},          {"cuInit(", "-lcuda"},    {"nvml.h", "-lnvidia-ml"}};
    const Strings files = build->subject->program.files;
    Strings found = {0};
    for (size_t i = 0; i < files.count; i++)
        for (size_t j = 0; j < COUNT(libraries); j++)
            if (strstr(sources_file(build->bench->sources, files.items[i])->bytes, libraries[j][0]))
                strings_add_once(build->arena, &found, libraries[j][1]);
    return found;
}

static const char *link_with(const Build *build, Strings objects, Strings libraries)
{
    Arena *arena = build->arena;
    const Program *program = &build->subject->program;
    Strings words = start_command(build);
    strings_add_all(arena, &words,
                    STRINGS(program_links_device_code(program) ? "-rdc=true" : "--no-device-link",
                            "-Xlinker=--gc-sections", "-o", path_join(arena, build->folder, ".program")));
    // The start-up code of the kernel's file may name what only the rest of its program defines.
    if (build->subject->reproducer)
        LIST_PUSH(arena, words, "-Xlinker=--warn-unresolved-symbols");
    strings_add_all(arena, &words, objects);
    if (build->patch) {
        strings_add_all(arena, &words,
                        STRINGS("--options-file", path_join(arena, build->bench->kernels, "runtime.options")));
        strings_add_all(arena, &words, build->bench->runtime);
    } else {
        strings_add_all(arena, &words, STRINGS(build->bench->stopper, "-lpthread"));
    }
    strings_add_all(arena, &words, program->flags);
    strings_add_all(arena, &words, libraries);
    return run_nvcc(arena, words);
}

// The runner may lack a library that the text names under an #if, or that the build names and does not use.
static const char *link_program(const Build *build, Strings objects)
{
    const Strings named = build->subject->program.libraries, implied = implied_libraries(build);
    Strings both = {0};
    strings_add_all(build->arena, &both, named);
    strings_add_all(build->arena, &both, implied);
    const char *problem = link_with(build, objects, both);
    if (problem &&
        ((implied.count && !link_with(build, objects, named)) || (named.count && !link_with(build, objects, implied))))
        return NULL;
    return problem;
}

static const char *build_program(const Build *build)
{
    Arena *arena = build->arena;
    const ProgramUnits units = build->subject->program.units;
    Compilation *jobs = ARENA_ARRAY(arena, Compilation, units.count);
    Process *processes = ARENA_ARRAY(arena, Process, units.count);
    for (size_t i = 0; i < units.count; i++) {
        jobs[i] = plan_compilation(build, &units.items[i]);
        processes[i] = (Process){.function = compile_once, .context = &jobs[i]};
    }
    processes_run(arena, processes, units.count, build->bench->jobs, NULL, NULL);
    Strings objects = {0};
    const char *first_problem = NULL;
    for (size_t i = 0; i < units.count; i++) {
        if (process_succeeded(&processes[i])) {
            LIST_PUSH(arena, objects, jobs[i].object);
            continue;
        }
        const char *problem =
            *processes[i].output ? processes[i].output : tool_failure(arena, "the build", &processes[i]);
        if (jobs[i].is_needed)
            return problem;
        first_problem = first_problem ? first_problem : problem;
    }
    const char *problem = link_program(build, objects);
    return problem && first_problem ? first_problem : problem;
}

const char *build_subject(const Bench *bench, const Subject *subject, Patch *patch, const char *folder)
{
    const Build build = {bench, subject, patch, folder, bench->sources->arena};
    Error error;
    const int lock = lock_take(path_join(build.arena, bench->common, "sources.lock"), true);
    const bool copied = copy_sources(&build, NULL, build_plain_root(bench, subject, folder), &error);
    lock_release(lock);
    if (!copied || !folder_make(folder, &error) || (patch && !copy_sources(&build, patch, folder, &error)))
        return arena_string(build.arena, error.message);
    return subject->is_extension ? build_extension(&build) : build_program(&build);
}
