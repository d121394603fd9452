// GitHub refuses a whole upload for one limit that is passed, or for a run that says it failed.
#include "report/fingerprint.h"
#include "report/json.h"
#include "report/sarif.h"
#include "report/services.h"
#include "support/file.h"

#include <stdlib.h>
#include <string.h>

// GitHub keeps no more results, steps and places than these. Its limit in bytes is on the compressed file, so a file
// that is within it as plain text always fits. FRAME_BYTES is for the rules and all else around the results.
enum { MAX_RESULTS = 5000, MAX_STEPS = 1000, MAX_RELATED = 100, MAX_BYTES = 10000000, FRAME_BYTES = 200000 };

static const Rule failure_rule = {
    .id = "not-analysed",
    .summary = "cuvet could not analyse a file.",
    .help = "The faults of this file are not known, so its other alerts are closed until it is analysed again. Run "
            "'cuvet check --verbose' on it to see all that the compiler says.",
};

typedef struct {
    size_t results, stories, shortened;
} Losses;

static Finding failure_finding(Note failure)
{
    const Range top = {.file = failure.at.file, .line = 1, .column = 1};
    return (Finding){.rule = failure_rule.id,
                     .grade = GRADE_CERTAIN,
                     .at = failure.at.line ? failure.at : top,
                     .message = failure.text};
}

// Failures first, then by level, and new findings before old ones.
static int importance(const Finding *finding)
{
    return finding->rule == failure_rule.id
               ? 2 * (LEVEL_ERROR + 1)
               : 2 * (int)finding_level(finding) + (finding->review.baseline != BASELINE_UNCHANGED);
}

static int importance_order(const void *left_item, const void *right_item)
{
    const Finding *left = left_item, *right = right_item;
    int order = importance(right) - importance(left);
    order = order ? order : range_order(left->at, right->at);
    order = order ? order : strcmp(left->rule, right->rule);
    return order ? order : strcmp(left->message, right->message);
}

// GitHub would open an alert for a suppressed finding.
static void choose_findings(Log *upload, const Log *log, Sources *sources, Losses *losses)
{
    Findings *chosen = &upload->results;
    for (size_t i = 0; i < log->failures.count; i++)
        if (log->failures.items[i].at.file)
            LIST_PUSH(&chosen->arena, chosen->findings, failure_finding(log->failures.items[i]));
    fingerprint_findings(upload, sources);
    for (size_t i = 0; i < log->results.findings.count; i++)
        if (!log->results.findings.items[i].review.suppression)
            LIST_PUSH(&chosen->arena, chosen->findings, log->results.findings.items[i]);
    if (chosen->findings.count)
        qsort(chosen->findings.items, chosen->findings.count, sizeof(Finding), importance_order);
    losses->results = chosen->findings.count > MAX_RESULTS ? chosen->findings.count - MAX_RESULTS : 0;
    chosen->findings.count -= losses->results;
    for (size_t i = 0; i < chosen->findings.count; i++) {
        Finding *finding = &chosen->findings.items[i];
        losses->shortened += finding->flow.count > MAX_STEPS || finding->related.count > MAX_RELATED;
        if (finding->flow.count > MAX_STEPS) {
            finding->flow.items += finding->flow.count - MAX_STEPS;
            finding->flow.count = MAX_STEPS;
        }
        if (finding->related.count > MAX_RELATED)
            finding->related.count = MAX_RELATED;
    }
}

// With the comma and any key before it.
static size_t bytes_of(const json_t *value)
{
    return json_dumpb(value, NULL, 0, JSON_COMPACT) + sizeof ",\"codeFlows\":";
}

// An alert is worth more than the steps of another, so the steps get only the room that the alerts leave.
static void fit_results(json_t *results, Losses *losses)
{
    json_t *stories = json_array(), *result;
    size_t room = MAX_BYTES - FRAME_BYTES, index;
    json_array_foreach(results, index, result) {
        json_t *story = json_object_get(result, "codeFlows");
        json_array_append(stories, story ? story : json_null());
        static const char *const dropped[] = {"codeFlows", "properties", "fixes", "baselineState"};
        for (size_t i = 0; i < COUNT(dropped); i++)
            json_object_del(result, dropped[i]);
        const size_t bytes = bytes_of(result);
        if (bytes > room)
            break;
        room -= bytes;
    }
    for (; json_array_size(results) > index; losses->results++)
        json_array_remove(results, json_array_size(results) - 1);
    json_array_foreach(results, index, result) {
        json_t *story = json_array_get(stories, index);
        const size_t bytes = json_is_null(story) ? 0 : bytes_of(story);
        losses->stories += bytes > room;
        if (bytes && bytes <= room) {
            json_object_set(result, "codeFlows", story);
            room -= bytes;
        }
    }
    json_decref(stories);
}

static const char *describe_losses(Arena *arena, Losses losses)
{
    const struct {
        size_t count;
        const char *before, *after;
    } parts[] = {
        {losses.results, "", " of the least severe findings"},
        {losses.stories, "the steps of ", " of its findings"},
        {losses.shortened, "some steps or consequences of ", " of its findings"},
    };
    const char *list = NULL;
    for (size_t i = 0; i < COUNT(parts); i++)
        if (parts[i].count)
            list = arena_format(arena, "%s%s%s%zu%s", list ? list : "", list ? ", and " : "", parts[i].before,
                                parts[i].count, parts[i].after);
    return list ? arena_format(arena,
                               "to stay within GitHub's limits, the log for code scanning leaves out %s; --sarif and "
                               "--html have everything",
                               list)
                : NULL;
}

// A successful upload closes every alert that it lacks. So a run that lacks a shard, or that analysed nothing, stays
// a failed one.
static void keep_failures_of_run(Log *upload, const Log *log)
{
    for (size_t i = 0; i < log->failures.count; i++)
        if (!log->failures.items[i].at.file || (!log->files.count && i == 0))
            LIST_PUSH(&upload->results.arena, upload->failures, log->failures.items[i]);
}

static void add_notification(json_t *invocation, const char *text)
{
    const char *const key = "toolExecutionNotifications";
    if (!json_object_get(invocation, key))
        json_object_set_new(invocation, key, json_array());
    json_array_append_new(
        json_object_get(invocation, key),
        json_pack("{s{ss} ss s{ss}}", "descriptor", "id", "over-limit", "level", "warning", "message", "text", text));
}

bool code_scanning_write(const char *path, const Log *log, Sources *sources, const char **left_out, Error *error)
{
    Log upload = {.root = log->root};
    Arena *arena = &upload.results.arena;
    log_append(&upload, &(Log){.rules = log->rules});
    LIST_PUSH(arena, upload.rules, failure_rule);
    keep_failures_of_run(&upload, log);
    Losses losses = {0};
    choose_findings(&upload, log, sources, &losses);
    const char *text = sarif_format(arena, &upload, sources);
    json_t *document = json_parse(text, strlen(text), error);
    bool written = false;
    if (document) {
        json_t *run = json_array_get(json_object_get(document, "runs"), 0);
        json_object_del(run, "properties");
        fit_results(json_object_get(run, "results"), &losses);
        *left_out = describe_losses(sources->arena, losses);
        if (*left_out)
            add_notification(json_array_get(json_object_get(run, "invocations"), 0), *left_out);
        text = json_finish(arena, document, JSON_COMPACT);
        written = file_write(path, text, strlen(text), error);
    }
    arena_release(arena);
    return written;
}
