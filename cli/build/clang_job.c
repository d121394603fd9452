#include "cli/build/clang_job.h"

#include "ir/gpu.h"
#include "support/file.h"

#include <fnmatch.h>
#include <string.h>

#define ADD(arena, words, ...) \
    add_words(arena, &(words), (const char *[]){__VA_ARGS__}, COUNT(((const char *[]){__VA_ARGS__})))

static void add_words(Arena *arena, Words *words, const char *const *added, size_t count)
{
    for (size_t i = 0; i < count; i++)
        LIST_PUSH(arena, *words, added[i]);
}

static bool matches_any(const char *word, const char *const *patterns, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (fnmatch(patterns[i], word, 0) == 0)
            return true;
    return false;
}

static bool takes_next_word(const char *flag)
{
    static const char *const names[] = {"-I",       "-isystem", "-iquote",   "-idirafter",
                                        "-include", "-imacros", "--sysroot", "-Xclang"};
    return matches_any(flag, names, COUNT(names));
}

// Include paths and the project's own macros take effect after the prelude, so a build needs only a few of those.
static bool bears_on_prelude(const char *flag)
{
    static const char *const after[] = {"-I", "-i*", "-Xclang", "-D_OPENMP=*", "-D__CUDACC_*", FLAG_RELOCATABLE};
    static const char *const system_macros[] = {"-[DU]_*", "-[DU]CUDA_*", "-[DU]CUDART_*", "-[DU]NDEBUG*"};
    if (flag[0] == '-' && (flag[1] == 'D' || flag[1] == 'U') && !matches_any(flag, system_macros, COUNT(system_macros)))
        return false;
    return !matches_any(flag, after, COUNT(after));
}

// Any macro may change PyTorch's headers, but for the module's name, which only a macro of theirs expands.
static bool bears_on_torch(const char *flag)
{
    static const char *const after[] = {"-DTORCH_EXTENSION_NAME=*", FLAG_RELOCATABLE};
    return !matches_any(flag, after, COUNT(after));
}

// An architecture that the toolkit does not compile for still selects limits; the file is parsed for its oldest.
// Clang does not know the suffix f, which allows part of what a allows.
static const char *parsed_architecture(Arena *arena, const Toolchain *toolchain, const char *architecture)
{
    const int last = (int)strlen(architecture) - 1;
    if (architecture[last] == 'f')
        architecture = arena_format(arena, "%.*sa", last, architecture);
    const char *oldest = toolchain->cuda_version >= 13000 ? "sm_75" : "sm_50";
    return gpu_find(architecture)->capability < gpu_find(oldest)->capability ? oldest : architecture;
}

static const char *compute_of(const Unit *unit)
{
    return unit->pass.compute ? unit->pass.compute : unit->architecture;
}

static Words start_command(Arena *arena, const Toolchain *toolchain, const Unit *unit)
{
    Words words = {0};
    // -Wno-everything also lifts the warnings that Clang alone makes errors.
    ADD(arena, words, toolchain->clang, "-x", unit->language, "-fsyntax-only", "-Wno-everything", "-ferror-limit=0",
        "-fno-color-diagnostics", "-fno-spell-checking", "-fno-crash-diagnostics", "-fplugin-arg-cuvet-lenient",
        arena_format(arena, "-fplugin=%s", toolchain->plugin));
    if (strcmp(unit->language, "c") != 0)
        ADD(arena, words, "-std=gnu++17", "-fgnu-keywords");
    if (!unit->architecture)
        return words;
    // Clang's wrapper includes a header of cuRAND that nvcc does not. Its guard keeps it out; the prelude lifts that.
    ADD(arena, words, "--no-cuda-version-check", "-Xclang", "-fgpu-rdc", "-DCURAND_MTGP32_KERNEL_H",
        arena_format(arena, "--cuda-path=%s", toolchain->cuda));
    // conda keeps libdevice apart from the headers. Without it, Clang must be told which calls a launch is made of.
    ADD(arena, words, "-nocudalib", "-Xclang",
        arena_format(arena, "-target-sdk-version=%d", toolchain->cuda_version / 1000));
    if (unit->pass.is_host)
        ADD(arena, words, "--cuda-host-only", "--cuda-gpu-arch=" NVCC_ARCHITECTURE);
    else
        ADD(arena, words, "--cuda-device-only",
            arena_format(arena, "--cuda-gpu-arch=%s", parsed_architecture(arena, toolchain, compute_of(unit))));
    if (unit->pass.list)
        ADD(arena, words, "-U__CUDA_ARCH_LIST__", arena_format(arena, "-D__CUDA_ARCH_LIST__=%s", unit->pass.list));
    return words;
}

// Those that nvcc defines for a device pass and Clang does not.
static void add_device_macros(Arena *arena, Words *words, const char *architecture)
{
    const int capability = gpu_find(architecture)->capability;
    const char suffix = architecture[strlen(architecture) - 1];
    ADD(arena, *words, "-DCUDA_DOUBLE_MATH_FUNCTIONS");
    if (suffix == 'a' || suffix == 'f')
        ADD(arena, *words, arena_format(arena, "-D__CUDA_ARCH_FAMILY_SPECIFIC__=%d0", capability));
    if (suffix == 'a')
        ADD(arena, *words, arena_format(arena, "-D__CUDA_ARCH_SPECIFIC__=%d0", capability));
    if (suffix == 'f')
        ADD(arena, *words, arena_format(arena, "-U__CUDA_ARCH_FEAT_SM%d_ALL", capability));
}

