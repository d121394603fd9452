#include "runtime-verify/observe.h"

#include "runtime-verify/build.h"
#include "runtime-verify/probe.h"
#include "runtime-verify/sanitizer.h"
#include "support/file.h"

#include <inttypes.h>
#include <string.h>

enum { POISON = 0x5a, OTHER_POISON = 0xa7, MIN_GUARD_BYTES = 1 << 20, MAX_GUARD_BYTES = 64 << 20 };
enum { STOP_SECONDS = 5 }; // for the sanitizer to write its records

typedef struct {
    const Bench *bench;
    const Subject *subject;
    Arena *arena;
    const char *folder;
    int runs;
    const char *report; // of the last run
    bool poisons_heap;
} Trial;

static void add_setting(Trial *trial, Strings *settings, const char *name, int64_t value)
{
    LIST_PUSH(trial->arena, *settings, arena_format(trial->arena, "CUVET_PROBE_%s=%" PRId64, name, value));
}

// Wide enough to hold the witness's access, where that is affordable.
static int64_t guard_bytes(const Finding *finding)
{
    int64_t offset = finding_number(finding, "offsetBytes", 0), size_bytes = finding_number(finding, "sizeBytes", 0);
    if (offset < -MAX_GUARD_BYTES || (size_bytes >= 0 && offset - MAX_GUARD_BYTES > size_bytes))
        return MAX_GUARD_BYTES;
    return MIN_GUARD_BYTES + (offset < 0 ? -offset : size_bytes >= 0 && offset > size_bytes ? offset - size_bytes : 0);
}

static const char *ending_of(Arena *arena, const Process *process)
{
    return process_succeeded(process) ? NULL : process_describe_end(arena, process);
}

// The line on which Python names its exception, to follow the way it ended; or nothing.
static const char *exception_of(Arena *arena, const char *errors)
{
    const char *line = strstr(errors, "Error: ");
    while (line && line > errors && line[-1] != '\n')
        line--;
    return line ? arena_format(arena, ": %.*s", (int)strcspn(line, "\n"), line) : "";
}

static Sight run_probed(Trial *trial, int poison, Strings settings)
{
    Arena *arena = trial->arena;
    const Finding *finding = &trial->subject->finding;
    const char *path = arena_format(arena, "%s/.report-%d", trial->folder, trial->runs++);
    LIST_PUSH(arena, settings, arena_format(arena, "CUVET_PROBE_REPORT=%s", path));
    LIST_PUSH(arena, settings, arena_format(arena, "CUVET_PROBE_RULE=%s", finding->rule));
    add_setting(trial, &settings, "POISON", poison);
    add_setting(trial, &settings, "POISONS_HEAP", trial->poisons_heap);
    add_setting(trial, &settings, "GUARD", guard_bytes(finding));
    for (int axis = 0; axis < 3; axis++)
        add_setting(trial, &settings, arena_format(arena, "BLOCK_%c", 'X' + axis), finding->launch.block_index[axis]);
    const WitnessLaunch *launch = &finding->launch;
    LIST_PUSH(arena, settings,
              arena_format(arena,
                           "CUVET_PROBE_SHAPE=%" PRId64 " %" PRId64 " %" PRId64 " %" PRId64 " %" PRId64 " %" PRId64
                           " %" PRId64,
                           launch->grid[0], launch->grid[1], launch->grid[2], launch->block[0], launch->block[1],
                           launch->block[2], launch->shared_bytes));
    if (finding_number(finding, "neededBytes", 0) > finding_number(finding, "askedBytes", 0))
        add_setting(trial, &settings, "NEEDED", finding_number(finding, "neededBytes", 0));
    if (finding_number(finding, "earlierVisit", 0)) {
        add_setting(trial, &settings, "EARLIER_VISIT", finding_number(finding, "earlierVisit", 0));
        add_setting(trial, &settings, "LATER_VISIT", finding_number(finding, "laterVisit", 0));
        add_setting(trial, &settings, "OFFSET", finding_number(finding, "offsetBytes", -1));
        // Loading a kernel at its first launch would wait for the delay.
        LIST_PUSH(arena, settings, "CUDA_MODULE_LOADING=EAGER");
    }
    LIST_PUSH(arena, settings, NULL);
    Process run =
        bench_run(trial->bench, trial->subject, trial->folder, (Strings){0}, (Process){.environment = settings.items});
    if (run.end == PROCESS_NOT_STARTED)
        return (Sight){SIGHT_FAILED, tool_failure(arena, "the program", &run), NULL};
    Error error;
    const char *report = file_read(arena, path, NULL, &error);
    trial->report = report ? report : "";
    const char *ending = ending_of(arena, &run);
    if (ending && trial->subject->is_extension)
        ending = arena_format(arena, "%s%s", ending, exception_of(arena, run.errors));
    return sight_of_report(arena, trial->report, ending);
}

