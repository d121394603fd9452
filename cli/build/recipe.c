#include "cli/build/recipe.h"

#include "cli/build/flags.h"
#include "cli/build/torch.h"
#include "support/file.h"

#include <fnmatch.h>
#include <string.h>

static bool matches(Arena *arena, const char *word, const char *patterns)
{
    const Words each = flags_split(arena, patterns);
    for (size_t i = 0; i < each.count; i++)
        if (fnmatch(each.items[i], word, 0) == 0)
            return true;
    return false;
}

static void add_pair(Arena *arena, Words *words, const char *name, const char *value)
{
    LIST_PUSH(arena, *words, name);
    LIST_PUSH(arena, *words, value);
}

static bool is_runners_folder(Arena *arena, const char *folder)
{
    return torch_is_library_folder(folder) || file_exists(path_join(arena, folder, "cuda_runtime_api.h")) ||
           (!strcmp(path_name(folder), "cccl") && file_exists(path_join(arena, folder, "../cuda_runtime_api.h")));
}

// nvcc takes a comma for the start of another macro.
static const char *with_commas_escaped(Arena *arena, const char *text)
{
    char *result = arena_alloc(arena, 2 * strlen(text) + 1), *end = result;
    for (; *text; *end++ = *text++)
        if (*text == ',')
            *end++ = '\\';
    return result;
}

// From Clang's spelling back to nvcc's.
static void add_meaning(Arena *arena, const Unit *unit, Words *words)
{
    for (size_t i = 0; i < unit->flags.count; i++) {
        const char *flag = unit->flags.items[i];
        if (matches(arena, flag, "-I -isystem -iquote -idirafter -include -imacros") && i + 1 < unit->flags.count) {
            const char *value = unit->flags.items[++i], *path = path_join(arena, unit->directory, value);
            if (matches(arena, flag, "-include -imacros"))
                add_pair(arena, words, "-include", file_exists(path) ? path_resolve(arena, path) : value);
            else if (!is_runners_folder(arena, path))
                add_pair(arena, words, matches(arena, flag, "-I -iquote") ? "-I" : "-isystem",
                         path_resolve(arena, path));
        } else if (matches(arena, flag, "-D_OPENMP=*")) {
            LIST_PUSH(arena, *words, "-Xcompiler=-fopenmp");
        } else if (matches(arena, flag, "-[DU]?*") && !matches(arena, flag, "-D__CUDACC_*")) {
            add_pair(arena, words, flag[1] == 'D' ? "-D" : "-U", with_commas_escaped(arena, flag + 2));
        } else if (!strcmp(flag, FLAG_RELOCATABLE) && unit->architecture) {
            LIST_PUSH(arena, *words, "-rdc=true");
        } else if (matches(arena, flag, "-std=*++*")) {
            LIST_PUSH(arena, *words, arena_format(arena, "-std=c%s", strstr(flag, "++")));
        } else if (matches(arena, flag, "-std=* -f*signed-char -fshort-* -fpack-struct* -f*char8_t -fms-extensions")) {
            LIST_PUSH(arena, *words, arena_format(arena, "-Xcompiler=%s", flag));
        }
    }
}

// The analysis drops these, but a program may need them to compile, to fit its registers or to end in time.
static void add_tuning(Arena *arena, Words command, Words *words)
{
    static const char valued[] = "-*maxrregcount -*ftz -*prec-div -*prec-sqrt -*fmad";
    for (size_t i = 0; i < command.count; i++) {
        const char *word = command.items[i], *name = arena_format(arena, "%.*s", (int)strcspn(word, "="), word);
        const bool is_passed_on = i && matches(arena, command.items[i - 1], "-X* --*-options");
        if (matches(arena, word, valued) && i + 1 < command.count)
            add_pair(arena, words, word, command.items[++i]);
        else if (matches(arena, word, "-march=* -mavx* -msse* -mfma -mf16c -fpermissive -fcommon"))
            LIST_PUSH(arena, *words, arena_format(arena, "-Xcompiler=%s", word));
        else if (!is_passed_on && (matches(arena, word, "-O[0-3] -*use_fast_math") || matches(arena, name, valued)))
            LIST_PUSH(arena, *words, word);
    }
}

