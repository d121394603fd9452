// Precompiles the prelude. The cache has two entries for each: its inputs, which every run checks, and the large
// precompiled header, which is read only when something has to be parsed.
#include "cli/build/clang_job.h"
#include "cli/build/front_run.h"
#include "support/file.h"

#include <string.h>

typedef struct {
    Prelude *prelude;
    const char *inputs_path;
} Job;

Prelude *prelude_of(FrontRun *run, const Unit *unit, const char *torch_header)
{
    if (!unit->architecture && !torch_header)
        return NULL;
    const Words command = clang_prelude_command(run->arena, run->options->toolchain, unit, torch_header);
    const Digest key = front_run_key(run, command);
    for (size_t i = 0; i < run->preludes.count; i++)
        if (memcmp(&run->preludes.items[i]->key, &key, sizeof key) == 0)
            return run->preludes.items[i];
    Prelude *prelude = ARENA_NEW(run->arena, Prelude);
    *prelude = (Prelude){.command = command, .key = key, .has_torch = torch_header};
    Inputs inputs;
    inputs.text = cache_get(run->options->cache, run->arena, key, &inputs.size_bytes);
    if (inputs.text && freshness_holds(&run->freshness, inputs))
        prelude->inputs = inputs;
    LIST_PUSH(run->arena, run->preludes, prelude);
    return prelude;
}

static Digest header_key(const Prelude *prelude)
{
    Digest key = prelude->key;
    digest_add(&key, prelude->inputs.text, prelude->inputs.size_bytes);
    return key;
}

// Clang reads a copy, because another run may trim the cache at any time. It is private and short-lived, so it needs
// none of file_write's care.
static bool copy_from_cache(FrontRun *run, const Prelude *prelude)
{
    Arena scratch = {0};
    size_t size_bytes;
    const char *bytes =
        prelude->inputs.text ? cache_get(run->options->cache, &scratch, header_key(prelude), &size_bytes) : NULL;
    FILE *copy = bytes ? fopen(prelude->path, "wb") : NULL;
    const bool is_written = copy && fwrite(bytes, 1, size_bytes, copy) == size_bytes;
    const bool is_closed = copy && fclose(copy) == 0;
    arena_release(&scratch);
    return is_written && is_closed;
}

static void on_precompiled(Process *process, size_t index, void *context)
{
    (void)index;
    FrontRun *run = context;
    const Job *job = process->context;
    Prelude *prelude = job->prelude;
    prelude->problem = front_run_problem(run, process);
    prelude->inputs.text = front_run_take(run->arena, job->inputs_path, &prelude->inputs.size_bytes);
    if (!prelude->problem && !prelude->inputs.text)
        prelude->problem = arena_format(run->arena, "'%s' did not run cuvet's plugin", process->argv[0]);
    if (prelude->problem || !run->options->cache->folder)
        return;
    Arena scratch = {0};
    Error error;
    size_t size_bytes;
    const char *bytes = file_read(&scratch, prelude->path, &size_bytes, &error);
    if (bytes) {
        cache_put(run->options->cache, header_key(prelude), bytes, size_bytes);
        cache_put(run->options->cache, prelude->key, prelude->inputs.text, prelude->inputs.size_bytes);
    }
    arena_release(&scratch);
}

void preludes_prepare(FrontRun *run)
{
    LIST(Process) processes = {0};
    for (size_t i = 0; i < run->preludes.count; i++) {
        Prelude *prelude = run->preludes.items[i];
        if (!prelude->is_wanted || prelude->path || prelude->problem)
            continue;
        prelude->path = front_run_file(run, "pch");
        if (!prelude->path) {
            prelude->problem = arena_string(run->arena, run->folder_error.message);
        } else if (!copy_from_cache(run, prelude)) {
            Job *job = ARENA_NEW(run->arena, Job);
            *job = (Job){prelude, front_run_file(run, "inputs")};
            const char *const *argv =
                clang_precompile_argv(run->arena, prelude->command, prelude->path, job->inputs_path);
            LIST_PUSH(run->arena, processes, front_run_process(run, argv, job));
        }
    }
    processes_run(run->arena, processes.items, processes.count, run->options->jobs, on_precompiled, run);
}
