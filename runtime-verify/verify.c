#include "runtime-verify/verify.h"

#include "report/sarif.h"
#include "runtime-verify/bundle.h"
#include "runtime-verify/device.h"
#include "runtime-verify/probe.h"
#include "runtime-verify/route.h"
#include "runtime-verify/twin.h"
#include "support/file.h"

#include <string.h>

typedef struct Campaign Campaign;

// A finding, or its control. Each is observed by a process of its own.
typedef struct {
    Campaign *campaign;
    Finding *finding; // in the log
    const BundledProgram *program;
    bool is_control;
    Routes routes;
    const char *folder;
    Outcome outcome;
} Case;

struct Campaign {
    const VerifyOptions *options;
    Arena *arena;
    Sources sources;
    Bundle bundle;
    Log log;
    Bench bench;
    Device device;
    LIST(Finding) all_findings; // of every shard
    LIST(Case) cases;
    size_t done_count;
    Outcomes outcomes;
};

static const char *const verdict_words[] = {[VERDICT_CONFIRMED] = "confirmed",
                                            [VERDICT_NOT_REPRODUCED] = "not-reproduced",
                                            [VERDICT_INCONCLUSIVE] = "inconclusive"};

// Programs may share a header, so the one that holds most of the finding's path is taken.
static const BundledProgram *program_of(const Bundle *bundle, const Finding *finding)
{
    const BundledProgram *best = NULL;
    size_t most = 0;
    for (size_t i = 0; i < bundle->programs.count; i++) {
        Strings files = bundle->programs.items[i].program.files;
        if (!strings_hold(files, finding->at.file))
            continue;
        size_t held = 1 + strings_hold(files, finding->launch.file);
        for (size_t j = 0; j < finding->flow.count; j++)
            held += strings_hold(files, finding->flow.items[j].at.file);
        if (held > most)
            most = held, best = &bundle->programs.items[i];
    }
    return best;
}

static const char *shown_path(const Campaign *campaign, const char *path)
{
    const char *inside = path && campaign->log.root ? path_inside(campaign->log.root, path) : NULL;
    return inside ? inside : path ? path : "";
}

// A testcase must be confirmed by its own program, if it has one.
static Routes plan_routes(Campaign *campaign, const Case *one)
{
    const VerifyOptions *options = campaign->options;
    if (!one->program)
        return (Routes){.obstacle = "the finding's file is not in the bundle"};
    if (!method_find(one->finding->rule))
        return (Routes){.obstacle = "this harness has no observer for the rule"};
    Subject subject = {.finding = *one->finding, .program = one->program->program};
    for (size_t i = 0; !one->is_control && i < campaign->all_findings.count; i++)
        if (strings_hold(subject.program.files, campaign->all_findings.items[i].at.file))
            LIST_PUSH(campaign->arena, subject.others, &campaign->all_findings.items[i]);
    if (one->is_control)
        subject = twin_subject(&campaign->sources, &subject, one->program->testcase, one->program->twin);
    const bool is_testcase = one->program->testcase;
    const bool with_program =
        one->program->has_main && !options->no_program && (one->finding->from_main || !is_testcase);
    return routes_plan(&campaign->bench, subject, with_program,
                       !options->no_reproducer && !(with_program && is_testcase));
}

static void add_case(Campaign *campaign, Finding *finding, const BundledProgram *program, bool is_control)
{
    Case one = {.campaign = campaign, .finding = finding, .program = program, .is_control = is_control};
    one.routes = plan_routes(campaign, &one);
    one.outcome.group = finding->rule;
    one.outcome.name = is_control ? arena_format(campaign->arena, "%s (control of line %u)",
                                                 shown_path(campaign, program->twin), finding->at.line)
                                  : arena_format(campaign->arena, "%s:%u:%u", shown_path(campaign, finding->at.file),
                                                 finding->at.line, finding->at.column);
    LIST_PUSH(campaign->arena, campaign->cases, one);
}

// Leaves only this shard's findings in the log.
static void plan_cases(Campaign *campaign)
{
    const VerifyOptions *options = campaign->options;
    Finding *findings = campaign->log.results.findings.items;
    size_t count = campaign->log.results.findings.count, kept = 0;
    bool *flagged = ARENA_ARRAY(campaign->arena, bool, campaign->bundle.programs.count);
    for (size_t i = 0; i < count; i++)
        LIST_PUSH(campaign->arena, campaign->all_findings, findings[i]);
    for (size_t i = 0; i < count; i++) {
        const BundledProgram *program = program_of(&campaign->bundle, &findings[i]);
        if (program)
            flagged[program - campaign->bundle.programs.items] = true;
        if (options->shard_count && i % (size_t)options->shard_count + 1 != (size_t)options->shard)
            continue;
        findings[kept] = findings[i];
        add_case(campaign, &findings[kept], program, false);
        // The witness's launch would undo a repair on the host.
        if (program && program->twin && !options->no_program)
            add_case(campaign, &findings[kept], program, true);
        kept++;
    }
    campaign->log.results.findings.count = kept;
    for (size_t i = 0; options->shard <= 1 && i < campaign->bundle.programs.count; i++) {
        const char *testcase = campaign->bundle.programs.items[i].testcase;
        if (testcase && !flagged[i])
            LIST_PUSH(campaign->arena, campaign->outcomes,
                      (Outcome){"testcases", shown_path(campaign, testcase), "missed", "the analysis gave no finding",
                                STANDING_FAILED, 0});
    }
}

