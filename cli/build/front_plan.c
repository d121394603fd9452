// Decides which files are parsed, with which flags and for which architectures.
#include "cli/build/database.h"
#include "cli/build/flags.h"
#include "cli/build/front.h"
#include "cli/build/torch.h"
#include "report/log.h"
#include "support/file.h"
#include "support/process.h"

#include <stdlib.h>
#include <string.h>

#define FILE_ARCHITECTURE "sm_90"

typedef struct {
    Arena *arena;
    const FrontRequest *request;
    Translation extra;  // the request's own flags
    const char *native; // this machine's architecture, once it was asked for
    bool has_cuda;      // the database has, among the files asked for or not
    Units units;
} Planner;

// NULL for a file that is not C, C++ or CUDA.
static const char *language_by_suffix(const char *file)
{
    static const char *const suffixes[][2] = {{".cu", "cuda"}, {".cuh", "cuda"}, {".c", "c"},     {".cpp", "c++"},
                                              {".cc", "c++"},  {".cxx", "c++"},  {".c++", "c++"}, {".C", "c++"}};
    const char *suffix = strrchr(path_name(file), '.');
    for (size_t i = 0; suffix && i < COUNT(suffixes); i++)
        if (strcmp(suffix, suffixes[i][0]) == 0)
            return suffixes[i][1];
    return NULL;
}

// As nvcc does, this falls back to the default on a machine with no GPU.
static const char *native_architecture(Planner *planner)
{
    if (planner->native)
        return planner->native;
    const char *const argv[] = {"nvidia-smi", "--query-gpu=compute_cap", "--format=csv,noheader", NULL};
    Process query = {.argv = argv, .limit_seconds = 20};
    char *rest = NULL;
    const long major = process_run(planner->arena, &query) ? strtol(query.output, &rest, 10) : 0;
    planner->native = major && *rest == '.'
                          ? arena_format(planner->arena, "sm_%ld%ld", major, strtol(rest + 1, NULL, 10))
                          : NVCC_ARCHITECTURE;
    return planner->native;
}

// CMake keeps a target's objects in TARGET.dir; a command that also links makes the target itself.
static const char *target_of(Arena *arena, const Translation *command)
{
    if (!command->output)
        return NULL;
    char *output = arena_string(arena, command->output);
    char *objects = strstr(output, ".dir/");
    if (objects)
        *objects = '\0';
    return objects || !command->compiles_only ? path_name(output) : NULL;
}

// A C++ standard means nothing to a C file in the same build, nor the other way round.
static void add_flags(Arena *arena, Unit *unit, Words flags)
{
    const bool is_c = strcmp(unit->language, "c") == 0;
    for (size_t i = 0; i < flags.count; i++)
        if (strcmp(flags.items[i], "-I") == 0 && i + 1 < flags.count && torch_is_library_folder(flags.items[i + 1]))
            LIST_PUSH(arena, unit->flags, "-isystem");
        else if (strncmp(flags.items[i], "-std=", strlen("-std=")) != 0 || is_c == !strstr(flags.items[i], "++"))
            LIST_PUSH(arena, unit->flags, flags.items[i]);
}

static void add_unit(Planner *planner, Unit unit)
{
    LIST_PUSH(planner->arena, planner->units, unit);
}

static Architectures given_architectures(Planner *planner, const Translation *command)
{
    Architectures given = {0};
    for (size_t i = 0; i < planner->request->architectures.count; i++)
        LIST_PUSH(planner->arena, given, (Architecture){planner->request->architectures.items[i], NULL});
    if (!given.count)
        given = architectures_of(planner->arena, &planner->extra.architectures);
    if (!given.count)
        given = architectures_of(planner->arena, &command->architectures);
    for (size_t i = 0; i < given.count; i++)
        if (strcmp(given.items[i].real, "native") == 0)
            given.items[i].real = native_architecture(planner);
    return given;
}

static void add_units(Planner *planner, Unit unit, const Translation *command, const char *default_architecture)
{
    add_flags(planner->arena, &unit, command->flags);
    add_flags(planner->arena, &unit, planner->extra.flags);
    if (strcmp(unit.language, "cuda") != 0) {
        add_unit(planner, unit);
        return;
    }
    Architectures architectures = given_architectures(planner, command);
    if (!architectures.count) {
        LIST_PUSH(planner->arena, architectures, (Architecture){default_architecture, NULL});
        unit.pass.is_assumed = strcmp(default_architecture, NVCC_ARCHITECTURE) != 0;
    }
    unit.pass.list = architectures_macro(planner->arena, architectures);
    for (size_t i = 0; i < architectures.count; i++) {
        unit.architecture = architectures.items[i].real;
        unit.pass.compute = architectures.items[i].compute;
        add_unit(planner, unit);
    }
}

static void plan_file(Planner *planner, const char *file)
{
    const char *language = planner->extra.language ? planner->extra.language : language_by_suffix(file);
    const Unit unit = {.file = path_resolve(planner->arena, file),
                       .directory = planner->extra.directory,
                       .language = language ? language : "cuda"};
    add_units(planner, unit, &(Translation){0}, FILE_ARCHITECTURE);
}