// What the place did in one run, as far as that does not differ by chance.
typedef struct {
    Sight sight;
    bool reached, complete;
    int64_t lowest, highest, checksum;
    const char *given; // a line for each call at the place
} Conduct;

static Conduct run_with_poison(Trial *trial, int poison, Strings settings)
{
    Arena *arena = trial->arena;
    Conduct seen = {.sight = run_probed(trial, poison, settings), .given = ""};
    const char *report = trial->report;
    seen.reached = report_number(arena, report, "reached");
    seen.complete = report_number(arena, report, "complete");
    seen.lowest = report_number(arena, report, "lowest");
    seen.highest = report_number(arena, report, "highest");
    seen.checksum = report_number(arena, report, "checksum");
    for (const char *at = report; (at = strstr(at, "\ngiven ")); at++)
        seen.given = arena_format(arena, "%s%.*s", seen.given, (int)strcspn(at + 1, "\n") + 1, at);
    return seen;
}

// How the place's conduct differed, or NULL. A run that died tells only of the calls that it lived to make.
static const char *difference(const Conduct *zeroed, const Conduct *other)
{
    const size_t zeroed_bytes = strlen(zeroed->given), other_bytes = strlen(other->given);
    if (strncmp(zeroed->given, other->given, zeroed_bytes < other_bytes ? zeroed_bytes : other_bytes) != 0)
        return "gave the call other sizes or places";
    if (!zeroed->complete || !other->complete || other->sight.trouble)
        return NULL;
    if (zeroed->reached && !other->reached)
        return "did not come to the place";
    return zeroed->checksum != other->checksum && zeroed->reached ? "accessed other elements" : NULL;
}

// An index that is computed from the variable does not show the poison itself, but it leaves the range that it kept to
// with the variable zeroed. The margin allows for programs that differ a little from run to run.
static Sight run_against_range(Trial *trial, const Conduct *zeroed)
{
    Strings range = {0};
    add_setting(trial, &range, "LOWEST", zeroed->lowest - (zeroed->highest - zeroed->lowest));
    add_setting(trial, &range, "HIGHEST", zeroed->highest + (zeroed->highest - zeroed->lowest));
    Sight sight = run_probed(trial, POISON, range);
    sight.text = arena_format(trial->arena,
                              "with the variable poisoned, %s; with it zeroed, every access lay at byte offsets "
                              "%" PRId64 " to %" PRId64,
                              sight.text, zeroed->lowest, zeroed->highest);
    return sight;
}

static Sight run_poisoned_index(Trial *trial)
{
    const Conduct poisoned = run_with_poison(trial, POISON, (Strings){0});
    if (poisoned.sight.kind == SIGHT_FAULT || poisoned.sight.kind == SIGHT_FAILED)
        return poisoned.sight;
    // A loop that starts from the first poison may not run at all. The second is negative.
    const Sight negative = poisoned.reached ? (Sight){0} : run_probed(trial, OTHER_POISON, (Strings){0});
    if (negative.kind == SIGHT_FAULT)
        return negative;
    const Conduct zeroed = run_with_poison(trial, 0, (Strings){0});
    const char *change = difference(&zeroed, &poisoned);
    if (!change && poisoned.sight.kind == SIGHT_NOTHING)
        return zeroed.sight;
    const bool has_range = zeroed.sight.kind == SIGHT_NOTHING && zeroed.lowest <= zeroed.highest &&
                           zeroed.lowest > INT64_MIN / 4 && zeroed.highest < INT64_MAX / 4;
    const Sight moved = has_range && poisoned.reached ? run_against_range(trial, &zeroed) : (Sight){0};
    if (moved.kind == SIGHT_FAULT || !change)
        return moved.kind == SIGHT_FAULT ? moved : poisoned.sight;
    const Conduct again = run_with_poison(trial, 0, (Strings){0});
    if (again.complete != zeroed.complete || again.checksum != zeroed.checksum ||
        strcmp(again.given, zeroed.given) != 0)
        return (Sight){SIGHT_BLIND, "the place acts differently from run to run, with or without poison",
                       poisoned.sight.trouble};
    return (Sight){SIGHT_FAULT,
                   arena_format(trial->arena,
                                "two runs with the variable zeroed agreed at the place, and a run with it poisoned %s",
                                change),
                   NULL};
}