static void settle(Case *one, Verdict verdict, Standing standing, const char *evidence, bool by_reproducer)
{
    const Campaign *campaign = one->campaign;
    one->outcome.standing = standing;
    one->outcome.evidence = evidence;
    if (campaign->options->build_only)
        one->outcome.word = standing == STANDING_PASSED ? "built" : "not-built";
    else if (one->is_control)
        one->outcome.word = standing == STANDING_PASSED   ? "silent"
                            : standing == STANDING_FAILED ? "not-silent"
                                                          : "skipped";
    else
        one->outcome.word = verdict_words[verdict];
    if (!one->is_control)
        one->finding->review.verification = (Verification){
            verdict, evidence, campaign->device.name, campaign->device.driver, campaign->device.toolkit, by_reproducer};
}

static Standing standing_of(const Case *one, Verdict verdict)
{
    if (verdict == VERDICT_CONFIRMED)
        return STANDING_PASSED;
    return one->program && one->program->testcase ? STANDING_FAILED : STANDING_OPEN;
}

// Runs in a process of its own. Prints a digit each for the verdict, the standing and a reproducer's use, then the
// evidence.
static int observe_case(void *context)
{
    const Case *one = context;
    const Bench *bench = &one->campaign->bench;
    if (one->campaign->device.count == 1 && !strcmp(one->finding->rule, "wrong-device")) {
        printf("%d%d0this takes two GPUs, and the machine has one", (int)VERDICT_INCONCLUSIVE, (int)STANDING_OPEN);
        return fflush(stdout) != 0;
    }
    const Judgement judged = routes_judge(bench, &one->routes, one->folder, one->is_control);
    Verification result = judged.verification;
    Standing standing = standing_of(one, result.verdict);
    // A repair may be to refuse the witness's input, and an unchecked launch is observed by making it fail.
    bool may_fail = one->finding->inputs.count || !strcmp(one->finding->rule, "unchecked-launch");
    if (bench->build_only)
        standing = judged.sights.probe.kind == SIGHT_BLIND ? STANDING_PASSED : STANDING_FAILED;
    else if (one->is_control && one->routes.subjects.count)
        standing = control_is_silent(one->campaign->arena, &judged.sights, may_fail, &result.evidence)
                       ? STANDING_PASSED
                       : STANDING_FAILED;
    else if (!judged.any_ran && (judged.sights.probe.kind || judged.sights.sanitizer.kind))
        standing = STANDING_NOT_RUN;
    printf("%d%d%d%s", (int)result.verdict, (int)standing, result.by_reproducer, result.evidence);
    return fflush(stdout) != 0;
}

static void on_case_done(Process *process, size_t index, void *context)
{
    Campaign *campaign = context;
    if (index >= campaign->cases.count)
        return;
    Case *one = &campaign->cases.items[index];
    const char *answer = process->output;
    if (process_succeeded(process) && process->output_bytes > 3)
        settle(one, (Verdict)(answer[0] - '0'), (Standing)(answer[1] - '0'), answer + 3, answer[2] == '1');
    else
        settle(one, VERDICT_INCONCLUSIVE, STANDING_NOT_RUN, tool_failure(campaign->arena, "the harness", process),
               false);
    one->outcome.seconds = process->seconds;
    if (!campaign->options->keep)
        folder_remove(one->folder);
    fprintf(stderr, "[%zu/%zu] %s [%s]: %s\n", ++campaign->done_count, campaign->cases.count, one->outcome.name,
            one->outcome.group, one->outcome.word);
}

static bool measures_limits(const Campaign *campaign)
{
    bool any_testcase = false;
    for (size_t i = 0; i < campaign->bundle.programs.count; i++)
        any_testcase |= campaign->bundle.programs.items[i].testcase != NULL;
    return any_testcase && campaign->options->shard <= 1 && !campaign->options->build_only;
}

