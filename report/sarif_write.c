#include "report/sarif.h"

#include "report/json.h"
#include "report/sarif_names.h"
#include "report/totals.h"
#include "report/uri.h"
#include "report/utf8.h"
#include "support/file.h"

#include <string.h>

#define SCHEMA "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"

enum { MAX_LINKS = 12 };

typedef struct {
    Arena *arena;
    const Log *log;
    Sources *sources;
} Writer;

static json_t *text(const Writer *writer, const char *value)
{
    return json_text(writer->arena, value);
}

// NULL, which "o*" leaves out, in place of an empty array or object.
static json_t *unless_empty(json_t *container)
{
    if (json_array_size(container) || json_object_size(container))
        return container;
    json_decref(container);
    return NULL;
}

// A single brace would start a placeholder.
static json_t *message(const Writer *writer, const char *value)
{
    char *doubled = arena_alloc(writer->arena, 2 * strlen(value) + 1);
    for (char *end = doubled; *value; value++) {
        *end++ = *value;
        if (*value == '{' || *value == '}')
            *end++ = *value;
    }
    return json_pack("{so}", "text", text(writer, doubled));
}

static json_t *artifact(const Writer *writer, const char *file)
{
    if (!file)
        return NULL;
    const char *path = log_relative_path(writer->log, file);
    return json_pack("{ss ss*}", "uri", uri_from_path(writer->arena, path), "uriBaseId",
                     *path == '/' ? NULL : SARIF_ROOT_ID);
}

static json_int_t column(const Writer *writer, const char *file, uint32_t line, uint32_t byte_column)
{
    return writer->sources ? sources_utf16_column(writer->sources, file, line, byte_column) : byte_column;
}

static json_t *region(const Writer *writer, Range at)
{
    if (!at.line)
        return NULL;
    // One region that runs backwards would get the whole log refused.
    at.column += !at.column;
    if (at.end_line < at.line || (at.end_line == at.line && at.end_column < at.column))
        at.end_line = at.line, at.end_column = at.column;
    at.end_column += !at.end_column;
    json_int_t start = column(writer, at.file, at.line, at.column);
    json_int_t end = column(writer, at.file, at.end_line, at.end_column);
    json_t *bytes = start == at.column && end == at.end_column
                        ? NULL
                        : json_pack("[II]", (json_int_t)at.column, (json_int_t)at.end_column);
    json_t *properties = json_pack("{so* so*}", "byteColumns", bytes, "inMacro", at.in_macro ? json_true() : NULL);
    return json_pack("{sI sI sI sI so*}", "startLine", (json_int_t)at.line, "startColumn", start, "endLine",
                     (json_int_t)at.end_line, "endColumn", end, "properties", unless_empty(properties));
}

static json_t *physical(const Writer *writer, Range at)
{
    if (!at.file)
        return NULL;
    return json_pack("{so so*}", "artifactLocation", artifact(writer, at.file), "region", region(writer, at));
}

static json_t *note_location(const Writer *writer, const Note *note)
{
    return json_pack("{so* so}", "physicalLocation", physical(writer, note->at), "message",
                     message(writer, note->text));
}

static json_t *code_flows(const Writer *writer, const Finding *finding)
{
    if (!finding->flow.count)
        return NULL;
    json_t *steps = json_array();
    for (size_t i = 0; i < finding->flow.count; i++)
        json_array_append_new(steps, json_pack("{so}", "location", note_location(writer, &finding->flow.items[i])));
    return json_pack("[{s[{so}]}]", "threadFlows", "locations", steps);
}

static json_t *related_locations(const Writer *writer, const Finding *finding)
{
    json_t *related = json_array();
    for (size_t i = 0; i < finding->related.count; i++) {
        json_t *location = note_location(writer, &finding->related.items[i]);
        json_object_set_new(location, "id", json_integer((json_int_t)i + 1));
        json_array_append_new(related, location);
    }
    return unless_empty(related);
}

