#include "runtime-verify/bench.h"

#include "ir/gpu.h"
#include "support/file.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { BUILD_LIMIT_SECONDS = 900, MAX_WITNESS_ARGUMENT = 256 };

const char *tool_failure(Arena *arena, const char *tool, const Process *process)
{
    const char *errors = process->errors ? process->errors : "", *line = strstr(errors, "error");
    line = line ? line : strstr(errors, "Error");
    while (line && line > errors && line[-1] != '\n')
        line--;
    line = line ? line : errors;
    return arena_format(arena, "%s %s%s%.*s", tool, process_describe_end(arena, process), *line ? ": " : "",
                        (int)strcspn(line, "\n"), line);
}

// A path under the root becomes that of its copy; any other word stays.
static const char *in_copy(const Bench *bench, const char *folder, const char *word)
{
    const char *inside = *word == '/' ? path_inside(bench->root, word) : NULL;
    if (!strcmp(word, bench->root))
        return folder;
    return inside ? path_join(bench->sources->arena, folder, inside) : word;
}

static bool copy_files(const Bench *bench, const Program *program, Patch *patch, const char *folder, Error *error)
{
    for (size_t i = 0; i < program->files.count; i++) {
        const SourceFile *file = sources_file(bench->sources, program->files.items[i]);
        const char *path = in_copy(bench, folder, file->path);
        size_t size_bytes = file->size_bytes;
        const char *text = patch ? patch_apply(patch, file, &size_bytes) : file->bytes;
        if (!folder_make(path_folder(bench->sources->arena, path), error) || !file_write(path, text, size_bytes, error))
            return false;
    }
    return true;
}

static void add_words(Arena *arena, Strings *words, const char *const *more, size_t count)
{
    for (size_t i = 0; i < count; i++)
        LIST_PUSH(arena, *words, more[i]);
}

// A compile command does not say what the program is linked with, but its includes do.
static void add_libraries(const Bench *bench, const Program *program, Strings *words)
{
    static const struct {
        const char *header, *flag;
    } libraries[] = {{"cublas_v2.h", "-lcublas"},
                     {"cublasLt.h", "-lcublasLt"},
                     {"curand.h", "-lcurand"},
                     {"cufft.h", "-lcufft"},
                     {"nccl.h", "-lnccl"}};
    Arena *arena = bench->sources->arena;
    for (size_t i = 0; i < program->files.count; i++) {
        const char *text = sources_file(bench->sources, program->files.items[i])->bytes;
        for (size_t j = 0; j < COUNT(libraries); j++)
            if (strstr(text, arena_format(arena, "<%s>", libraries[j].header)) ||
                strstr(text, arena_format(arena, "\"%s\"", libraries[j].header)))
                strings_add_once(arena, words, libraries[j].flag);
    }
}

static void add_driver(const Bench *bench, const Subject *subject, const char *folder, const char *step, Strings *words)
{
    Arena *arena = bench->sources->arena;
    const char *python = getenv("PYTHON");
    const char *const driver[] = {python && *python ? python : "python3", "-B",
                                  path_join(arena, bench->kernels, "drive_extension.py"), step,
                                  in_copy(bench, folder, subject->reproducer)};
    add_words(arena, words, driver, COUNT(driver));
}

static const char *build_extension(const Bench *bench, const Subject *subject, bool is_probed, const char *folder)
{
    Arena *arena = bench->sources->arena;
    Strings words = {0};
    add_driver(bench, subject, folder, "build", &words);
    if (is_probed) {
        LIST_PUSH(arena, words, bench->kernels);
        add_words(arena, &words, bench->runtime.items, bench->runtime.count);
    }
    LIST_PUSH(arena, words, NULL);
    const int capability = gpu_find(bench->architecture) ? gpu_find(bench->architecture)->capability : 0;
    const char *const environment[] = {
        capability ? arena_format(arena, "TORCH_CUDA_ARCH_LIST=%d.%d", capability / 10, capability % 10) : NULL, NULL};
    Process python = {.argv = words.items, .environment = environment, .limit_seconds = BUILD_LIMIT_SECONDS};
    return process_run(arena, &python) ? NULL : tool_failure(arena, "PyTorch's build", &python);
}

