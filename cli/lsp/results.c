#include "cli/lsp/results.h"

#include "report/json.h"
#include "report/uri.h"

#include <string.h>

enum { SEVERITY_ERROR = 1, SEVERITY_WARNING, SEVERITY_INFORMATION };

typedef struct {
    Arena *arena;
    Analysis *analysis;
    const json_t *documents;
    const char *uri;
    const char *file; // that holds the document's text
    json_t *diagnostics, *actions, *hovers;
} View;

static json_t *position_json(View *view, const char *file, uint32_t line, uint32_t column)
{
    const uint32_t character = sources_utf16_column(&view->analysis->sources, file, line, column);
    return json_pack("{si si}", "line", line ? (int)line - 1 : 0, "character", character ? (int)character - 1 : 0);
}

static json_t *range_json(View *view, Range at)
{
    return json_pack("{so so}", "start", position_json(view, at.file, at.line, at.column), "end",
                     position_json(view, at.file, at.end_line, at.end_column));
}

// The user's file, for a copy of it.
static const char *original(const View *view, const char *file)
{
    const Moves moves = view->analysis->moves;
    for (size_t i = 0; i < moves.count; i++)
        if (!strcmp(moves.items[i].to, file))
            return moves.items[i].from;
    return file;
}

// As the editor spells it, when it has the file open.
static const char *uri_of(const View *view, const char *file)
{
    const char *path = original(view, file), *uri;
    json_t *document;
    json_object_foreach((json_t *)view->documents, uri, document)
        if (!strcmp(json_string_value(json_object_get(document, "path")), path))
            return uri;
    return uri_from_path(view->arena, path);
}

static bool is_here(const View *view, Range at)
{
    return at.file && !strcmp(at.file, view->file);
}

static void add_related(View *view, json_t *related, const Note *notes, size_t count)
{
    for (const Note *note = notes; note < notes + count; note++)
        if (note->at.file)
            json_array_append_new(related,
                                  json_pack("{s{ss so} so}", "location", "uri", uri_of(view, note->at.file), "range",
                                            range_json(view, note->at), "message", json_text(view->arena, note->text)));
}

static void add_action(View *view, json_t *diagnostic, const char *title, const Edit *edits, size_t count, bool is_fix)
{
    json_t *changes = json_object();
    for (const Edit *edit = edits; edit < edits + count; edit++) {
        const char *uri = uri_of(view, edit->at.file);
        const SourceFile *file = sources_file(&view->analysis->sources, edit->at.file);
        const char *text = file ? source_spell_endings(view->arena, file, edit->at.line, edit->text) : edit->text;
        if (!json_object_get(changes, uri))
            json_object_set_new(changes, uri, json_array());
        json_array_append_new(json_object_get(changes, uri), json_pack("{so so}", "range", range_json(view, edit->at),
                                                                       "newText", json_text(view->arena, text)));
    }
    json_array_append_new(view->actions,
                          json_pack("{sO so ss sb s[O] s{so}}", "range", json_object_get(diagnostic, "range"), "title",
                                    json_text(view->arena, title), "kind", "quickfix", "isPreferred", is_fix,
                                    "diagnostics", diagnostic, "edit", "changes", changes));
}

// A comment between continued lines would end their macro.
static void offer_suppression(View *view, json_t *diagnostic, const Finding *finding)
{
    Sources *sources = &view->analysis->sources;
    const Range at = finding->at;
    const char *line = sources_line(sources, at.file, at.line);
    const char *before = at.line > 1 ? sources_line(sources, at.file, at.line - 1) : NULL;
    if (!line || (before && *before && before[strlen(before) - 1] == '\\'))
        return;
    const char *comment = arena_format(view->arena, "%.*s// cuvet-ignore(%s): TODO: say why this is safe\n",
                                       (int)strspn(line, " \t"), line, finding->rule);
    const Edit edit = {{.file = at.file, .line = at.line, .column = 1, .end_line = at.line, .end_column = 1}, comment};
    add_action(view, diagnostic, arena_format(view->arena, "Suppress this %s finding", finding->rule), &edit, 1, false);
}

