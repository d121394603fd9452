#include "runtime-verify/gather.h"

#include "runtime-verify/tokens.h"
#include "support/file.h"

#include <string.h>

static const char testcase_suffix[] = ".bug.cu";

static bool has_main(const Tokens *tokens)
{
    for (size_t i = 0; i < tokens->list.count; i++)
        if (token_is(tokens, i, "main") && token_is(tokens, i + 1, "(") && token_enclosing(tokens, i) == NO_TOKEN)
            return true;
    return false;
}

static bool holds_flag(Strings flags, const char *name, const char *value)
{
    for (size_t i = 1; i < flags.count; i++)
        if (!strcmp(flags.items[i - 1], name) && !strcmp(flags.items[i], value))
            return true;
    return false;
}

// The flags that decide what the source means, which both compilers spell alike. Each goes in as a name and a value.
static void add_flags(Arena *arena, const GatheredUnit *unit, Strings *flags)
{
    static const char *const names[] = {"-I", "-isystem", "-include", "-D", "-U"};
    enum { PATH_NAMES = 3 };
    for (size_t i = 0; i < unit->flags.count; i++) {
        const char *word = unit->flags.items[i];
        if (!strcmp(word, "-fgpu-rdc"))
            strings_add_once(arena, flags, "-rdc=true");
        if (!strncmp(word, "-std=", strlen("-std=")) && strstr(word, "++"))
            strings_add_once(arena, flags, arena_format(arena, "-std=c%s", strstr(word, "++")));
        for (size_t j = 0; j < COUNT(names); j++) {
            if (strncmp(word, names[j], strlen(names[j])) != 0)
                continue;
            const char *value = word + strlen(names[j]);
            value = !*value && i + 1 < unit->flags.count ? unit->flags.items[++i] : value;
            value = j < PATH_NAMES ? path_resolve(arena, path_join(arena, unit->directory, value)) : value;
            if (!holds_flag(*flags, names[j], value)) {
                LIST_PUSH(arena, *flags, names[j]);
                LIST_PUSH(arena, *flags, value);
            }
        }
    }
}

static bool add_if_readable(Sources *sources, Program *program, const char *folder, const char *name)
{
    const char *path = path_resolve(sources->arena, path_join(sources->arena, folder, name));
    if (!sources_file(sources, path))
        return false;
    strings_add_once(sources->arena, &program->files, path);
    return true;
}

static void add_includes(Sources *sources, Program *program, const char *path)
{
    Arena *arena = sources->arena;
    const Tokens *tokens = tokens_read(arena, sources_file(sources, path));
    for (size_t i = 2; i < tokens->list.count; i++) {
        const char *start = tokens->file->bytes + tokens->list.items[i].from;
        if (!token_is(tokens, i - 2, "#") || !token_is(tokens, i - 1, "include") || !strchr("\"<", *start))
            continue;
        const char *name = arena_format(arena, "%.*s", (int)strcspn(start + 1, "\">\n"), start + 1);
        bool found = *start == '"' && add_if_readable(sources, program, path_folder(arena, path), name);
        for (size_t j = 1; !found && j < program->flags.count; j++)
            found = !strcmp(program->flags.items[j - 1], "-I") &&
                    add_if_readable(sources, program, program->flags.items[j], name);
    }
}

// Follows every #include, whatever condition it is under, since nvcc may take other branches than Clang did.
static void add_headers(Sources *sources, Program *program)
{
    for (size_t i = 1; i < program->flags.count; i++)
        if (!strcmp(program->flags.items[i - 1], "-include"))
            add_if_readable(sources, program, "/", program->flags.items[i]);
    for (size_t i = 0; i < program->files.count; i++)
        add_includes(sources, program, program->files.items[i]);
}

static void add_unit(Arena *arena, Program *program, const GatheredUnit *unit)
{
    strings_add_once(arena, &program->units, unit->file);
    strings_add_once(arena, &program->files, unit->file);
    add_flags(arena, unit, &program->flags);
}

