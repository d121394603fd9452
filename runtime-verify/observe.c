#include "runtime-verify/observe.h"

#include "runtime-verify/probe.h"
#include "runtime-verify/sanitizer.h"
#include "support/file.h"

#include <inttypes.h>
#include <string.h>

enum { POISON = 0x5a, OTHER_POISON = 0xa7, MIN_GUARD_BYTES = 1 << 20, MAX_GUARD_BYTES = 64 << 20 };

typedef struct {
    const Bench *bench;
    const Subject *subject;
    Arena *arena;
    const char *folder;
    int runs;
    const char *report; // of the last run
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

static Sight run_probed(Trial *trial, int poison, Strings settings)
{
    Arena *arena = trial->arena;
    const Finding *finding = &trial->subject->finding;
    const char *path = arena_format(arena, "%s/.report-%d", trial->folder, trial->runs++);
    LIST_PUSH(arena, settings, arena_format(arena, "CUVET_PROBE_REPORT=%s", path));
    LIST_PUSH(arena, settings, arena_format(arena, "CUVET_PROBE_RULE=%s", finding->rule));
    add_setting(trial, &settings, "POISON", poison);
    add_setting(trial, &settings, "GUARD", guard_bytes(finding));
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
    Process run = bench_run(trial->bench, trial->subject, trial->folder, (Strings){0}, settings.items);
    if (run.end == PROCESS_NOT_STARTED)
        return (Sight){SIGHT_FAILED, tool_failure(arena, "the program", &run), NULL};
    Error error;
    const char *report = file_read(arena, path, NULL, &error);
    trial->report = report ? report : "";
    return sight_of_report(arena, trial->report, ending_of(arena, &run));
}

// An index that is computed from the variable does not show the poison itself, but it leaves the range that it kept to
// with the variable zeroed. The margin allows for programs that differ a little from run to run.
static Sight run_poisoned_index(Trial *trial)
{
    Arena *arena = trial->arena;
    Sight zeroed = run_probed(trial, 0, (Strings){0});
    int64_t lowest = report_number(arena, trial->report, "lowest"),
            highest = report_number(arena, trial->report, "highest");
    int64_t checksum = report_number(arena, trial->report, "checksum");
    bool have_range = zeroed.kind == SIGHT_NOTHING && lowest > INT64_MIN / 4 && highest < INT64_MAX / 4;
    Strings range = {0};
    if (have_range) {
        add_setting(trial, &range, "LOWEST", lowest - (highest - lowest));
        add_setting(trial, &range, "HIGHEST", highest + (highest - lowest));
    }
    Sight poisoned = run_probed(trial, POISON, range);
    if (poisoned.kind == SIGHT_FAULT && have_range)
        poisoned.text = arena_format(arena,
                                     "with the variable poisoned, %s; with it zeroed, every access lay at byte "
                                     "offsets %" PRId64 " to %" PRId64,
                                     poisoned.text, lowest, highest);
    if (poisoned.kind != SIGHT_NOTHING || zeroed.kind != SIGHT_NOTHING)
        return poisoned.kind == SIGHT_NOTHING ? zeroed : poisoned;
    if (report_number(arena, trial->report, "checksum") == checksum)
        return poisoned;
    if (run_probed(trial, 0, (Strings){0}).kind == SIGHT_NOTHING &&
        report_number(arena, trial->report, "checksum") == checksum)
        return (Sight){SIGHT_FAULT,
                       "two runs with the variable zeroed accessed the same elements, and a run with it "
                       "poisoned accessed others",
                       NULL};
    return (Sight){SIGHT_BLIND, "the elements accessed differ from run to run, with or without poison",
                   poisoned.trouble};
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

static Sight observe_by_probe(Trial trial, const Method *method)
{
    Probe sharp = {{.sources = trial.bench->sources}, trial.subject, false}, plain = sharp;
    plain.plain = true;
    const char *problem = method->place(&sharp);
    if (problem)
        return (Sight){SIGHT_FAILED, problem, NULL};
    method->place(&plain);
    problem = bench_build(trial.bench, trial.subject, &sharp.patch, trial.folder);
    if (problem && plain.patch.changes.count != sharp.patch.changes.count)
        problem = bench_build(trial.bench, trial.subject, &plain.patch, trial.folder);
    if (problem)
        return (Sight){SIGHT_FAILED, problem, NULL};
    return trial.bench->build_only ? (Sight){SIGHT_BLIND, "built, not run", NULL} : read_probe(&trial, method->reading);
}

static bool is_atomic(const Trial *trial, const char *role)
{
    const char *text = sources_text(trial->bench->sources, finding_anchor(&trial->subject->finding, role));
    return text && strstr(text, "atomic");
}

static Sight observe_by_sanitizer(Trial trial, const char *tool)
{
    Arena *arena = trial.arena;
    const char *problem = bench_build(trial.bench, trial.subject, NULL, trial.folder);
    if (problem)
        return (Sight){SIGHT_FAILED, problem, NULL};
    const char *path = path_join(arena, trial.folder, ".records.xml");
    const char *words[] = {"compute-sanitizer",
                           "--tool",
                           tool,
                           "--xml",
                           "--save",
                           path,
                           "--strip-paths",
                           "no",
                           "--print-limit",
                           "100",
                           "--show-backtrace",
                           *finding_text(&trial.subject->finding, "function") ? "yes" : "device",
                           "--report-api-errors",
                           "no",
                           "--padding",
                           "4096"};
    Strings prefix = {words, COUNT(words) - (strcmp(tool, "memcheck") ? 4 : 0), 0};
    Process run = bench_run(trial.bench, trial.subject, trial.folder, prefix, NULL);
    Error error;
    size_t size_bytes = 0;
    SanitizerRecords records = {0};
    const char *xml = file_read(arena, path, &size_bytes, &error);
    bool whole = xml && sanitizer_parse(arena, xml, size_bytes, &records, &error);
    const char *evidence =
        sanitizer_evidence(arena, &records, tool, &trial.subject->finding, trial.bench->root, trial.folder);
    if (evidence)
        return (Sight){SIGHT_FAULT, evidence, NULL};
    if (records.count) {
        const char *other = arena_format(arena, "another fault: %s", sanitizer_describe(arena, &records.items[0]));
        return (Sight){SIGHT_BLIND, other, other};
    }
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
    Trial probed = {bench, subject, arena, path_join(arena, folder, "probed"), 0, ""}, plain = probed;
    plain.folder = path_join(arena, folder, "plain");
    // memcheck would take a null that a reproducer passes for the finding's fault.
    bool may_sanitize = bench->use_sanitizer && !bench->build_only && !(subject->caveat && !sights.probe_only_visits);
    if (may_sanitize && sights.probe_only_visits)
        sights.sanitizer = observe_by_sanitizer(plain, sights.tool);
    if (bench->use_probe && sights.sanitizer.kind != SIGHT_FAULT)
        sights.probe = observe_by_probe(probed, method);
    bool undecided = sights.probe.kind < SIGHT_NOTHING, unwatched = sights.probe.kind < SIGHT_BLIND;
    bool wanted = is_control ? method->tool || unwatched : method->tool && undecided;
    if (may_sanitize && wanted && sights.sanitizer.kind == SIGHT_UNUSED)
        sights.sanitizer = observe_by_sanitizer(plain, sights.tool);
    return sights;
}
