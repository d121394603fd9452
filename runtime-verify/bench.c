#include "runtime-verify/bench.h"

#include "runtime-verify/lock.h"
#include "runtime-verify/tree.h"
#include "support/file.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_WITNESS_ARGUMENT = 256 };

const char *tool_failure(Arena *arena, const char *tool, const Process *process)
{
    const char *errors = process->errors ? process->errors : "", *line = strstr(errors, "undefined reference");
    line = line ? line : strstr(errors, "error");
    line = line ? line : strstr(errors, "Error");
    while (line && line > errors && line[-1] != '\n')
        line--;
    line = line ? line : errors;
    return arena_format(arena, "%s %s%s%.*s", tool, process_describe_end(arena, process), *line ? ": " : "",
                        (int)strcspn(line, "\n"), line);
}

const char *bench_copy_of(const Bench *bench, const char *folder, const char *path)
{
    const char *inside = *path == '/' ? path_inside(bench->root, path) : NULL;
    if (!strcmp(path, bench->root))
        return folder;
    return inside ? path_join(bench->sources->arena, folder, inside) : path;
}

Strings bench_extension_command(const Bench *bench, const Subject *subject, const char *folder, const char *step)
{
    Arena *arena = bench->sources->arena;
    const char *python = getenv("PYTHON");
    Strings words = {0};
    strings_add_all(arena, &words,
                    STRINGS(python && *python ? python : "python3", "-B",
                            path_join(arena, bench->kernels, "drive_extension.py"), step,
                            bench_copy_of(bench, folder, subject->reproducer)));
    return words;
}

// The user's arguments, with the witness's values in their places. A place that neither fills gets 1.
static Strings arguments_of(const Bench *bench, const Subject *subject)
{
    Arena *arena = bench->sources->arena;
    Strings words = {0};
    if (subject->reproducer)
        return words;
    strings_add_all(arena, &words, bench->arguments);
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

Process bench_run(const Bench *bench, const Subject *subject, const char *folder, Strings prefix, Process process)
{
    Arena *arena = bench->sources->arena;
    Strings words = {0};
    strings_add_all(arena, &words, prefix);
    if (subject->is_extension)
        strings_add_all(arena, &words, bench_extension_command(bench, subject, folder, "run"));
    else
        LIST_PUSH(arena, words, path_join(arena, folder, ".program"));
    strings_add_all(arena, &words, arguments_of(bench, subject));
    LIST_PUSH(arena, words, NULL);
    process.argv = words.items;
    process.input = input_of(bench, subject, folder);
    process.limit_seconds += bench->limit_seconds;
    // A program may write to its input files, so each run starts from a copy.
    Error error;
    if (bench->data && !subject->reproducer) {
        process.folder = path_join(arena, folder, ".data");
        folder_remove(process.folder);
        if (!tree_copy(bench->data, process.folder, &error))
            return (Process){.status = EIO, .output = "", .errors = arena_string(arena, error.message)};
    }
    // The tensors of one witness can take most of a GPU.
    const int lock = subject->is_extension ? lock_take(path_join(arena, bench->common, "gpu.lock"), true) : -1;
    process_run(arena, &process);
    lock_release(lock);
    return process;
}