static size_t testcase_stem_bytes(const char *path)
{
    size_t length = strlen(path), suffix = strlen(testcase_suffix);
    return length > suffix && !strcmp(path + length - suffix, testcase_suffix) ? length - suffix : 0;
}

bool gather_is_testcase(const char *path)
{
    return testcase_stem_bytes(path) != 0;
}

static void add_twin(Sources *sources, BundledProgram *one)
{
    const char *twin =
        arena_format(sources->arena, "%.*s.fixed.cu", (int)testcase_stem_bytes(one->testcase), one->testcase);
    if (!sources_file(sources, twin))
        return;
    one->twin = twin;
    add_includes(sources, &one->program, twin);
}

static void widen_root(Arena *arena, Bundle *bundle, const char *path)
{
    if (!bundle->root)
        bundle->root = path_folder(arena, path);
    while (!path_inside(bundle->root, path) && strcmp(bundle->root, "/") != 0)
        bundle->root = path_folder(arena, bundle->root);
}

static bool same_target(const GatheredUnit *left, const GatheredUnit *right)
{
    return left->target && right->target && !strcmp(left->target, right->target);
}

// A target without `main` is a library, which any program may need.
static bool is_linked(const GatheredUnit *units, const bool *is_main, size_t count, size_t unit, size_t program)
{
    if (is_main[unit] || gather_is_testcase(units[unit].file))
        return false;
    for (size_t i = 0; i < count && !same_target(&units[unit], &units[program]); i++)
        if (is_main[i] && same_target(&units[unit], &units[i]))
            return false;
    return true;
}

void gather_programs(Sources *sources, const GatheredUnit *units, size_t count, Strings extra_flags, Bundle *bundle)
{
    Arena *arena = sources->arena;
    bool *is_main = ARENA_ARRAY(arena, bool, count), any_main = false;
    for (size_t i = 0; i < count; i++) {
        is_main[i] = has_main(tokens_read(arena, sources_file(sources, units[i].file)));
        any_main |= is_main[i] && !gather_is_testcase(units[i].file);
    }
    bool has_extension = false;
    for (size_t i = 0; i < count; i++) {
        BundledProgram one = {.has_main = is_main[i],
                              .testcase = gather_is_testcase(units[i].file) ? units[i].file : NULL};
        const bool is_extension = units[i].is_extension && !one.has_main;
        if (!one.testcase && !one.has_main && (is_extension ? has_extension : any_main))
            continue;
        has_extension |= is_extension && !one.testcase;
        add_unit(arena, &one.program, &units[i]);
        for (size_t j = 0; (one.has_main || is_extension) && !one.testcase && j < count; j++)
            if (is_linked(units, is_main, count, j, i))
                add_unit(arena, &one.program, &units[j]);
        if (one.testcase)
            add_twin(sources, &one);
        add_headers(sources, &one.program);
        for (size_t j = 0; j < extra_flags.count; j++)
            LIST_PUSH(arena, one.program.flags, extra_flags.items[j]);
        for (size_t j = 0; j < one.program.files.count; j++)
            widen_root(arena, bundle, one.program.files.items[j]);
        LIST_PUSH(arena, bundle->programs, one);
    }
    if (!bundle->root)
        bundle->root = "/";
}

void gather_keep_flagged(Bundle *bundle, const Findings *results)
{
    size_t kept = 0;
    for (size_t i = 0; i < bundle->programs.count; i++) {
        const BundledProgram *one = &bundle->programs.items[i];
        bool wanted = one->testcase;
        for (size_t j = 0; !wanted && j < results->findings.count; j++)
            wanted = strings_hold(one->program.files, results->findings.items[j].at.file);
        if (wanted)
            bundle->programs.items[kept++] = *one;
    }
    bundle->programs.count = kept;
}