static void run_cases(Campaign *campaign, const char *folder)
{
    Arena *arena = campaign->arena;
    size_t count = campaign->cases.count;
    const char *problem = device_prepare(&campaign->bench, folder, campaign->options->jobs, &campaign->device);
    if (problem) {
        for (size_t i = 0; i < count; i++)
            settle(&campaign->cases.items[i], VERDICT_INCONCLUSIVE, STANDING_NOT_RUN, problem, false);
        LIST_PUSH(arena, campaign->outcomes, (Outcome){"device", "device", "skipped", problem, STANDING_NOT_RUN, 0});
        return;
    }
    Process *processes = ARENA_ARRAY(arena, Process, count + 1), *measurer = &processes[count];
    for (size_t i = 0; i < count; i++) {
        campaign->cases.items[i].folder = arena_format(arena, "%s/case-%zu", folder, i + 1);
        folder_remove(campaign->cases.items[i].folder);
        processes[i] = (Process){.function = observe_case, .context = &campaign->cases.items[i]};
    }
    *measurer = (Process){.argv = (const char *const[]){campaign->device.measurer, NULL},
                          .limit_seconds = campaign->options->limit_seconds};
    processes_run(arena, processes, count + measures_limits(campaign), campaign->options->jobs, on_case_done, campaign);
    if (measures_limits(campaign) && process_succeeded(measurer))
        device_compare_limits(arena, measurer->output, &campaign->outcomes);
    else if (measures_limits(campaign))
        LIST_PUSH(arena, campaign->outcomes,
                  (Outcome){"limits", "table", "skipped", tool_failure(arena, "the measurement", measurer),
                            STANDING_NOT_RUN, 0});
}

static bool write_reproducer(Campaign *campaign, const Case *one, Error *error)
{
    const SourceFile *file = sources_file(&campaign->sources, routes_reproducer(&one->routes));
    const char *folder = path_join(campaign->arena, campaign->options->output, "reproducers");
    const char *path = path_join(campaign->arena, folder, path_inside(campaign->bundle.root, file->path));
    return folder_make(path_folder(campaign->arena, path), error) &&
           file_write(path, file->bytes, file->size_bytes, error);
}

static int report_results(Campaign *campaign, Error *error)
{
    Arena *arena = campaign->arena;
    const Device *device = &campaign->device;
    Outcomes rows = {0};
    bool written = true;
    for (size_t i = 0; i < campaign->cases.count; i++) {
        const Case *one = &campaign->cases.items[i];
        LIST_PUSH(arena, rows, one->outcome);
        const bool only_way = one->routes.subjects.count == 1 && routes_reproducer(&one->routes);
        if (!one->is_control && (only_way || one->finding->review.verification.by_reproducer))
            written = written && write_reproducer(campaign, one, error);
    }
    for (size_t i = 0; i < campaign->outcomes.count; i++)
        LIST_PUSH(arena, rows, campaign->outcomes.items[i]);
    for (size_t i = 0; campaign->options->shard <= 1 && i < campaign->log.failures.count; i++) {
        const Note *failure = &campaign->log.failures.items[i];
        LIST_PUSH(arena, rows,
                  (Outcome){"analysis", shown_path(campaign, failure->at.file), "skipped", failure->text,
                            STANDING_NOT_RUN, 0});
    }
    const char *name = device->name ? arena_format(arena, "%s (%s), driver for %s, nvcc %s", device->name,
                                                   campaign->bench.architecture, device->driver, device->toolkit)
                                    : "none";
    outcomes_print(stdout, &rows, name);
    const char *junit = outcomes_junit(arena, &rows, name), *output = campaign->options->output;
    written = written && file_write(path_join(arena, output, "junit.xml"), junit, strlen(junit), error) &&
              sarif_write(path_join(arena, output, "verified.sarif"), &campaign->log, &campaign->sources, error);
    return written ? outcomes_exit_status(&rows) : 2;
}

static int run_campaign(Campaign *campaign, Error *error)
{
    const VerifyOptions *options = campaign->options;
    Arena *arena = campaign->arena;

    if (!bundle_read(&campaign->sources, options->bundle, &campaign->bundle, &campaign->log, error) ||
        !folder_make(options->output, error) || (options->keep && !folder_make(options->keep, error)))
        return 2;
    const char *folder = options->keep ? options->keep : folder_make_temporary(arena, error);
    if (!folder)
        return 2;
    const char *common = path_join(arena, path_resolve(arena, folder), "common");
    folder_remove(common);
    if (!folder_make(common, error))
        return 2;
    campaign->bench = (Bench){.sources = &campaign->sources,
                              .root = campaign->bundle.root,
                              .kernels = path_join(arena, bundle_home(arena), "share/cuvet/kernels"),
                              .common = common,
                              .architecture = "sm_90",
                              .data = campaign->bundle.data.count ? campaign->bundle.data.items[0] : NULL,
                              .jobs = options->jobs > 1 ? options->jobs : 1,
                              .arguments = campaign->bundle.arguments,
                              .input = campaign->bundle.input,
                              .limit_seconds = options->limit_seconds,
                              .use_probe = !options->no_probe,
                              .use_sanitizer = !options->no_sanitizer,
                              .build_only = options->build_only};
    plan_cases(campaign);
    run_cases(campaign, path_resolve(arena, folder));
    if (!options->keep)
        folder_remove(folder);
    return report_results(campaign, error);
}

int verify_run(const VerifyOptions *options, Error *error)
{
    Arena arena = {0};
    Campaign campaign = {.options = options, .arena = &arena, .sources = {.arena = &arena}};
    *error->message = '\0';
    int status = run_campaign(&campaign, error);
    arena_release(&campaign.log.results.arena);
    arena_release(&arena);
    return status;
}