static bool is_asked_for(Words wanted, const char *file)
{
    return !wanted.count ||
           bsearch((const void *)&file, (const void *)wanted.items, wanted.count, sizeof file, text_item_order);
}

static void plan_entry(Planner *planner, const DatabaseEntry *entry, Words wanted)
{
    Arena *arena = planner->arena;
    Unit unit = {.file = path_resolve(arena, entry->file), .directory = entry->directory, .command = entry->command};
    // Bear also records the steps that nvcc runs on its own temporary files, and CMake its precompiled headers.
    const char *name = path_name(unit.file);
    const bool is_wanted = is_asked_for(wanted, unit.file);
    if ((!is_wanted && planner->has_cuda) || strstr(name, "tmpxft_") || strstr(name, "cmake_pch."))
        return;
    Translation command = {.directory = entry->directory};
    Error error;
    if (!flags_translate_command(arena, entry->command, &command, &error))
        unit.problem = arena_string(arena, error.message);
    unit.language = command.language ? command.language : language_by_suffix(unit.file);
    if (command.is_internal || !unit.language ||
        (strcmp(unit.language, "cuda") != 0 && strcmp(unit.language, "c++") != 0 && strcmp(unit.language, "c") != 0))
        return;
    planner->has_cuda |= strcmp(unit.language, "cuda") == 0;
    if (!is_wanted)
        return;
    // A C++ compiler takes a .c file for C++, but nvcc does not.
    if (!command.language && strcmp(unit.language, "c") == 0 && command.is_cxx_driver)
        unit.language = "c++";
    unit.target = target_of(arena, &command);
    unit.nvcc =
        command.nvcc && strchr(command.nvcc, '/') ? path_join(arena, entry->directory, command.nvcc) : command.nvcc;
    unit.toolkit = command.toolkit ? path_join(arena, entry->directory, command.toolkit) : NULL;
    add_units(planner, unit, &command, NVCC_ARCHITECTURE);
}

static bool has_file(Units units, const char *file)
{
    for (size_t i = 0; i < units.count; i++)
        if (strcmp(units.items[i].file, file) == 0)
            return true;
    return false;
}

static bool plan_build(Planner *planner, Error *error)
{
    const FrontRequest *request = planner->request;
    Database database;
    if (!database_read(planner->arena, request->build, &database, error))
        return false;
    Words wanted = {0};
    for (size_t i = 0; i < request->files.count; i++)
        LIST_PUSH(planner->arena, wanted, path_resolve(planner->arena, request->files.items[i]));
    if (wanted.count)
        LIST_SORT_UNIQUE(wanted, text_item_order, text_item_order);
    for (size_t i = 0; i < database.count; i++)
        plan_entry(planner, &database.items[i], wanted);

    for (size_t i = 0; i < wanted.count; i++)
        if (!has_file(planner->units, wanted.items[i]))
            add_unit(planner, (Unit){.file = wanted.items[i], .problem = "it is not in the compile database"});
    return planner->has_cuda ||
           error_set(error,
                     "the compile database of '%s' has no CUDA file\nCMake leaves out those that FindCUDA's "
                     "cuda_add_executable or a custom command compiles. Use enable_language(CUDA), or record a clean "
                     "build with 'bear -- make'.",
                     request->build);
}

static int compare_parses(const void *left_item, const void *right_item)
{
    const Unit *left = left_item, *right = right_item;
    int order = strcmp(left->file, right->file);
    if (!order)
        order = text_order(left->architecture, right->architecture);
    if (!order)
        order = text_order(left->pass.compute, right->pass.compute);
    if (!order)
        order = text_order(left->language, right->language);
    for (size_t i = 0; !order && (i < left->flags.count || i < right->flags.count); i++)
        order = text_order(i < left->flags.count ? left->flags.items[i] : NULL,
                           i < right->flags.count ? right->flags.items[i] : NULL);
    return order;
}

static int compare_units(const void *left_item, const void *right_item)
{
    const Unit *left = left_item, *right = right_item;
    int order = compare_parses(left, right);
    if (!order)
        order = text_order(left->target, right->target);
    if (!order)
        order = text_order(left->pass.list, right->pass.list);
    return order ? order : text_order(left->directory, right->directory);
}

bool front_plan(Arena *arena, const FrontRequest *request, Units *out, Error *error)
{
    Planner planner = {arena, request, .extra = {.directory = path_resolve(arena, "."), .keeps_unknown = true}};
    Words flags = {0};
    if (request->uses_torch && !torch_add_flags(arena, &flags, error))
        return false;
    for (size_t i = 0; i < request->flags.count; i++)
        LIST_PUSH(arena, flags, request->flags.items[i]);
    // A database has commands of its own for nvcc's variables to apply to.
    if (!(request->build ? flags_translate : flags_translate_as_nvcc)(arena, flags, &planner.extra, error))
        return false;
    if (request->build && !plan_build(&planner, error))
        return false;
    for (size_t i = 0; !request->build && i < request->files.count; i++)
        plan_file(&planner, request->files.items[i]);
    LIST_SORT_UNIQUE(planner.units, compare_units, compare_parses);
    *out = planner.units;
    return true;
}