// GitHub shows a related location only when the message links to it.
static json_t *result_message(const Writer *writer, const Finding *finding)
{
    const char *words = finding_headline(writer->arena, finding);
    if (finding->advice)
        words = arena_format(writer->arena, "%s.\nFix: %s.", words, finding->advice);
    for (size_t i = 0; i < finding->related.count && i < MAX_LINKS; i++)
        words = arena_format(writer->arena, "%s%s[line %u](%zu)", words, i ? ", " : "\nSee also ",
                             finding->related.items[i].at.line, i + 1);
    return message(writer, words);
}

static const char *with_line_endings(const Writer *writer, const Edit *edit)
{
    const SourceFile *file = writer->sources ? sources_file(writer->sources, edit->at.file) : NULL;
    return file ? source_spell_endings(writer->arena, file, edit->at.line, edit->text) : edit->text;
}

static json_t *fixes(const Writer *writer, const Finding *finding)
{
    json_t *changes = json_array(), *replacements = NULL;
    for (size_t i = 0; i < finding->fix.count; i++) {
        const Edit *edit = &finding->fix.items[i];
        // JSON cannot carry such bytes, and a fix must not alter them.
        if (!edit->at.file || !edit->at.line || utf8_clean(writer->arena, edit->text) != edit->text) {
            json_array_clear(changes);
            break;
        }
        if (i == 0 || strcmp(edit->at.file, edit[-1].at.file) != 0) {
            replacements = json_array();
            json_array_append_new(changes, json_pack("{so so}", "artifactLocation", artifact(writer, edit->at.file),
                                                     "replacements", replacements));
        }
        json_array_append_new(replacements, json_pack("{so s{ss}}", "deletedRegion", region(writer, edit->at),
                                                      "insertedContent", "text", with_line_endings(writer, edit)));
    }
    if (!unless_empty(changes))
        return NULL;
    return json_pack("[{so* so}]", "description", finding->advice ? message(writer, finding->advice) : NULL,
                     "artifactChanges", changes);
}

static json_t *triple(const int64_t values[3])
{
    return json_pack("[III]", (json_int_t)values[0], (json_int_t)values[1], (json_int_t)values[2]);
}

static json_t *launch(const Writer *writer, const WitnessLaunch *shape)
{
    if (!shape->kernel)
        return NULL;
    json_t *arguments = json_array();
    for (size_t i = 0; i < shape->arguments.count; i++) {
        const KernelArgument *argument = &shape->arguments.items[i];
        json_array_append_new(
            arguments, json_pack("{so* so* ss sI sI}", "name", text(writer, argument->name), "type",
                                 text(writer, argument->type), "kind", sarif_argument_kinds[argument->kind], "value",
                                 (json_int_t)argument->value, "offsetBytes", (json_int_t)argument->offset_bytes));
    }
    return json_pack("{so so* so so sI so so so}", "kernel", text(writer, shape->kernel), "file",
                     artifact(writer, shape->file), "grid", triple(shape->grid), "block", triple(shape->block),
                     "sharedBytes", (json_int_t)shape->shared_bytes, "blockIndex", triple(shape->block_index),
                     "threadIndex", triple(shape->thread_index), "arguments", arguments);
}

static json_t *witness(const Writer *writer, const Finding *finding)
{
    json_t *facts = json_object(), *inputs = json_array();
    for (size_t i = 0; i < finding->facts.count; i++) {
        const Fact *fact = &finding->facts.items[i];
        json_object_set_new(facts, fact->name, fact->text ? text(writer, fact->text) : json_integer(fact->number));
    }
    for (size_t i = 0; i < finding->inputs.count; i++) {
        const Input *input = &finding->inputs.items[i];
        json_array_append_new(inputs, json_pack("{si so* sI}", "argument", input->argument, "name",
                                                text(writer, input->name), "value", (json_int_t)input->value));
    }
    return json_pack("{so so so*}", "facts", facts, "inputs", inputs, "launch", launch(writer, &finding->launch));
}

static json_t *anchors(const Writer *writer, const Finding *finding)
{
    json_t *list = json_array();
    for (size_t i = 0; i < finding->anchors.count; i++) {
        const Anchor *anchor = &finding->anchors.items[i];
        json_array_append_new(list, json_pack("{ss so*}", "role", anchor->role, "at", physical(writer, anchor->at)));
    }
    return unless_empty(list);
}

