// Finds Clang, the CUDA toolkit, and cuvet's own plugin and prelude.
#include "cli/build/front.h"

#include "cli/build/flags.h"
#include "support/file.h"
#include "support/process.h"

#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

static const char *chosen(const char *option, const char *variable)
{
    const char *value = option ? option : getenv(variable);
    return value && *value ? value : NULL;
}

// The name is kept as it is, since Clang reads from it whether to act as a C++ compiler.
const char *program_find(Arena *arena, const char *name)
{
    if (strchr(name, '/'))
        return access(name, X_OK) == 0
                   ? path_join(arena, path_resolve(arena, path_folder(arena, name)), path_name(name))
                   : NULL;
    char *rest = arena_string(arena, getenv("PATH"));
    for (const char *folder; (folder = strsep(&rest, ":"));) {
        const char *found = *folder ? program_find(arena, path_join(arena, folder, name)) : NULL;
        if (found)
            return found;
    }
    return NULL;
}

static bool find_clang(Arena *arena, const char *prefix, const char *choice, Toolchain *out, Error *error)
{
    if (choice) {
        out->clang = program_find(arena, choice);
        return out->clang || error_set(error, "cannot run Clang: '%s' is not a program", choice);
    }
    const char *const names[] = {path_join(arena, prefix, "libexec/cuvet/bin/clang++"), CUVET_BUILT_FOR_CLANG,
                                 path_join(arena, prefix, "bin/clang++"), "clang++-22", "clang++"};
    for (size_t i = 0; i < COUNT(names) && !out->clang; i++)
        out->clang = program_find(arena, names[i]);
    return out->clang || error_set(error, "Clang 22 was not found: install clang-22, or name it with --clang");
}

static bool try_folder(Arena *arena, const char *root, Toolchain *out)
{
    static const char definition[] = "#define CUDA_VERSION ";
    Arena scratch = {0};
    Error error;
    const char *header = file_read(&scratch, path_join(&scratch, root, "include/cuda.h"), NULL, &error);
    const char *version = header ? strstr(header, definition) : NULL;
    if (version) {
        out->cuda = path_resolve(arena, root);
        out->cuda_version = (int)strtol(version + strlen(definition), NULL, 10);
    }
    arena_release(&scratch);
    return version;
}

// A conda environment keeps the toolkit in a folder for its target.
static bool try_toolkit(Arena *arena, const char *root, const char *source, Toolchain *out)
{
    struct utsname system;
    const char *target = uname(&system) == 0 && strcmp(system.machine, "aarch64") == 0 ? "sbsa" : system.machine;
    out->cuda_source = source;
    return try_folder(arena, root, out) ||
           try_folder(arena, arena_format(arena, "%s/targets/%s-linux", root, target), out);
}

// The words of a line such as `#$ TOP=...` in a dry run.
static Words setting_of(Arena *arena, const Process *dry_run, const char *name)
{
    const char *start = arena_format(arena, "#$ %s=", name);
    const char *line = dry_run->errors ? strstr(dry_run->errors, start) : NULL;
    return flags_split(arena, line ? arena_format(arena, "%.*s", (int)strcspn(line, "\n"), line) + strlen(start) : "");
}

// nvcc takes its folders from a profile beside it. One that has none is a wrapper, and a dry run says where it leads.
static bool try_compiler(Arena *arena, const char *nvcc, Toolchain *out)
{
    const char *source = arena_format(arena, "the compiler %s", nvcc);
    const char *folder = path_folder(arena, path_resolve(arena, nvcc));
    if (file_exists(path_join(arena, folder, "nvcc.profile")) &&
        try_toolkit(arena, path_folder(arena, folder), source, out))
        return true;
    Process query = {.argv = (const char *const[]){nvcc, "--dryrun", "-E", "-x", "cu", "/dev/null", NULL},
                     .limit_seconds = 20};
    process_run(arena, &query);
    // Clang wants the toolkit's top, and not the folder of one target's headers.
    const Words top = setting_of(arena, &query, "TOP"), words = setting_of(arena, &query, "INCLUDES");
    if (top.count == 1 && try_toolkit(arena, top.items[0], source, out))
        return true;
    for (size_t i = 0; i < words.count; i++)
        if (!strncmp(words.items[i], "-I", 2) &&
            try_toolkit(arena, path_folder(arena, words.items[i] + 2), source, out))
            return true;
    // A distribution's package has its headers among the system's.
    return try_toolkit(arena, path_folder(arena, folder), source, out);
}

static bool is_on_path(Arena *arena, const char *folder)
{
    char *rest = arena_string(arena, getenv("PATH"));
    for (const char *entry; (entry = strsep(&rest, ":"));)
        if (*entry && !strcmp(path_resolve(arena, entry), path_resolve(arena, folder)))
            return true;
    return false;
}

static bool find_toolkit(Arena *arena, ToolChoices choices, Toolchain *out, Error *error)
{
    // A database that was made on another machine may name what is not here.
    const char *nvcc = choices.nvcc ? program_find(arena, choices.nvcc) : NULL;
    if (!choices.cuda && choices.build_cuda && try_toolkit(arena, choices.build_cuda, "the build's --cuda-path", out))
        return true;
    const char *variable = chosen(NULL, "CUDA_HOME") ? "CUDA_HOME" : "CUDA_PATH";
    const char *root = choices.cuda || nvcc ? choices.cuda : chosen(NULL, variable);
    // A toolkit that is on PATH is either the first there, or was displaced on purpose, as by `conda activate`.
    if (root && (choices.cuda || !is_on_path(arena, path_join(arena, root, "bin")) || !program_find(arena, "nvcc")))
        return try_toolkit(arena, root, choices.cuda ? "--cuda-path" : variable, out) ||
               error_set(error, "no CUDA toolkit in '%s': it has no include/cuda.h", root);
    nvcc = nvcc ? nvcc : program_find(arena, "nvcc");
    if (nvcc)
        return try_compiler(arena, nvcc, out) ||
               error_set(error, "the CUDA toolkit of '%s' has no cuda.h: install its headers, or use --cuda-path",
                         nvcc);
    return try_toolkit(arena, "/usr/local/cuda", "its usual place", out) ||
           try_toolkit(arena, "/opt/cuda", "its usual place", out) ||
           (out->clang &&
            try_toolkit(arena, path_folder(arena, path_folder(arena, out->clang)), "Clang's prefix", out)) ||
           error_set(error, "the CUDA toolkit was not found: put nvcc on PATH, set CUDA_HOME, or use --cuda-path");
}

bool toolchain_find(Arena *arena, ToolChoices choices, Toolchain *out, Error *error)
{
    const char *prefix = path_folder(arena, path_folder(arena, path_resolve(arena, "/proc/self/exe")));
    *out = (Toolchain){.plugin = path_join(arena, prefix, "lib/libcuvet.so"),
                       .prelude = path_join(arena, prefix, "share/cuvet/prelude"),
                       .headers = path_join(arena, prefix, "share/cuvet/include")};
    const char *const own[] = {out->plugin, path_join(arena, out->prelude, TOOLCHAIN_PRELUDE_HEADER)};
    for (size_t i = 0; i < COUNT(own); i++)
        if (!file_exists(own[i]))
            return error_set(error, "this installation of cuvet is not complete: '%s' is missing", own[i]);
    choices.cuda = choices.cuda && *choices.cuda ? choices.cuda : NULL;
    Error later;
    const bool has_clang = find_clang(arena, prefix, chosen(choices.clang, "CUVET_CLANG"), out, error);
    return find_toolkit(arena, choices, out, has_clang ? error : &later) && has_clang;
}
