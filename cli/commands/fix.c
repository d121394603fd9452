#include "cli/build/database.h"
#include "cli/trial.h"
#include "report/baseline.h"
#include "report/text.h"
#include "support/file.h"
#include "support/process.h"

#include <string.h>

typedef struct {
    Analysis analysis;
    const char *baseline_path;
    bool write;
    const char *folder; // for patched copies
    Words linked_in;    // the files elsewhere that a link makes look like the project's
    Patch patch;        // the fixes that are kept
    Outcome current;    // with that patch
    size_t fixed, left;
} Repair;

static size_t count_like(const Outcome *outcome, Fault wanted)
{
    size_t count = 0;
    for (size_t i = 0; i < outcome->faults.count; i++) {
        const Fault *fault = &outcome->faults.items[i];
        count += fault->line == wanted.line && fault->grade >= wanted.grade && strcmp(fault->rule, wanted.rule) == 0 &&
                 strcmp(fault->file, wanted.file) == 0;
    }
    return count;
}

// A fault that is left with a lower grade is still there; one that only an extreme input reaches is not shown.
static Fault fault_of(const Finding *finding)
{
    return (Fault){finding->rule, finding->at.file, finding->at.line,
                   finding->grade == GRADE_LATENT ? GRADE_LATENT : GRADE_POSSIBLE};
}

// Why the step from `before` to `after` is no repair of `target`, or NULL.
static const char *objection(Arena *arena, const Outcome *before, const Outcome *after, Fault target)
{
    if (after->problems > before->problems)
        return "the patched copy does not compile, or cannot be analysed";
    if (count_like(after, target) >= count_like(before, target))
        return "the finding is still there in the patched copy";
    for (size_t i = 0; i < after->faults.count; i++) {
        Fault fault = after->faults.items[i];
        if (count_like(after, fault) > count_like(before, fault))
            return arena_format(arena, "the patched copy has a new %s finding at line %u", fault.rule, fault.line);
    }
    return NULL;
}

// Without a repository or a configuration the root is made to hold the files, wherever links lead, so it proves
// nothing.
static bool find_linked_files(Repair *repair, Error *error)
{
    Analysis *analysis = &repair->analysis;
    Arena *arena = analysis->arena;
    const FrontRequest *request = &analysis->settings->request;
    const char *root = analysis->config.root, *here = path_resolve(arena, ".");
    const bool is_marked = file_exists(path_join(arena, root, ".git")) ||
                           (analysis->config.path && path_inside(root, analysis->config.path));
    const char *home = analysis->settings->root || (is_marked && path_inside(root, here)) ? root : here;
    Database database = {0};
    if (request->build && !database_read(arena, request->build, &database, error))
        return false;
    for (size_t i = 0; i < database.count + request->files.count; i++) {
        const char *name = i < database.count ? database.items[i].file : request->files.items[i - database.count];
        const char *file = path_resolve(arena, name);
        if (!path_inside(home, file) && path_leaves_by_link(arena, name, home))
            LIST_PUSH(arena, repair->linked_in, file);
    }
    return true;
}

// Why a file that the fix would change must stay as it is, or NULL.
static const char *protection(const Repair *repair, const Finding *finding)
{
    const Analysis *analysis = &repair->analysis;
    for (size_t i = 0; i < finding->fix.count; i++) {
        const char *file = path_resolve(analysis->arena, finding->fix.items[i].at.file);
        if (config_excludes(&analysis->config, file) ||
            !(path_inside(analysis->config.root, file) || log_has_file(&analysis->log, file)))
            return "the repair lies in a file outside the project";
        for (size_t k = 0; k < repair->linked_in.count; k++)
            if (strcmp(repair->linked_in.items[k], file) == 0)
                return "the repair lies in a file that a link leads to, outside the project";
        if (repair->write && file_is_read_only(file))
            return "the repair lies in a read-only file";
    }
    return NULL;
}

// Sets `refusal` when the fix is not kept.
static bool try_fix(Repair *repair, const Finding *finding, const char **refusal, Error *error)
{
    Analysis *analysis = &repair->analysis;
    Patch patch;
    Outcome outcome;
    const char *obstacle = protection(repair, finding);
    if (!finding->fix.count)
        *refusal = "the repair is not clear";
    else if (obstacle)
        *refusal = obstacle;
    else if (!patch_extend(&analysis->sources, repair->patch, finding, &patch))
        *refusal = "it overlaps another fix; run 'cuvet fix' again afterwards";
    else if (!trial_run(analysis, patch, repair->folder, &outcome, error))
        return false;
    else
        *refusal = objection(analysis->arena, &repair->current, &outcome, fault_of(finding));
    if (!*refusal) {
        repair->patch = patch;
        repair->current = outcome;
    }
    return true;
}

// One fix may remove several findings, so they are counted when all are tried.
static bool is_gone(const Repair *repair, const Finding *finding)
{
    return count_like(&repair->current, fault_of(finding)) == 0;
}