static json_t *picture(const Writer *writer, const Picture *drawn)
{
    if (drawn->kind == PICTURE_NONE)
        return NULL;
    json_t *spans = json_array();
    for (size_t i = 0; i < drawn->spans.count; i++) {
        const Span *span = &drawn->spans.items[i];
        json_array_append_new(spans, json_pack("{so* sI sI}", "label", text(writer, span->label), "from",
                                               (json_int_t)span->from, "to", (json_int_t)span->to));
    }
    return json_pack("{ss so* sI so}", "kind", sarif_picture_kinds[drawn->kind], "label", text(writer, drawn->label),
                     "sizeBytes", (json_int_t)drawn->size_bytes, "spans", spans);
}

static json_t *verification(const Writer *writer, const Verification *seen)
{
    if (seen->verdict == VERDICT_NONE)
        return NULL;
    return json_pack("{ss so* so* so* so* sb}", "verdict", verdict_names[seen->verdict], "evidence",
                     text(writer, seen->evidence), "device", text(writer, seen->device), "driver",
                     text(writer, seen->driver), "toolkit", text(writer, seen->toolkit), "reproducer",
                     seen->by_reproducer);
}

static json_t *result_properties(const Writer *writer, const Finding *finding)
{
    return json_pack("{ss so so* so* so* sb sb so so* so* so*}", "grade", sarif_grades[finding->grade], "message",
                     text(writer, finding->message), "advice", text(writer, finding->advice), "function",
                     text(writer, finding->function), "architecture", text(writer, finding->architecture),
                     "architectureBound", finding->architecture_bound, "fromMain", finding->from_main, "witness",
                     witness(writer, finding), "anchors", anchors(writer, finding), "picture",
                     picture(writer, &finding->picture), "verification",
                     verification(writer, &finding->review.verification));
}

static json_t *rule_index(const Log *log, const char *id)
{
    for (size_t i = 0; i < log->rules.count; i++)
        if (strcmp(log->rules.items[i].id, id) == 0)
            return json_integer((json_int_t)i);
    return NULL;
}

static json_t *result(const Writer *writer, const Finding *finding, bool lists_suppressions)
{
    const Review *review = &finding->review;
    json_t *prints = json_pack("{ss* ss* ss*}", SARIF_CONTEXT_PRINT, review->context_print, SARIF_FAULT_PRINT,
                               review->fault_print, SARIF_LINE_PRINT, review->line_print);
    json_t *suppressions = lists_suppressions ? json_array() : NULL;
    if (review->suppression)
        json_array_append_new(
            suppressions, json_pack("{ss so}", "kind", "inSource", "justification", text(writer, review->suppression)));
    return json_pack("{ss so* ss so s[{so*}] so* so* so* so* so* ss* so}", "ruleId", finding->rule, "ruleIndex",
                     rule_index(writer->log, finding->rule), "level", level_names[finding_level(finding)], "message",
                     result_message(writer, finding), "locations", "physicalLocation", physical(writer, finding->at),
                     "partialFingerprints", unless_empty(prints), "codeFlows", code_flows(writer, finding),
                     "relatedLocations", related_locations(writer, finding), "fixes", fixes(writer, finding),
                     "suppressions", suppressions, "baselineState", sarif_baseline_states[review->baseline],
                     "properties", result_properties(writer, finding));
}

static json_t *results(const Writer *writer)
{
    const Findings *all = &writer->log->results;
    // If one result of a run lists its suppressions, all must.
    bool lists_suppressions = false;
    for (size_t i = 0; i < all->findings.count; i++)
        lists_suppressions |= all->findings.items[i].review.suppression != NULL;
    json_t *list = json_array();
    for (size_t i = 0; i < all->findings.count; i++)
        json_array_append_new(list, result(writer, &all->findings.items[i], lists_suppressions));
    return list;
}

static json_t *rules(const Writer *writer)
{
    json_t *list = json_array();
    for (size_t i = 0; i < writer->log->rules.count; i++) {
        const Rule *rule = &writer->log->rules.items[i];
        json_t *tags = json_pack("[ss*]", "correctness",
                                 rule->cwe ? arena_format(writer->arena, "external/cwe/cwe-%d", rule->cwe) : NULL);
        json_array_append_new(list, json_pack("{ss so so so s{sb} s{so ss si}}", "id", rule->id, "shortDescription",
                                              message(writer, rule->summary), "fullDescription",
                                              message(writer, rule->summary), "help", message(writer, rule->help),
                                              "defaultConfiguration", "enabled", !rule->off_by_default, "properties",
                                              "tags", tags, "precision", "high", "cwe", rule->cwe));
    }
    return list;
}