Words recipe_compile_flags(Arena *arena, const Unit *unit, Words extra)
{
    Words words = {0};
    add_pair(arena, &words, "-x", strcmp(unit->language, "cuda") == 0 ? "cu" : unit->language);
    add_meaning(arena, unit, &words);
    add_tuning(arena, unit->command, &words);
    add_tuning(arena, extra, &words);
    return words;
}

// nvcc adds the CUDA runtime by itself.
static void add_library(Arena *arena, const char *name, Words *words)
{
    if (!matches(arena, name, "cudart* cudadevrt"))
        LIST_PUSH(arena, *words, arena_format(arena, "-l%s", name));
}

static void add_libraries(Arena *arena, const char *directory, Words command, Words *words)
{
    for (size_t i = 0; i < command.count; i++) {
        const char *word = command.items[i], *name = path_name(word);
        if (matches(arena, word, "-[lL]") && i + 1 < command.count)
            word = arena_format(arena, "%s%s", word, command.items[++i]);
        if (matches(arena, word, "-L?*")) {
            const char *folder = path_resolve(arena, path_join(arena, directory, word + 2));
            if (!file_exists(path_join(arena, folder, "libcudart_static.a")))
                LIST_PUSH(arena, *words, arena_format(arena, "-L%s", folder));
        } else if (matches(arena, word, "-l?*") && !matches(arena, word, "-lineinfo -link -lib -ldir* -lto*")) {
            add_library(arena, word + 2, words);
        } else if (matches(arena, word, "/*/lib*.so /*/lib*.so.[0-9]* /*/lib*.a")) {
            LIST_PUSH(arena, *words, arena_format(arena, "-L%s", path_folder(arena, word)));
            const char *suffix = strstr(name, ".so") ? strstr(name, ".so") : strrchr(name, '.');
            add_library(arena, arena_format(arena, "%.*s", (int)(suffix - name) - 3, name + 3), words);
        }
    }
}

// Ninja's generator has one statement for the link, with the libraries in a variable below it.
static const char *ninja_libraries(Arena *arena, const Unit *unit)
{
    Error error;
    const char *text = file_read(arena, path_join(arena, unit->directory, "build.ninja"), NULL, &error);
    const char *objects = arena_format(arena, "/%s.dir/", unit->target), *name = "  LINK_LIBRARIES = ";
    for (const char *at = text; at && (at = strstr(at, "_EXECUTABLE_LINKER__")); at++) {
        const char *end = strstr(at, "\n\n"), *value = strstr(at, name);
        if (value && (!end || value < end) && memmem(at, strcspn(at, "|\n"), objects, strlen(objects)))
            return arena_format(arena, "%.*s", (int)strcspn(value + strlen(name), "\n"), value + strlen(name));
    }
    return "";
}

Words recipe_link_flags(Arena *arena, const Unit *unit, Words extra)
{
    static const char *const make_files[] = {"link.txt", "linkLibs.rsp"};
    Words words = {0};
    add_libraries(arena, unit->directory, unit->command, &words);
    for (size_t i = 0; unit->target && i < COUNT(make_files); i++) {
        Error error;
        const char *text = file_read(
            arena, arena_format(arena, "%s/CMakeFiles/%s.dir/%s", unit->directory, unit->target, make_files[i]), NULL,
            &error);
        add_libraries(arena, unit->directory, flags_split(arena, text ? text : ""), &words);
    }
    if (unit->target)
        add_libraries(arena, unit->directory, flags_split(arena, ninja_libraries(arena, unit)), &words);
    add_libraries(arena, ".", extra, &words);
    for (size_t i = 0; i < unit->flags.count; i++)
        if (matches(arena, unit->flags.items[i], "-D_OPENMP=*"))
            add_library(arena, "gomp", &words);
    return words;
}