static bool choose_fixes(Repair *repair, Error *error)
{
    Analysis *analysis = &repair->analysis;
    const Findings *results = &analysis->log.results;
    const char **refusals = ARENA_ARRAY(analysis->arena, const char *, results->findings.count);
    if (results->findings.count && !trial_run(analysis, (Patch){0}, repair->folder, &repair->current, error))
        return false;
    for (size_t i = 0; i < results->findings.count; i++)
        if (is_gone(repair, &results->findings.items[i]))
            return error_set(error, "a second analysis of '%s' gave another result, so no fix can be judged",
                             results->findings.items[i].at.file);
    for (size_t i = 0; i < results->findings.count; i++) {
        const Finding *finding = &results->findings.items[i];
        if (finding_is_shown(finding) && !is_gone(repair, finding) && !try_fix(repair, finding, &refusals[i], error))
            return false;
    }
    const TextOutput errors = {stderr, &analysis->sources, path_resolve(analysis->arena, "."), false};
    for (size_t i = 0; i < results->findings.count; i++) {
        const Finding *finding = &results->findings.items[i];
        if (!finding_is_shown(finding))
            continue;
        bool fixed = !refusals[i] || is_gone(repair, finding);
        *(fixed ? &repair->fixed : &repair->left) += 1;
        const char *text = fixed ? arena_format(analysis->arena, "%s: %s", repair->write ? "fixed" : "can be fixed",
                                                finding->advice ? finding->advice : finding->message)
                                 : arena_format(analysis->arena, "not fixed: %s", refusals[i]);
        text_print_remark(&errors, finding->at, fixed ? LEVEL_NOTE : LEVEL_WARNING, text, finding->rule);
    }
    text_print_failures(&errors, &analysis->log);
    return true;
}

static bool print_diff(Repair *repair, const Move *copy, Error *error)
{
    Arena *arena = repair->analysis.arena;
    const char *name = log_relative_path(&repair->analysis.log, copy->from);
    // A tab tells `patch` where a name with spaces ends.
    const char *end = strchr(name, ' ') ? "\t" : "";
    const char *argv[] = {"diff",
                          "--unified",
                          "--text",
                          "--label",
                          arena_format(arena, "a/%s%s", name, end),
                          "--label",
                          arena_format(arena, "b/%s%s", name, end),
                          copy->from,
                          copy->to,
                          NULL};
    Process diff = {.argv = argv, .environment = (const char *[]){"LC_ALL=C", NULL}};
    process_run(arena, &diff);
    if (diff.end != PROCESS_EXITED || diff.status > 1)
        return error_set(error, "diff %s %s", process_describe_end(arena, &diff), diff.errors);
    fwrite(diff.output, 1, diff.output_bytes, stdout);
    return true;
}

static bool is_as_analysed(Arena *arena, const SourceFile *file, Error *error)
{
    size_t size_bytes;
    const char *bytes = file_read(arena, file->path, &size_bytes, error);
    return bytes && ((size_bytes == file->size_bytes && memcmp(bytes, file->bytes, size_bytes) == 0) ||
                     error_set(error, "'%s' changed while it was analysed; nothing was written", file->path));
}

static bool deliver(Repair *repair, Error *error)
{
    Analysis *analysis = &repair->analysis;
    Moves copies;
    if (!trial_write_copies(analysis->arena, repair->patch, repair->folder, &copies, error))
        return false;
    for (size_t i = 0; i < copies.count; i++)
        if (!is_as_analysed(analysis->arena, sources_file(&analysis->sources, copies.items[i].from), error) ||
            !print_diff(repair, &copies.items[i], error))
            return false;
    for (size_t i = 0; repair->write && i < copies.count; i++) {
        const SourceFile *file = sources_file(&analysis->sources, copies.items[i].from);
        size_t size_bytes;
        const char *bytes = patch_file_bytes(analysis->arena, repair->patch, file, &size_bytes);
        if (!file_rewrite(file->path, bytes, size_bytes, error))
            return false;
    }
    return true;
}

static bool repair_project(Repair *repair, Log *baseline, Error *error)
{
    Analysis *analysis = &repair->analysis;
    if (analysis->saved.count)
        return error_set(error, "a fix is tried by compiling it, so name the source files in place of their IR");
    if (repair->baseline_path && !baseline_read(repair->baseline_path, analysis->config.root, baseline, error))
        return false;
    if (!find_linked_files(repair, error))
        return false;
    analysis_run(analysis);
    if (repair->baseline_path)
        baseline_compare(&analysis->log, baseline);
    repair->folder = folder_make_temporary(analysis->arena, error);
    if (!repair->folder)
        return false;
    bool done = choose_fixes(repair, error) && deliver(repair, error);
    folder_remove(repair->folder);
    return done;
}

static int conclude(const Repair *repair)
{
    bool is_pending = repair->fixed && !repair->write;
    fflush(stdout);
    fprintf(stderr, "cuvet: %zu %s, %zu left%s\n", repair->fixed, repair->write ? "fixed" : "can be fixed",
            repair->left, is_pending ? "; --write applies the diff" : "");
    if (repair->analysis.log.failures.count)
        return EXIT_TROUBLE;
    return repair->left || is_pending ? EXIT_FINDINGS : EXIT_CLEAN;
}

static int fix(const Invocation *invocation)
{
    Repair repair = {0};
    Settings settings = {0};
    Options options = {0};
    const Option own[] = {
        {"write", 0, NULL, "apply the diff to the files", .flag = &repair.write},
        {"baseline", 0, "OLD", "leave the findings of the log OLD alone", .text = &repair.baseline_path},
    };
    OPTIONS_ADD(invocation->arena, &options, own);
    settings_add_options(invocation->arena, &settings, &options);
    int status;
    if (!options_parse(invocation, options, &settings.request.files, &settings.request.flags, &status))
        return status;
    Error error;
    Log baseline = {0};
    bool done = analysis_plan(invocation->arena, &settings, &repair.analysis, &error) &&
                repair_project(&repair, &baseline, &error);
    status = done ? conclude(&repair) : command_fail("%s", error.message);
    arena_release(&baseline.results.arena);
    analysis_release(&repair.analysis);
    return status;
}

const Command command_fix = {"fix", "FILE... | -p BUILD [--write] [OPTION...] [-- COMPILER-FLAG...]",
                             "Print a diff of the repairs that hold up when the patched copy is analysed.", fix};