static json_t *notifications(const Writer *writer, const char *id, Level level, const Note *notes, size_t count)
{
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++) {
        json_t *at = physical(writer, notes[i].at);
        json_array_append_new(list, json_pack("{s{ss} ss so so*}", "descriptor", "id", id, "level", level_names[level],
                                              "message", message(writer, notes[i].text), "locations",
                                              at ? json_pack("[{so}]", "physicalLocation", at) : NULL));
    }
    return list;
}

static json_t *invocation(const Writer *writer)
{
    const Log *log = writer->log;
    const struct {
        const char *id;
        Level level;
        const Note *notes;
        size_t count;
    } kinds[] = {
        {SARIF_FAILURE, LEVEL_ERROR, log->failures.items, log->failures.count},
        {SARIF_OMISSION, LEVEL_WARNING, log->omissions.items, log->omissions.count},
        {SARIF_NOTICE, LEVEL_NOTE, log->results.notices.items, log->results.notices.count},
        {SARIF_COMMENT, LEVEL_WARNING, log->comments.items, log->comments.count},
    };
    json_t *all = json_array();
    for (size_t i = 0; i < COUNT(kinds); i++) {
        json_t *some = notifications(writer, kinds[i].id, kinds[i].level, kinds[i].notes, kinds[i].count);
        json_array_extend(all, some);
        json_decref(some);
    }
    return json_pack("{sb so*}", "executionSuccessful", log->failures.count == 0, "toolExecutionNotifications",
                     unless_empty(all));
}

static const char *span(const Writer *writer, Range at)
{
    return arena_format(writer->arena, "%u:%u-%u:%u", at.line, at.column, at.end_line, at.end_column);
}

static json_t *place(const Writer *writer, Range at)
{
    return json_pack("{so* ss}", "file", artifact(writer, at.file), "at", span(writer, at));
}

// A project has tens of thousands of accesses, so each is one short string, and the rest is said by its position.
static json_t *access_list(const Writer *writer, const AccessResult *accesses, size_t count)
{
    json_t *places = json_array(), *losses = json_array();
    char *spaces = arena_alloc(writer->arena, count + 1);
    for (size_t i = 0; i < count; i++) {
        const AccessResult *access = &accesses[i];
        json_array_append_new(
            places, text(writer, arena_format(writer->arena, "%s %s%s%s", span(writer, access->at),
                                              sarif_access_verdicts[access->verdict], access->reason ? " " : "",
                                              access->reason ? access->reason : "")));
        spaces[i] = access->is_global ? 'g' : 's';
        if (access->lost_at.file) {
            json_t *loss = place(writer, access->lost_at);
            json_object_set_new(loss, "place", json_integer((json_int_t)i));
            json_array_append_new(losses, loss);
        }
    }
    return json_pack("{so* so ss* so*}", "file", artifact(writer, accesses->at.file), "places", places, "spaces",
                     writer->log->lacks_spaces ? NULL : spaces, "sizesLost", unless_empty(losses));
}

static json_t *access_lists(const Writer *writer)
{
    const AccessResult *accesses = writer->log->results.accesses.items;
    const size_t count = writer->log->results.accesses.count;
    json_t *files = json_array();
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && text_order(accesses[first].at.file, accesses[end].at.file) == 0)
            end++;
        json_array_append_new(files, access_list(writer, accesses + first, end - first));
    }
    return files;
}

static json_t *access_totals(AccessTotals totals)
{
    return json_pack("{sI sI sI sI}", "proved", (json_int_t)totals.proved, "conditional",
                     (json_int_t)totals.conditional, "faulty", (json_int_t)totals.faulty, "undecided",
                     (json_int_t)totals.undecided);
}

