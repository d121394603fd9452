#include "report/services.h"

#include "report/fingerprint.h"
#include "report/json.h"

typedef struct {
    Arena arena;
    const Log *log;
    json_t *items;
    json_t *copies; // how often each fingerprint has come up
} Report;

// GitLab folds equal fingerprints into one item, so each copy of a fault is numbered.
static const char *unique_print(Report *report, const char *path, const char *identity)
{
    const char *print = fingerprint_text(&report->arena, arena_format(&report->arena, "%s|%s", path, identity));
    json_int_t copy = json_integer_value(json_object_get(report->copies, print)) + 1;
    json_object_set_new(report->copies, print, json_integer(copy));
    return arena_format(&report->arena, "%s-%" JSON_INTEGER_FORMAT, print, copy);
}

static json_t *make_item(Report *report, const char *check, Level level, Note note, const char *identity)
{
    static const char *const severities[] = {NULL, "info", "major", "critical"};
    const char *path = note.at.file ? log_relative_path(report->log, note.at.file) : ".";
    return json_pack("{so ss ss ss s{so s{sI}}}", "description", json_text(&report->arena, note.text), "check_name",
                     check, "fingerprint", unique_print(report, path, identity), "severity", severities[level],
                     "location", "path", json_text(&report->arena, path), "lines", "begin",
                     (json_int_t)(note.at.line ? note.at.line : 1));
}

static void add_notes(Report *report, const char *check, Level level, const Note *notes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        json_array_append_new(report->items, make_item(report, check, level, notes[i], notes[i].text));
}

void gitlab_print(FILE *stream, const Log *log)
{
    Report report = {.log = log, .items = json_array(), .copies = json_object()};
    for (size_t i = 0; i < log->results.findings.count; i++) {
        const Finding *finding = &log->results.findings.items[i];
        // Hidden findings take their numbers too, so that a baseline changes no fingerprint.
        json_t *item =
            make_item(&report, finding->rule, finding_level(finding),
                      (Note){finding->at, finding_headline(&report.arena, finding)}, finding->review.fault_print);
        if (finding_is_shown(finding))
            json_array_append(report.items, item);
        json_decref(item);
    }
    add_notes(&report, "cuvet-suppression", LEVEL_NOTE, log->comments.items, log->comments.count);
    add_notes(&report, "cuvet-failure", LEVEL_ERROR, log->failures.items, log->failures.count);
    fputs(json_finish(&report.arena, report.items, JSON_INDENT(2)), stream);
    json_decref(report.copies);
    arena_release(&report.arena);
}
