// Finds Clang, the CUDA toolkit, and cuvet's own plugin and prelude.
#include "cli/build/front.h"

#include "support/file.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *chosen(const char *option, const char *variable)
{
    const char *value = option ? option : getenv(variable);
    return value && *value ? value : NULL;
}

// The name is kept as it is, since Clang reads from it whether to act as a C++ compiler.
static const char *find_program(Arena *arena, const char *name)
{
    if (strchr(name, '/'))
        return access(name, X_OK) == 0
                   ? path_join(arena, path_resolve(arena, path_folder(arena, name)), path_name(name))
                   : NULL;
    char *rest = arena_string(arena, getenv("PATH"));
    for (const char *folder; (folder = strsep(&rest, ":"));) {
        const char *found = *folder ? find_program(arena, path_join(arena, folder, name)) : NULL;
        if (found)
            return found;
    }
    return NULL;
}

static bool find_clang(Arena *arena, const char *choice, Toolchain *out, Error *error)
{
    if (choice) {
        out->clang = find_program(arena, choice);
        return out->clang || error_set(error, "cannot run Clang: '%s' is not a program", choice);
    }
    const char *const names[] = {"clang++-22", "/usr/lib/llvm-22/bin/clang++", "clang++"};
    for (size_t i = 0; i < COUNT(names) && !out->clang; i++)
        out->clang = find_program(arena, names[i]);
    return out->clang || error_set(error, "Clang 22 was not found: install clang-22, or name it with --clang");
}

static bool try_toolkit(Arena *arena, const char *root, Toolchain *out)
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

static bool find_toolkit(Arena *arena, const char *choice, Toolchain *out, Error *error)
{
    if (choice)
        return try_toolkit(arena, choice, out) ||
               error_set(error, "no CUDA toolkit in '%s': it has no include/cuda.h", choice);
    const char *nvcc = find_program(arena, "nvcc");
    return (nvcc && try_toolkit(arena, path_folder(arena, path_folder(arena, path_resolve(arena, nvcc))), out)) ||
           try_toolkit(arena, "/usr/local/cuda", out) || try_toolkit(arena, "/opt/cuda", out) ||
           error_set(error, "the CUDA toolkit was not found: put nvcc on PATH, set CUDA_HOME, or use --cuda-path");
}

bool toolchain_find(Arena *arena, const char *clang, const char *cuda, Toolchain *out, Error *error)
{
    const char *prefix = path_folder(arena, path_folder(arena, path_resolve(arena, "/proc/self/exe")));
    *out = (Toolchain){.plugin = path_join(arena, prefix, "lib/libcuvet.so"),
                       .prelude = path_join(arena, prefix, "share/cuvet/prelude"),
                       .headers = path_join(arena, prefix, "share/cuvet/include")};
    const char *const own[] = {out->plugin, path_join(arena, out->prelude, TOOLCHAIN_PRELUDE_HEADER)};
    for (size_t i = 0; i < COUNT(own); i++)
        if (!file_exists(own[i]))
            return error_set(error, "this installation of cuvet is not complete: '%s' is missing", own[i]);
    return find_clang(arena, chosen(clang, "CUVET_CLANG"), out, error) &&
           find_toolkit(arena, chosen(chosen(cuda, "CUDA_HOME"), "CUDA_PATH"), out, error);
}