static Sight read_probe(Trial *trial, Reading reading)
{
    if (reading == READ_POISON_INDEX)
        return run_poisoned_index(trial);
    Sight sight = run_probed(trial, POISON, (Strings){0});
    // Data may look like one poison, but not like both.
    if (reading == READ_POISON_READ && sight.kind == SIGHT_FAULT)
        return run_probed(trial, OTHER_POISON, (Strings){0});
    if (sight.kind != SIGHT_NOTHING)
        return sight;
    if (reading == READ_VISIT)
        sight.text = "the place ran";
    if (reading == READ_HEAP_DEMAND)
        sight_judge_heap_demand(trial->arena, trial->report, &sight);
    if (reading == READ_HEAP_LEFT)
        sight_judge_heap_left(trial->arena, trial->report, &sight);
    return sight;
}

// The faults of other findings may end a kernel or the program before the place runs. Such a run can confirm, and never
// refute.
static Sight observe_past_others(Trial trial, const Method *method, Sight first)
{
    Probe probe = {.patch.sources = trial.bench->sources, .subject = trial.subject};
    trial.folder = arena_format(trial.arena, "%s-diverted", trial.folder);
    if (method->place(&probe) || !probe_divert_others(&probe) ||
        build_subject(trial.bench, trial.subject, &probe.patch, trial.folder))
        return first;
    Sight sight = read_probe(&trial, method->reading);
    sight.text = arena_format(trial.arena, "%s, once other findings' faults were kept from ending the run", sight.text);
    return sight.kind == SIGHT_FAULT ? sight : first;
}

static Sight observe_by_probe(Trial trial, const Method *method)
{
    Probe sharp = {.patch.sources = trial.bench->sources, .subject = trial.subject}, plain = sharp;
    plain.plain = true;
    const char *problem = method->place(&sharp);
    if (problem)
        return (Sight){SIGHT_FAILED, problem, NULL};
    method->place(&plain);
    trial.poisons_heap = sharp.poisons_heap;
    problem = build_subject(trial.bench, trial.subject, &sharp.patch, trial.folder);
    if (problem && plain.patch.changes.count != sharp.patch.changes.count)
        problem = build_subject(trial.bench, trial.subject, &plain.patch, trial.folder);
    if (problem)
        return (Sight){SIGHT_FAILED, problem, NULL};
    if (trial.bench->build_only)
        return (Sight){SIGHT_BLIND, "built, not run", NULL};
    Sight sight = read_probe(&trial, method->reading);
    if (sight.kind == SIGHT_BLIND && sight.trouble && report_field(trial.arena, trial.report, "complete"))
        return observe_past_others(trial, method, sight);
    sight_judge_shape(trial.arena, trial.report, trial.subject, &sight);
    return sight;
}

static bool is_atomic(const Trial *trial, const char *role)
{
    const char *text = sources_text(trial->bench->sources, finding_anchor(&trial->subject->finding, role));
    return text && strstr(text, "atomic");
}

typedef struct {
    const Trial *trial;
    const char *log, *stop_file;
    bool is_late;
} Watch;

static void stop_when_done(void *context, double seconds)
{
    Watch *watch = context;
    if (file_exists(watch->stop_file))
        return;
    Arena scratch = {0};
    Error error;
    const char *log = file_read(&scratch, watch->log, NULL, &error);
    watch->is_late = seconds > watch->trial->bench->limit_seconds;
    if (watch->is_late || (log && sanitizer_log_names(&scratch, log, &watch->trial->subject->finding)))
        file_write(watch->stop_file, "", 0, &error);
    arena_release(&scratch);
}

