// `cuvet bundle` and `cuvet verify`, which makes a bundle and verifies it in one go.
#include "cli/analysis.h"
#include "cli/build/recipe.h"
#include "cli/verify_options.h"
#include "ir/link.h"
#include "runtime-verify/gather.h"
#include "support/file.h"

#include <string.h>

typedef struct {
    Settings analysis;
    Words arguments, nvcc_flags, data;
    const char *input;
} BundleSettings;

static void bundle_add_options(Arena *arena, BundleSettings *settings, Options *options)
{
    const Option own[] = {
        {"arg", 0, "WORD", "an argument for the program; may be repeated", .words = &settings->arguments},
        {"input", 0, "FILE", "the program's standard input", .text = &settings->input},
        {"data", 0, "PATH", "a file or folder that the program reads; may be repeated", .words = &settings->data},
        {"nvcc-flag", 0, "FLAG", "one more flag for nvcc, such as -lcublas", .words = &settings->nvcc_flags},
    };
    OPTIONS_ADD(arena, options, own);
    settings_add_options(arena, &settings->analysis, options);
}

static Strings strings_of(Words words)
{
    return (Strings){words.items, words.count, words.capacity};
}

// A rule that is off by default would speak in most testcases. It counts only in those that are about it.
static bool is_incidental(Analysis *analysis, const Finding *finding)
{
    int rule = rule_table_find(analysis->config.table, finding->rule);
    const SourceFile *file = sources_file(&analysis->sources, finding->at.file);
    return rule >= 0 && analysis->config.table.at((size_t)rule)->off_by_default && file &&
           gather_is_testcase(file->path) &&
           !strstr(file->bytes, arena_format(analysis->arena, "expect: %s", finding->rule));
}

typedef LIST(GatheredUnit) GatheredUnits;

static bool defines_main(const IrModule *module)
{
    for (size_t i = 0; i < module->functions.count; i++)
        if (!strcmp(module->functions.items[i]->symbol, "main"))
            return true;
    return false;
}

static void add_partners(Arena *arena, GatheredUnits units, const IrLinkInput *inputs, size_t count)
{
    const IrPrograms programs = ir_link(arena, inputs, count);
    for (size_t i = 0; i < programs.count; i++) {
        Strings files = {0};
        for (size_t j = 0; j < programs.items[i].modules.count; j++)
            LIST_PUSH(arena, files, programs.items[i].modules.items[j]->file);
        for (size_t j = 0; j < units.count; j++)
            if (strings_hold(files, units.items[j].file))
                units.items[j].partners = files;
    }
}

static GatheredUnits gather_units(Analysis *analysis)
{
    Arena *arena = analysis->arena;
    const Words extra = analysis->settings->request.flags;
    GatheredUnits units = {0};
    LIST(IrLinkInput) inputs = {0};
    IrPool pool = {.arena = arena};
    for (size_t i = 0; i < analysis->units.count; i++) {
        const Unit *unit = &analysis->units.items[i];
        bool is_repeated = false;
        for (size_t j = 0; j < units.count; j++)
            is_repeated |= !strcmp(unit->file, units.items[j].file);
        if (is_repeated || !unit->language || !sources_file(&analysis->sources, unit->file))
            continue;
        Error error;
        const IrUnit *ir = unit->ir ? relocate_parse(&pool, IR_OUTLINE, analysis->moves, unit->ir, &error) : NULL;
        const bool has_main = ir && defines_main(&ir->module);
        if (ir)
            LIST_PUSH(arena, inputs, (IrLinkInput){&ir->module, unit->target});
        LIST_PUSH(arena, units,
                  (GatheredUnit){unit->file,
                                 unit->target,
                                 has_main,
                                 strings_of(recipe_compile_flags(arena, unit, extra)),
                                 strings_of(recipe_link_flags(arena, unit, extra)),
                                 {0}});
    }
    ir_pool_close(&pool);
    add_partners(arena, units, inputs.items, inputs.count);
    return units;
}

