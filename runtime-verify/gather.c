#include "runtime-verify/gather.h"

#include "runtime-verify/tokens.h"
#include "support/file.h"

#include <string.h>

static const char testcase_suffix[] = ".bug.cu";

static bool add_if_readable(Sources *sources, Strings *files, const char *folder, const char *name)
{
    const char *path = path_resolve(sources->arena, path_join(sources->arena, folder, name));
    if (!sources_file(sources, path))
        return false;
    strings_add_once(sources->arena, files, path);
    return true;
}

// The runner has its own.
static bool is_system_folder(const char *folder)
{
    return !strcmp(folder, "/usr/include") || path_inside("/usr/include", folder) || path_inside("/usr/lib", folder);
}

static void add_includes(Sources *sources, ProgramUnit *unit, const char *path)
{
    Arena *arena = sources->arena;
    const Tokens *tokens = tokens_read(arena, sources_file(sources, path));
    for (size_t i = 2; i < tokens->list.count; i++) {
        const char *start = tokens->file->bytes + tokens->list.items[i].from;
        if (!token_is(tokens, i - 2, "#") || !token_is(tokens, i - 1, "include") || !strchr("\"<", *start))
            continue;
        const char *name = arena_format(arena, "%.*s", (int)strcspn(start + 1, "\">\n"), start + 1);
        bool found = *start == '"' && add_if_readable(sources, &unit->files, path_folder(arena, path), name);
        for (size_t j = 1; !found && j < unit->flags.count; j++)
            found = flag_takes_path(unit->flags.items[j - 1]) && !is_system_folder(unit->flags.items[j]) &&
                    add_if_readable(sources, &unit->files, unit->flags.items[j], name);
    }
}

// Follows every #include, whatever condition it is under, since nvcc may take other branches than Clang did.
static ProgramUnit with_headers(Sources *sources, const char *file, Strings flags)
{
    ProgramUnit unit = {file, flags, {0}};
    LIST_PUSH(sources->arena, unit.files, file);
    for (size_t i = 1; i < flags.count; i++)
        if (!strcmp(flags.items[i - 1], "-include"))
            add_if_readable(sources, &unit.files, "/", flags.items[i]);
    for (size_t i = 0; i < unit.files.count; i++)
        add_includes(sources, &unit, unit.files.items[i]);
    return unit;
}

static void add_unit(Arena *arena, Program *program, ProgramUnit unit)
{
    LIST_PUSH(arena, program->units, unit);
    for (size_t i = 0; i < unit.files.count; i++)
        strings_add_once(arena, &program->files, unit.files.items[i]);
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
    const Strings files = with_headers(sources, twin, one->program.units.items[0].flags).files;
    for (size_t i = 1; i < files.count; i++)
        strings_add_once(sources->arena, &one->program.files, files.items[i]);
}

static void widen_root(Arena *arena, Bundle *bundle, const char *path)
{
    if (!bundle->root)
        bundle->root = path_folder(arena, path);
    while (!path_inside(bundle->root, path) && strcmp(bundle->root, "/") != 0)
        bundle->root = path_folder(arena, bundle->root);
}

// The analysis does not see every use, such as a constructor that registers something. So the only program also takes
// the files of no known target.
static bool is_linked(const GatheredUnit *unit, const GatheredUnit *first, bool is_only_program)
{
    if (unit == first || unit->has_main || gather_is_testcase(unit->file) || gather_is_testcase(first->file))
        return false;
    const bool same_target = unit->target && first->target && !strcmp(unit->target, first->target);
    return strings_hold(first->partners, unit->file) ||
           (first->has_main && (same_target || (is_only_program && !unit->target)));
}

void gather_programs(Sources *sources, const GatheredUnit *units, size_t count, Strings extra_flags, Bundle *bundle)
{
    Arena *arena = sources->arena;
    ProgramUnit *read = ARENA_ARRAY(arena, ProgramUnit, count);
    bool *is_taken = ARENA_ARRAY(arena, bool, count);
    size_t main_count = 0;
    for (size_t i = 0; i < count; i++) {
        read[i] = with_headers(sources, units[i].file, units[i].flags);
        main_count += units[i].has_main && !gather_is_testcase(units[i].file);
    }
    // Those with `main` choose first.
    for (size_t turn = 0; turn < 2 * count; turn++) {
        const GatheredUnit *first = &units[turn % count];
        if (first->has_main != (turn < count) || is_taken[turn % count])
            continue;
        BundledProgram one = {.program = {.flags = extra_flags, .libraries = first->libraries},
                              .has_main = first->has_main,
                              .testcase = gather_is_testcase(first->file) ? first->file : NULL};
        add_unit(arena, &one.program, read[turn % count]);
        for (size_t i = 0; i < count; i++) {
            if (is_linked(&units[i], first, main_count == 1)) {
                add_unit(arena, &one.program, read[i]);
                is_taken[i] = true;
            }
        }
        if (one.testcase)
            add_twin(sources, &one);
        for (size_t i = 0; i < one.program.files.count; i++)
            widen_root(arena, bundle, one.program.files.items[i]);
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