static void add_system_folders(Arena *arena, Words *words, const Toolchain *toolchain)
{
    // Naming the system's own folder would break the standard library's #include_next.
    if (strcmp(toolchain->cuda, "/usr") != 0)
        ADD(arena, *words, "-isystem", path_join(arena, toolchain->cuda, "include"));
    ADD(arena, *words, "-isystem", path_join(arena, toolchain->cuda, "include/cccl"), "-idirafter",
        path_join(arena, toolchain->prelude, "fallback"), "-idirafter", toolchain->headers);
}

Words clang_prelude_command(Arena *arena, const Toolchain *toolchain, const Unit *unit, const char *torch_header)
{
    Words words = start_command(arena, toolchain, unit);
    for (size_t i = 0; i < unit->flags.count; i++) {
        const char *const *flag = &unit->flags.items[i];
        const bool is_pair = takes_next_word(*flag) && i + 1 < unit->flags.count;
        if (torch_header ? bears_on_torch(*flag) : bears_on_prelude(*flag))
            add_words(arena, &words, flag, is_pair ? 2 : 1);
        i += is_pair;
    }
    add_system_folders(arena, &words, toolchain);
    if (torch_header)
        ADD(arena, words, arena_format(arena, "-DCUVET_TORCH_HEADER=<%s>", torch_header));
    ADD(arena, words,
        path_join(arena, toolchain->prelude, torch_header ? "torch_prelude.h" : TOOLCHAIN_PRELUDE_HEADER));
    return words;
}

// The project's own macros and folders differ from file to file, and no library should depend on them.
static bool bears_on_libraries(const char *flag)
{
    static const char *const own[] = {"-I", "-iquote", "-include", "-imacros", "-[DU]*"};
    static const char *const settings[] = {"-[DU]THRUST_*", "-[DU]CUB_*", "-[DU]CCCL_*", "-[DU]LIBCUDACXX_*",
                                           "-[DU]_*"};
    return bears_on_prelude(flag) || matches_any(flag, settings, COUNT(settings)) ||
           !matches_any(flag, own, COUNT(own));
}

static Words command_with_flags(Arena *arena, const Toolchain *toolchain, const Unit *unit, bool is_for_libraries)
{
    Words words = start_command(arena, toolchain, unit);
    if (unit->architecture && !unit->pass.is_host)
        add_device_macros(arena, &words, compute_of(unit));
    if (unit->pass.is_brief)
        ADD(arena, words, "-fplugin-arg-cuvet-host-side");
    for (size_t i = 0; i < unit->flags.count; i++) {
        const char *const *flag = &unit->flags.items[i];
        const bool is_pair = takes_next_word(*flag) && i + 1 < unit->flags.count;
        if (strcmp(*flag, FLAG_RELOCATABLE) == 0 && unit->architecture)
            ADD(arena, words, "-D__CUDACC_RDC__");
        else if (strcmp(*flag, FLAG_RELOCATABLE) != 0 && (!is_for_libraries || bears_on_libraries(*flag)))
            add_words(arena, &words, flag, is_pair ? 2 : 1);
        i += is_pair;
    }
    add_system_folders(arena, &words, toolchain);
    return words;
}

Words clang_library_command(Arena *arena, const Toolchain *toolchain, const Unit *unit)
{
    return command_with_flags(arena, toolchain, unit, true);
}

Words clang_unit_command(Arena *arena, const Toolchain *toolchain, const Unit *unit)
{
    Words words = command_with_flags(arena, toolchain, unit, false);
    ADD(arena, words, unit->file);
    return words;
}

Words clang_with_shared(Arena *arena, Words command, Words headers)
{
    Words words = {0};
    add_words(arena, &words, command.items, command.count);
    for (size_t i = 0; i < headers.count; i++)
        ADD(arena, words, arena_format(arena, "-fplugin-arg-cuvet-shared=%s", headers.items[i]));
    return words;
}

static Words with_inputs(Arena *arena, Words command, const char *inputs)
{
    Words words = {0};
    add_words(arena, &words, command.items, command.count);
    ADD(arena, words, arena_format(arena, "-fplugin-arg-cuvet-inputs=%s", inputs));
    return words;
}

const char *const *clang_precompile_argv(Arena *arena, Words command, const char *precompiled, const char *inputs)
{
    Words words = with_inputs(arena, command, inputs);
    ADD(arena, words, "-Xclang", "-emit-pch", "-Xclang", "-o", "-Xclang", precompiled, "-Xclang", "-fno-pch-timestamp",
        "-fpch-instantiate-templates", NULL);
    return words.items;
}

const char *const *clang_lower_argv(Arena *arena, Words command, const char *precompiled, const char *ir,
                                    const char *inputs)
{
    Words words = with_inputs(arena, command, inputs);
    if (precompiled)
        ADD(arena, words, "-include-pch", precompiled);
    ADD(arena, words, arena_format(arena, "-fplugin-arg-cuvet-ir=%s", ir), NULL);
    return words.items;
}

const char *clang_first_error(Arena *arena, const char *output)
{
    const char *line = strstr(output, "error: ");
    if (!line)
        return NULL;
    while (line > output && line[-1] != '\n')
        line--;
    return arena_format(arena, "%.*s", (int)strcspn(line, "\n"), line);
}