const char *bench_build(const Bench *bench, const Subject *subject, Patch *patch, const char *folder)
{
    Arena *arena = bench->sources->arena;
    const Program *program = &subject->program;
    Error error;
    if (!copy_files(bench, program, patch, folder, &error))
        return arena_string(arena, error.message);
    if (subject->is_extension)
        return build_extension(bench, subject, patch, folder);
    // The finding's spelling keeps an `a` or `f` suffix.
    const char *wanted = subject->finding.architecture;
    bool same = wanted && gpu_find(wanted) && gpu_find(wanted) == gpu_find(bench->architecture);
    // Dropping unused code lets a library's file link without the rest of the library.
    const char *const common[] = {"nvcc",
                                  "-arch",
                                  same ? wanted : bench->architecture,
                                  "-w",
                                  "--extended-lambda",
                                  "--expt-relaxed-constexpr",
                                  "-Xcompiler=-ffunction-sections,-fdata-sections",
                                  "-Xlinker=--gc-sections",
                                  "-o",
                                  path_join(arena, folder, ".program")};
    const char *const probed[] = {"-include", path_join(arena, bench->kernels, "probe.cuh"), "--options-file",
                                  path_join(arena, bench->kernels, "runtime.options")};
    Strings words = {0};
    add_words(arena, &words, common, COUNT(common));
    if (patch) {
        add_words(arena, &words, probed, COUNT(probed));
        add_words(arena, &words, bench->runtime.items, bench->runtime.count);
    } else {
        add_words(arena, &words, (const char *[]){"-lineinfo", "-g"}, 2);
    }
    for (size_t i = 0; i < program->units.count; i++)
        LIST_PUSH(arena, words, in_copy(bench, folder, program->units.items[i]));
    for (size_t i = 0; i < program->flags.count; i++) {
        bool is_source =
            i && (!strcmp(program->flags.items[i - 1], "-I") || !strcmp(program->flags.items[i - 1], "-include"));
        LIST_PUSH(arena, words, is_source ? in_copy(bench, folder, program->flags.items[i]) : program->flags.items[i]);
    }
    add_libraries(bench, program, &words);
    LIST_PUSH(arena, words, NULL);
    Process nvcc = {.argv = words.items, .limit_seconds = BUILD_LIMIT_SECONDS};
    return process_run(arena, &nvcc) ? NULL : tool_failure(arena, "nvcc", &nvcc);
}

// The user's arguments, with the witness's values in their places. A place that neither fills gets 1.
static Strings arguments_of(const Bench *bench, const Subject *subject)
{
    Arena *arena = bench->sources->arena;
    Strings words = {0};
    if (subject->reproducer)
        return words;
    add_words(arena, &words, bench->arguments.items, bench->arguments.count);
    for (size_t i = 0; i < subject->finding.inputs.count; i++) {
        const Input *input = &subject->finding.inputs.items[i];
        if (input->argument < 1 || input->argument > MAX_WITNESS_ARGUMENT)
            continue;
        while (words.count < (size_t)input->argument)
            LIST_PUSH(arena, words, "1");
        words.items[input->argument - 1] = arena_format(arena, "%" PRId64, input->value);
    }
    return words;
}

const char *bench_describe_input(const Bench *bench, const Subject *subject)
{
    Strings words = arguments_of(bench, subject);
    const char *text = "";
    for (size_t i = 0; subject->finding.inputs.count && i < words.count; i++)
        text = arena_format(bench->sources->arena, "%s%s%s", text, i ? " " : "", words.items[i]);
    return text;
}

// Values that the program reads are offered on standard input, a line each, unless the user gave that.
static const char *input_of(const Bench *bench, const Subject *subject, const char *folder)
{
    Arena *arena = bench->sources->arena;
    const char *text = "", *path = path_join(arena, folder, ".input");
    for (size_t i = 0; i < subject->finding.inputs.count; i++)
        if (!subject->finding.inputs.items[i].argument)
            text = arena_format(arena, "%s%" PRId64 "\n", text, subject->finding.inputs.items[i].value);
    Error error;
    return !bench->input && *text && file_write(path, text, strlen(text), &error) ? path : bench->input;
}

Process bench_run(const Bench *bench, const Subject *subject, const char *folder, Strings prefix,
                  const char *const *environment)
{
    Arena *arena = bench->sources->arena;
    Strings words = {0}, arguments = arguments_of(bench, subject);
    add_words(arena, &words, prefix.items, prefix.count);
    if (subject->is_extension)
        add_driver(bench, subject, folder, "run", &words);
    LIST_PUSH(arena, words,
              subject->is_extension ? path_join(arena, path_folder(arena, bench->runtime.items[0]), "gpu.lock")
                                    : path_join(arena, folder, ".program"));
    add_words(arena, &words, arguments.items, arguments.count);
    LIST_PUSH(arena, words, NULL);
    Process process = {.argv = words.items,
                       .environment = environment,
                       .input = input_of(bench, subject, folder),
                       .limit_seconds = bench->limit_seconds};
    process_run(arena, &process);
    return process;
}