static bool write_bundle(Analysis *analysis, const BundleSettings *settings, const char *folder, Error *error)
{
    Arena *arena = analysis->arena;
    const GatheredUnits units = gather_units(analysis);
    Findings *results = &analysis->log.results;
    size_t kept = 0;
    for (size_t i = 0; i < results->findings.count; i++)
        if (!is_incidental(analysis, &results->findings.items[i]))
            results->findings.items[kept++] = results->findings.items[i];
    results->findings.count = kept;
    Bundle bundle = {
        .arguments = strings_of(settings->arguments), .input = settings->input, .data = strings_of(settings->data)};
    gather_programs(&analysis->sources, units.items, units.count, strings_of(settings->nvcc_flags), &bundle);
    gather_keep_flagged(&bundle, results);
    return bundle_write(&analysis->sources, &bundle, &analysis->log, bundle_home(arena), folder, error);
}

// Files that could not be analysed do not stop it: the bundle records them, and they are counted in `failures`.
static bool make_bundle(Arena *arena, const BundleSettings *settings, const char *folder, size_t *failures)
{
    Analysis analysis;
    Error error;
    bool ok = analysis_plan(arena, &settings->analysis, &analysis, &error);
    if (ok) {
        analysis_run(&analysis);
        ok = write_bundle(&analysis, settings, folder, &error);
        *failures = analysis.log.failures.count;
        for (size_t i = 0; i < *failures; i++) {
            const Note *failure = &analysis.log.failures.items[i];
            command_fail("%s%s%s", failure->at.file ? failure->at.file : "", failure->at.file ? ": " : "",
                         failure->text);
        }
    }
    if (ok)
        fprintf(stderr, "%zu findings to verify\n", analysis.log.results.findings.count);
    else
        command_fail("%s", error.message);
    analysis_release(&analysis);
    return ok;
}

static int bundle(const Invocation *invocation)
{
    BundleSettings settings = {0};
    Options options = {0};
    const char *folder = NULL;
    LIST_PUSH(invocation->arena, options, (Option){"output", 'o', "DIR", "the folder to write", .text = &folder});
    bundle_add_options(invocation->arena, &settings, &options);
    int status;
    if (!options_parse(invocation, options, &settings.analysis.request.files, &settings.analysis.request.flags,
                       &status))
        return status;
    if (!folder)
        return command_fail("name the bundle's folder with -o DIR");
    size_t failures = 0;
    return make_bundle(invocation->arena, &settings, folder, &failures) && !failures ? EXIT_CLEAN : EXIT_TROUBLE;
}

static int verify(const Invocation *invocation)
{
    Arena *arena = invocation->arena;
    BundleSettings settings = {0};
    VerifySettings run = {0};
    Options options = {0};
    verify_add_options(arena, &run, &options);
    bundle_add_options(arena, &settings, &options);
    Words *files = &settings.analysis.request.files;
    int status;
    if (!options_parse(invocation, options, files, &settings.analysis.request.flags, &status))
        return status;
    if (files->count == 1 && file_exists(path_join(arena, files->items[0], "bundle.json")))
        return verify_bundle(arena, &run, files->items[0], settings.analysis.jobs);
    Error error;
    const char *folder = folder_make_temporary(arena, &error);
    if (!folder)
        return command_fail("%s", error.message);
    size_t failures = 0;
    status = make_bundle(arena, &settings, folder, &failures)
                 ? verify_bundle(arena, &run, folder, settings.analysis.jobs)
                 : EXIT_TROUBLE;
    folder_remove(folder);
    return status;
}

const Command command_bundle = {"bundle", "FILE... -o DIR [OPTION...] [-- COMPILER-FLAG...]",
                                "Pack findings for a GPU runner that has no Clang.", bundle};
const Command command_verify = {"verify", "FILE... | BUNDLE [OPTION...] [-- COMPILER-FLAG...]",
                                "Build and run the flagged programs on a GPU, and judge each finding.", verify};