// A fault in another file is shown at the last step that this one takes towards it.
static void add_finding(View *view, const Finding *finding)
{
    Range at = finding->at;
    for (size_t i = finding->flow.count; i-- && !is_here(view, at);)
        at = finding->flow.items[i].at;
    if (!is_here(view, at))
        return;
    const char *message = finding->message;
    if (!is_here(view, finding->at))
        message = arena_format(view->arena, "in %s:%u: %s",
                               log_relative_path(&view->analysis->log, original(view, finding->at.file)),
                               finding->at.line, message);
    if (finding->advice)
        message = arena_format(view->arena, "%s\nfix: %s", message, finding->advice);
    json_t *related = json_array();
    add_related(view, related, finding->flow.items, finding->flow.count);
    add_related(view, related, finding->related.items, finding->related.count);
    const Level level = finding_level(finding);
    json_t *diagnostic = json_pack("{so si ss ss so so}", "range", range_json(view, at), "severity",
                                   level == LEVEL_ERROR     ? SEVERITY_ERROR
                                   : level == LEVEL_WARNING ? SEVERITY_WARNING
                                                            : SEVERITY_INFORMATION,
                                   "source", "cuvet", "code", finding->rule, "message", json_text(view->arena, message),
                                   "relatedInformation", related);
    json_array_append_new(view->diagnostics, diagnostic);
    if (finding->fix.count)
        add_action(view, diagnostic,
                   arena_format(view->arena, "Fix: %s", finding->advice ? finding->advice : finding->rule),
                   finding->fix.items, finding->fix.count, true);
    offer_suppression(view, diagnostic, finding);
}

static void add_hover(View *view, const AccessResult *access)
{
    static const char *const words[][2] = {[ACCESS_PROVED] = {"proved", ""},
                                           [ACCESS_CONDITIONAL] = {"conditional", "safe if "},
                                           [ACCESS_UNDECIDED] = {"undecided", ""},
                                           [ACCESS_FAULTY] = {"faulty", ""}};
    const char *text = arena_format(view->arena, "cuvet: %s", words[access->verdict][0]), *reason = access->reason;
    const Findings *results = &view->analysis->log.results;
    for (size_t i = 0; i < results->findings.count && access->verdict == ACCESS_FAULTY; i++)
        if (range_equal(results->findings.items[i].at, access->at))
            reason = results->findings.items[i].message;
    if (reason)
        text = arena_format(view->arena, "%s: %s%s", text, words[access->verdict][1], reason);
    json_array_append_new(view->hovers, json_pack("{so s{ss so}}", "range", range_json(view, access->at), "contents",
                                                  "kind", "plaintext", "value", json_text(view->arena, text)));
}

json_t *results_of_failure(Arena *arena, const char *cause)
{
    json_t *diagnostics = json_array();
    if (*cause)
        json_array_append_new(diagnostics,
                              json_pack("{s{s{si si} s{si si}} si ss ss so}", "range", "start", "line", 0, "character",
                                        0, "end", "line", 0, "character", 0, "severity", SEVERITY_INFORMATION, "source",
                                        "cuvet", "code", "not-analysed", "message", json_text(arena, cause)));
    return json_pack("{so s[] s[]}", "diagnostics", diagnostics, "actions", "hovers");
}

json_t *results_of_log(Analysis *analysis, const json_t *documents, const char *uri)
{
    const Log *log = &analysis->log;
    const char *path = json_string_value(json_object_get(json_object_get(documents, uri), "path"));
    json_t *results = results_of_failure(analysis->arena, log->failures.count ? log->failures.items[0].text : "");
    View view = {analysis->arena,
                 analysis,
                 documents,
                 uri,
                 relocate_path(analysis->arena, analysis->moves, path),
                 json_object_get(results, "diagnostics"),
                 json_object_get(results, "actions"),
                 json_object_get(results, "hovers")};
    for (size_t i = 0; i < log->results.findings.count; i++)
        if (finding_is_shown(&log->results.findings.items[i]))
            add_finding(&view, &log->results.findings.items[i]);
    for (size_t i = 0; i < log->results.accesses.count; i++)
        if (is_here(&view, log->results.accesses.items[i].at))
            add_hover(&view, &log->results.accesses.items[i]);
    return results;
}