static json_t *coverage(const Writer *writer)
{
    const Findings *results = &writer->log->results;
    json_t *launches = json_array(), *assumptions = json_array();
    for (size_t i = 0; i < results->launches.count; i++) {
        json_t *launch = place(writer, results->launches.items[i].at);
        json_object_set_new(launch, "races", json_string(sarif_launch_verdicts[results->launches.items[i].verdict]));
        json_array_append_new(launches, launch);
    }
    for (size_t i = 0; i < results->assumptions.count; i++)
        json_array_append_new(assumptions, place(writer, results->assumptions.items[i]));
    const Totals totals = log_totals(writer->log);
    json_t *spaces = writer->log->lacks_spaces ? NULL
                                               : json_pack("{so so}", "global", access_totals(totals.global),
                                                           "sharedAndLocal", access_totals(totals.other));
    return json_pack("{so so* so so so}", "accesses", access_totals(totals.accesses), "accessesBySpace", spaces,
                     "accessLists", access_lists(writer), "launches", launches, "assumptions", assumptions);
}

static json_t *saved_units(const Writer *writer)
{
    json_t *list = json_array();
    for (size_t i = 0; i < writer->log->units.count; i++) {
        const SavedUnit *unit = &writer->log->units.items[i];
        json_array_append_new(list, json_pack("{so ss* so* ss* so* so}", "file", artifact(writer, unit->file),
                                              "architecture", unit->architecture, "target", text(writer, unit->target),
                                              "digest", unit->digest, "portable",
                                              unit->is_portable ? json_true() : NULL, "ir", text(writer, unit->ir)));
    }
    return unless_empty(list);
}

static json_t *run_properties(const Writer *writer)
{
    const Log *log = writer->log;
    json_t *files = json_array(), *architectures = json_array(), *programs = json_object();
    for (size_t i = 0; i < log->files.count; i++)
        json_array_append_new(files, artifact(writer, log->files.items[i]));
    for (size_t i = 0; i < log->architectures.count; i++)
        json_array_append_new(architectures, text(writer, log->architectures.items[i]));
    for (size_t i = 0; i < log->programs.count; i++)
        json_object_set_new(programs, log->programs.items[i].key, text(writer, log->programs.items[i].sarif));
    json_t *properties = json_pack("{si sI sb so* so so* so* so* so*}", "formatVersion", SARIF_FORMAT_VERSION,
                                   "suppressed", (json_int_t)log->suppressed_count, "latent", log->latent, "effort",
                                   log->effort > 0 ? json_real(log->effort) : NULL, "files", files, "architectures",
                                   unless_empty(architectures), "shard",
                                   log->shard_count ? json_pack("[ii]", log->shard, log->shard_count) : NULL, "units",
                                   saved_units(writer), "programs", unless_empty(programs));
    json_object_update_new(properties, coverage(writer));
    return properties;
}

char *sarif_format(Arena *arena, const Log *log, Sources *sources)
{
    Arena scratch = {0};
    const Writer writer = {&scratch, log, sources};
    json_t *bases = log->root ? json_pack("{s{ss}}", SARIF_ROOT_ID, "uri",
                                          uri_from_path(&scratch, path_join(&scratch, log->root, "")))
                              : NULL;
    json_t *tool = json_pack("{s{ss ss ss so}}", "driver", "name", "cuvet", "version", CUVET_VERSION, "semanticVersion",
                             CUVET_VERSION, "rules", rules(&writer));
    json_t *run = json_pack("{so s[o] so* ss so so}", "tool", tool, "invocations", invocation(&writer),
                            "originalUriBaseIds", bases, "columnKind", "utf16CodeUnits", "results", results(&writer),
                            "properties", run_properties(&writer));
    arena_release(&scratch);
    // Without sources, the reader is cuvet itself.
    return json_finish(arena, json_pack("{ss ss s[o]}", "$schema", SCHEMA, "version", "2.1.0", "runs", run),
                       sources ? JSON_INDENT(1) : JSON_COMPACT);
}

bool sarif_write(const char *path, const Log *log, Sources *sources, Error *error)
{
    Arena scratch = {0};
    const char *formatted = sarif_format(&scratch, log, sources);
    bool written = file_write(path, formatted, strlen(formatted), error);
    arena_release(&scratch);
    return written;
}
