// `cuvet bundle` and `cuvet verify`, which makes a bundle and verifies it in one go.
#include "cli/analysis.h"
#include "cli/build/torch.h"
#include "cli/verify_options.h"
#include "runtime-verify/gather.h"
#include "support/file.h"

#include <string.h>

typedef struct {
    Settings analysis;
    Words arguments, nvcc_flags;
    const char *input;
} BundleSettings;

static void bundle_add_options(Arena *arena, BundleSettings *settings, Options *options)
{
    const Option own[] = {
        {"arg", 0, "WORD", "an argument for the program; may be repeated", .words = &settings->arguments},
        {"input", 0, "FILE", "the program's standard input", .text = &settings->input},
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

// PyTorch's headers are the runner's own.
static GatheredUnit gathered(Arena *arena, const Unit *unit)
{
    GatheredUnit result = {unit->file, unit->directory, unit->target, false, {0}};
    for (size_t i = 0; i < unit->flags.count; i++) {
        const char *const *flag = &unit->flags.items[i];
        if (i + 1 < unit->flags.count && !strcmp(*flag, "-isystem") &&
            torch_is_library_folder(path_join(arena, unit->directory, flag[1]))) {
            result.is_extension = true;
            i++;
        } else {
            LIST_PUSH(arena, result.flags, *flag);
        }
    }
    return result;
}

static bool write_bundle(Analysis *analysis, const BundleSettings *settings, const char *folder, Error *error)
{
    Arena *arena = analysis->arena;
    LIST(GatheredUnit) units = {0};
    for (size_t i = 0; i < analysis->units.count; i++) {
        const Unit *unit = &analysis->units.items[i];
        bool repeated = i && !strcmp(unit->file, unit[-1].file);
        if (!repeated && sources_file(&analysis->sources, unit->file))
            LIST_PUSH(arena, units, gathered(arena, unit));
    }
    Findings *results = &analysis->log.results;
    size_t kept = 0;
    for (size_t i = 0; i < results->findings.count; i++)
        if (!is_incidental(analysis, &results->findings.items[i]))
            results->findings.items[kept++] = results->findings.items[i];
    results->findings.count = kept;
    Bundle bundle = {.arguments = strings_of(settings->arguments), .input = settings->input};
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
