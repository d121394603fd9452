#include "cli/build/front_run.h"

#include "cli/build/clang_job.h"
#include "support/file.h"
#include "support/inputs.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { DEFAULT_LIMIT_SECONDS = 300 };

// Clang also reads these variables.
static Digest digest_tools(const Toolchain *toolchain)
{
    const uint64_t stamps[] = {inputs_stamp_file(INPUT_SYSTEM, toolchain->clang),
                               inputs_stamp_file(INPUT_USER, toolchain->plugin)};
    Digest digest = {0};
    digest_add(&digest, stamps, sizeof stamps);
    digest_add_text(&digest, getenv("CPATH"));
    digest_add_text(&digest, getenv("C_INCLUDE_PATH"));
    digest_add_text(&digest, getenv("CPLUS_INCLUDE_PATH"));
    return digest;
}

FrontRun front_run_start(Arena *arena, const FrontOptions *options)
{
    return (FrontRun){arena, options, {.arena = arena}, .tools = digest_tools(options->toolchain)};
}

void front_run_end(FrontRun *run)
{
    if (run->folder)
        folder_remove(run->folder);
}

// A path counts with what it leads to, since a link on it may be given another target.
Digest front_run_key(const FrontRun *run, Words command)
{
    Digest key = run->tools;
    for (size_t i = 0; i < command.count; i++) {
        digest_add_text(&key, command.items[i]);
        if (*command.items[i] == '/')
            digest_add_text(&key, path_resolve(run->arena, command.items[i]));
    }
    return key;
}

const char *front_run_file(FrontRun *run, const char *suffix)
{
    if (!run->folder && !run->folder_error.message[0])
        run->folder = folder_make_temporary(run->arena, &run->folder_error);
    return run->folder ? arena_format(run->arena, "%s/%zu.%s", run->folder, run->file_count++, suffix) : NULL;
}

const char *front_run_take(Arena *arena, const char *path, size_t *size_bytes)
{
    Error error;
    const char *bytes = file_read(arena, path, size_bytes, &error);
    (void)unlink(path);
    return bytes;
}

Process front_run_process(const FrontRun *run, const char *const *argv, void *context)
{
    const int limit = run->options->time_limit_seconds;
    return (Process){.argv = argv, .context = context, .limit_seconds = limit ? limit : DEFAULT_LIMIT_SECONDS};
}

const char *front_run_problem(FrontRun *run, const Process *process)
{
    if (process_succeeded(process))
        return NULL;
    const bool has_errors = process->end == PROCESS_EXITED && process->status == 1;
    const char *error = has_errors ? clang_first_error(run->arena, process->errors) : NULL;
    if (error && strstr(error, "unable to load plugin"))
        return arena_format(run->arena, "'%s' is not Clang 22: %s", process->argv[0], error);
    return error ? error : arena_format(run->arena, "Clang %s", process_describe_end(run->arena, process));
}