static Sight observe_by_sanitizer(Trial trial, const char *tool)
{
    Arena *arena = trial.arena;
    const Bench *bench = trial.bench;
    const char *problem = build_subject(bench, trial.subject, NULL, trial.folder);
    if (problem)
        return (Sight){SIGHT_FAILED, problem, NULL};
    const char *path = path_join(arena, trial.folder, ".records.xml");
    Watch watch = {&trial, arena_format(arena, "%s.log", path), path_join(arena, trial.folder, ".stop"), false};
    const char *const environment[] = {arena_format(arena, "CUVET_STOP_FILE=%s", watch.stop_file), NULL};
    const Strings prefix =
        sanitizer_command(arena, bench->sanitizer_help, tool, path, *finding_text(&trial.subject->finding, "function"));
    Process run = bench_run(
        bench, trial.subject, trial.folder, prefix,
        (Process){
            .environment = environment, .on_tick = stop_when_done, .context = &watch, .limit_seconds = STOP_SECONDS});
    Error error;
    size_t size_bytes = 0;
    SanitizerRecords records = {0};
    const char *xml = file_read(arena, path, &size_bytes, &error);
    const bool whole = xml && sanitizer_parse(arena, xml, size_bytes, &records, &error);
    const SanitizerQuestion question = {tool, &trial.subject->finding, bench->sources, bench->root,
                                        build_plain_root(bench, trial.subject, trial.folder)};
    const char *evidence = sanitizer_evidence(arena, &records, &question);
    if (evidence)
        return (Sight){SIGHT_FAULT, evidence, NULL};
    if (records.count) {
        const char *other = arena_format(arena, "another fault: %s", sanitizer_describe(arena, &records.items[0]));
        return (Sight){SIGHT_BLIND, other, other};
    }
    if (watch.is_late)
        return (Sight){SIGHT_FAILED,
                       arena_format(arena, "no record until it was stopped after %g s", bench->limit_seconds), NULL};
    if (!whole || run.end != PROCESS_EXITED)
        return (Sight){SIGHT_FAILED, tool_failure(arena, "compute-sanitizer", &run), NULL};
    const char *ending = ending_of(arena, &run);
    const char *trouble = ending ? arena_format(arena, "the program %s", ending) : NULL;
    if (!strcmp(tool, "racecheck") && (is_atomic(&trial, "access") || is_atomic(&trial, "other-access")))
        return (Sight){SIGHT_BLIND, "no record, but it can miss a race with an atomic", trouble};
    return (Sight){SIGHT_NOTHING, "no record", trouble};
}

Sights observe(const Bench *bench, const Subject *subject, const char *folder, bool is_control)
{
    Arena *arena = bench->sources->arena;
    const Method *method = method_for(&subject->finding);
    Sights sights = {.tool = method->tool ? method->tool : "memcheck",
                     .probe_only_visits = method->reading == READ_VISIT};
    Trial probed = {bench, subject, arena, path_join(arena, folder, "probed"), 0, "", false}, plain = probed;
    plain.folder = path_join(arena, folder, "plain");
    // memcheck would take a null that a reproducer passes for the finding's fault.
    const bool is_race = method->tool && !strcmp(method->tool, "racecheck");
    const bool may_sanitize = bench->use_sanitizer && !bench->build_only &&
                              (is_race || !subject->reproducer || !subject->caveat || sights.probe_only_visits);
    if (may_sanitize && sights.probe_only_visits)
        sights.sanitizer = observe_by_sanitizer(plain, sights.tool);
    if (bench->use_probe && sights.sanitizer.kind != SIGHT_FAULT)
        sights.probe = observe_by_probe(probed, method);
    // The race probe watches one block and two places, and racecheck all.
    const bool undecided = sights.probe.kind < (is_race ? SIGHT_FAULT : SIGHT_NOTHING),
               unwatched = sights.probe.kind < SIGHT_BLIND;
    const bool wanted = is_control ? method->tool || unwatched : method->tool && undecided;
    if (may_sanitize && wanted && sights.sanitizer.kind == SIGHT_UNUSED)
        sights.sanitizer = observe_by_sanitizer(plain, sights.tool);
    return sights;
}
