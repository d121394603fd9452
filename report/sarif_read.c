#include "report/sarif.h"

#include "report/json.h"
#include "report/sarif_names.h"
#include "report/uri.h"
#include "support/file.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

// The first fault is remembered and reading goes on with harmless values, so that no step needs a test of its own.
typedef struct {
    Arena *arena;
    Log *log;
    const char *written_root;
    Error *error;
    bool failed;
} Reader;

typedef enum { OPTIONAL, REQUIRED } Need;

#define EACH(item, array) \
    for (size_t item##_index = 0; ((item) = json_array_get((array), item##_index)); item##_index++)

static void fail(Reader *reader, const char *key)
{
    if (!reader->failed)
        error_set(reader->error, "'%s' is missing or damaged", key);
    reader->failed = true;
}

static json_t *member(Reader *reader, const json_t *object, const char *key, json_type type, Need need)
{
    json_t *value = json_object_get(object, key);
    if (value && json_typeof(value) == type)
        return value;
    if (value || need == REQUIRED)
        fail(reader, key);
    return NULL;
}

static json_t *object_at(Reader *reader, const json_t *object, const char *key, Need need)
{
    return member(reader, object, key, JSON_OBJECT, need);
}

static json_t *array_at(Reader *reader, const json_t *object, const char *key, Need need)
{
    return member(reader, object, key, JSON_ARRAY, need);
}

static char *text_at(Reader *reader, const json_t *object, const char *key, Need need)
{
    const char *text = json_string_value(member(reader, object, key, JSON_STRING, need));
    return arena_string(reader->arena, text || need == OPTIONAL ? text : "");
}

static int64_t number_at(Reader *reader, const json_t *object, const char *key)
{
    return json_integer_value(member(reader, object, key, JSON_INTEGER, REQUIRED));
}

static int count_of(Reader *reader, const json_t *value, const char *key)
{
    json_int_t number = json_integer_value(value);
    if (json_is_integer(value) && number >= 0 && number <= INT_MAX)
        return (int)number;
    fail(reader, key);
    return 0;
}

static int count_at(Reader *reader, const json_t *object, const char *key)
{
    return count_of(reader, json_object_get(object, key), key);
}

static bool flag_at(const json_t *object, const char *key)
{
    return json_is_true(json_object_get(object, key));
}

#define CHOICE_AT(reader, object, key, names, need) choice_at(reader, object, key, names, COUNT(names), need)
static int choice_at(Reader *reader, const json_t *object, const char *key, const char *const *names, size_t count,
                     Need need)
{
    const json_t *value = member(reader, object, key, JSON_STRING, need);
    int index = json_choice(value, names, count);
    if (value && index < 0)
        fail(reader, key);
    return index < 0 ? 0 : index;
}

static const char *message_at(Reader *reader, const json_t *object, const char *key)
{
    char *text = text_at(reader, object_at(reader, object, key, REQUIRED), "text", REQUIRED), *end = text;
    for (const char *cursor = text; *cursor; cursor++) {
        cursor += (*cursor == '{' || *cursor == '}') && cursor[1] == *cursor;
        *end++ = *cursor;
    }
    *end = '\0';
    return text;
}

static const char *read_file_name(Reader *reader, const json_t *artifact)
{
    if (!artifact)
        return NULL;
    const char *path = uri_to_path(reader->arena, text_at(reader, artifact, "uri", REQUIRED));
    if (!path) {
        fail(reader, "uri");
        return "";
    }
    return reader->log->root ? path_join(reader->arena, reader->log->root, path) : path;
}

static Range read_region(Reader *reader, const char *file, const json_t *region)
{
    if (!region)
        return (Range){.file = file};
    if (count_at(reader, region, "startLine") == 0)
        fail(reader, "startLine");
    const json_t *properties = json_object_get(region, "properties");
    const json_t *bytes = array_at(reader, properties, "byteColumns", OPTIONAL);
    const json_t *start = bytes ? json_array_get(bytes, 0) : json_object_get(region, "startColumn");
    const json_t *end = bytes ? json_array_get(bytes, 1) : json_object_get(region, "endColumn");
    return (Range){.file = file,
                   .line = count_at(reader, region, "startLine"),
                   .column = count_of(reader, start, "startColumn"),
                   .end_line = count_at(reader, region, "endLine"),
                   .end_column = count_of(reader, end, "endColumn"),
                   .in_macro = flag_at(properties, "inMacro")};
}

static Range range_at(Reader *reader, const json_t *object, const char *key, Need need)
{
    const json_t *physical = object_at(reader, object, key, need);
    if (!physical)
        return (Range){0};
    const char *file = read_file_name(reader, object_at(reader, physical, "artifactLocation", REQUIRED));
    return read_region(reader, file, object_at(reader, physical, "region", need));
}

static Range first_location(Reader *reader, const json_t *object, Need need)
{
    return range_at(reader, json_array_get(array_at(reader, object, "locations", need), 0), "physicalLocation", need);
}

static Note read_note(Reader *reader, const json_t *location)
{
    return (Note){range_at(reader, location, "physicalLocation", OPTIONAL), message_at(reader, location, "message")};
}

static void read_notes(Reader *reader, const json_t *result, Finding *finding)
{
    const json_t *flow = json_array_get(array_at(reader, result, "codeFlows", OPTIONAL), 0);
    const json_t *thread = json_array_get(array_at(reader, flow, "threadFlows", OPTIONAL), 0), *step;
    EACH(step, array_at(reader, thread, "locations", OPTIONAL))
        LIST_PUSH(reader->arena, finding->flow, read_note(reader, json_object_get(step, "location")));
    EACH(step, array_at(reader, result, "relatedLocations", OPTIONAL))
        LIST_PUSH(reader->arena, finding->related, read_note(reader, step));
}

static const char *with_plain_endings(char *text)
{
    char *end = text;
    for (const char *cursor = text; *cursor; cursor++) {
        cursor += cursor[0] == '\r' && cursor[1] == '\n';
        *end++ = (char)(*cursor == '\r' ? '\n' : *cursor);
    }
    *end = '\0';
    return text;
}

static void read_fix(Reader *reader, const json_t *fix, Finding *finding)
{
    const json_t *change, *replacement;
    EACH(change, array_at(reader, fix, "artifactChanges", OPTIONAL)) {
        const char *file = read_file_name(reader, object_at(reader, change, "artifactLocation", REQUIRED));
        EACH(replacement, array_at(reader, change, "replacements", REQUIRED)) {
            Edit edit = {
                read_region(reader, file, object_at(reader, replacement, "deletedRegion", REQUIRED)),
                with_plain_endings(text_at(reader, json_object_get(replacement, "insertedContent"), "text", REQUIRED))};
            LIST_PUSH(reader->arena, finding->fix, edit);
        }
    }
}

static void triple_at(Reader *reader, const json_t *object, const char *key, int64_t out[3])
{
    json_int_t x = 0, y = 0, z = 0;
    if (json_unpack(array_at(reader, object, key, REQUIRED), "[III!]", &x, &y, &z) != 0)
        fail(reader, key);
    out[0] = x, out[1] = y, out[2] = z;
}

static void read_launch(Reader *reader, const json_t *launch, WitnessLaunch *out)
{
    if (!launch)
        return;
    out->kernel = text_at(reader, launch, "kernel", REQUIRED);
    out->file = read_file_name(reader, object_at(reader, launch, "file", OPTIONAL));
    out->shared_bytes = number_at(reader, launch, "sharedBytes");
    triple_at(reader, launch, "grid", out->grid);
    triple_at(reader, launch, "block", out->block);
    triple_at(reader, launch, "blockIndex", out->block_index);
    triple_at(reader, launch, "threadIndex", out->thread_index);
    const json_t *item;
    EACH(item, array_at(reader, launch, "arguments", REQUIRED)) {
        KernelArgument argument = {text_at(reader, item, "name", OPTIONAL), text_at(reader, item, "type", OPTIONAL),
                                   CHOICE_AT(reader, item, "kind", sarif_argument_kinds, REQUIRED),
                                   number_at(reader, item, "value"), number_at(reader, item, "offsetBytes")};
        LIST_PUSH(reader->arena, out->arguments, argument);
    }
}

static void read_witness(Reader *reader, const json_t *witness, Finding *finding)
{
    json_t *facts = object_at(reader, witness, "facts", REQUIRED), *item;
    const char *name;
    json_object_foreach(facts, name, item) {
        Fact fact = {.name = arena_string(reader->arena, name)};
        if (json_is_string(item))
            fact.text = text_at(reader, facts, name, REQUIRED);
        else
            fact.number = number_at(reader, facts, name);
        LIST_PUSH(reader->arena, finding->facts, fact);
    }
    EACH(item, array_at(reader, witness, "inputs", REQUIRED)) {
        Input input = {count_at(reader, item, "argument"), text_at(reader, item, "name", OPTIONAL),
                       number_at(reader, item, "value")};
        LIST_PUSH(reader->arena, finding->inputs, input);
    }
    read_launch(reader, object_at(reader, witness, "launch", OPTIONAL), &finding->launch);
}

static void read_picture(Reader *reader, const json_t *picture, Picture *out)
{
    if (!picture)
        return;
    out->kind = CHOICE_AT(reader, picture, "kind", sarif_picture_kinds, REQUIRED);
    out->label = text_at(reader, picture, "label", OPTIONAL);
    out->size_bytes = number_at(reader, picture, "sizeBytes");
    const json_t *item;
    EACH(item, array_at(reader, picture, "spans", REQUIRED)) {
        Span span = {text_at(reader, item, "label", OPTIONAL), number_at(reader, item, "from"),
                     number_at(reader, item, "to")};
        LIST_PUSH(reader->arena, out->spans, span);
    }
}

static void read_review(Reader *reader, const json_t *result, const json_t *seen, Finding *finding)
{
    Review *review = &finding->review;
    Level level = CHOICE_AT(reader, result, "level", level_names, REQUIRED);
    review->level = level == finding_level(finding) ? LEVEL_OF_GRADE : level;
    review->baseline = CHOICE_AT(reader, result, "baselineState", sarif_baseline_states, OPTIONAL);
    const json_t *suppression = json_array_get(array_at(reader, result, "suppressions", OPTIONAL), 0);
    review->suppression = text_at(reader, suppression, "justification", suppression ? REQUIRED : OPTIONAL);
    const json_t *prints = object_at(reader, result, "partialFingerprints", OPTIONAL);
    review->fault_print = text_at(reader, prints, SARIF_FAULT_PRINT, OPTIONAL);
    review->line_print = text_at(reader, prints, SARIF_LINE_PRINT, OPTIONAL);
    review->context_print = text_at(reader, prints, SARIF_CONTEXT_PRINT, OPTIONAL);
    if (seen)
        review->verification = (Verification){.verdict = CHOICE_AT(reader, seen, "verdict", verdict_names, REQUIRED),
                                              .evidence = text_at(reader, seen, "evidence", OPTIONAL),
                                              .device = text_at(reader, seen, "device", OPTIONAL),
                                              .driver = text_at(reader, seen, "driver", OPTIONAL),
                                              .toolkit = text_at(reader, seen, "toolkit", OPTIONAL),
                                              .by_reproducer = flag_at(seen, "reproducer")};
}

static Finding read_result(Reader *reader, const json_t *result)
{
    const json_t *properties = object_at(reader, result, "properties", REQUIRED), *item;
    Finding finding = {.rule = text_at(reader, result, "ruleId", REQUIRED),
                       .grade = CHOICE_AT(reader, properties, "grade", sarif_grades, REQUIRED),
                       .at = first_location(reader, result, REQUIRED),
                       .function = text_at(reader, properties, "function", OPTIONAL),
                       .message = text_at(reader, properties, "message", REQUIRED),
                       .advice = text_at(reader, properties, "advice", OPTIONAL),
                       .architecture = text_at(reader, properties, "architecture", OPTIONAL),
                       .architecture_bound = flag_at(properties, "architectureBound"),
                       .from_main = flag_at(properties, "fromMain")};
    read_notes(reader, result, &finding);
    EACH(item, array_at(reader, properties, "anchors", OPTIONAL)) {
        Anchor anchor = {text_at(reader, item, "role", REQUIRED), range_at(reader, item, "at", OPTIONAL)};
        LIST_PUSH(reader->arena, finding.anchors, anchor);
    }
    read_witness(reader, object_at(reader, properties, "witness", REQUIRED), &finding);
    read_picture(reader, object_at(reader, properties, "picture", OPTIONAL), &finding.picture);
    read_fix(reader, json_array_get(array_at(reader, result, "fixes", OPTIONAL), 0), &finding);
    read_review(reader, result, object_at(reader, properties, "verification", OPTIONAL), &finding);
    return finding;
}

static Rule read_rule(Reader *reader, const json_t *rule)
{
    return (Rule){.id = text_at(reader, rule, "id", REQUIRED),
                  .summary = message_at(reader, rule, "shortDescription"),
                  .help = message_at(reader, rule, "help"),
                  .cwe = count_at(reader, json_object_get(rule, "properties"), "cwe"),
                  .off_by_default = !flag_at(json_object_get(rule, "defaultConfiguration"), "enabled")};
}

static void read_notification(Reader *reader, const json_t *notification)
{
    Log *log = reader->log;
    const char *id = text_at(reader, json_object_get(notification, "descriptor"), "id", REQUIRED);
    Note note = {first_location(reader, notification, OPTIONAL), message_at(reader, notification, "message")};
    if (strcmp(id, SARIF_OMISSION) == 0)
        LIST_PUSH(reader->arena, log->omissions, note);
    else if (strcmp(id, SARIF_NOTICE) == 0)
        LIST_PUSH(reader->arena, log->results.notices, note);
    else if (strcmp(id, SARIF_COMMENT) == 0)
        LIST_PUSH(reader->arena, log->comments, note);
    else
        LIST_PUSH(reader->arena, log->failures, note);
}

// Gives what follows the span, or NULL when `text` starts with none.
static const char *parse_span(const char *text, Range *at)
{
    uint32_t *const numbers[] = {&at->line, &at->column, &at->end_line, &at->end_column};
    for (size_t i = 0; i < COUNT(numbers); i++) {
        char *end;
        if (i && *text++ != " :-:"[i])
            return NULL;
        *numbers[i] = (uint32_t)strtoul(text, &end, 10);
        if (end == text)
            return NULL;
        text = end;
    }
    return text;
}

static Range read_place(Reader *reader, const json_t *place)
{
    Range at = {.file = read_file_name(reader, object_at(reader, place, "file", OPTIONAL))};
    const char *rest = parse_span(text_at(reader, place, "at", REQUIRED), &at);
    if (!rest || *rest)
        fail(reader, "at");
    return at;
}

static bool parse_access(Arena *arena, const char *text, AccessResult *access)
{
    text = parse_span(text, &access->at);
    if (!text || *text++ != ' ')
        return false;
    size_t length = strcspn(text, " ");
    access->reason = text[length] ? arena_string(arena, text + length + 1) : NULL;
    for (size_t i = 0; i < COUNT(sarif_access_verdicts); i++) {
        access->verdict = (AccessVerdict)i;
        if (strlen(sarif_access_verdicts[i]) == length && strncmp(text, sarif_access_verdicts[i], length) == 0)
            return true;
    }
    return false;
}

static void read_accesses(Reader *reader, const json_t *list)
{
    const char *file = read_file_name(reader, object_at(reader, list, "file", OPTIONAL));
    const char *spaces = text_at(reader, list, "spaces", OPTIONAL);
    Findings *results = &reader->log->results;
    const size_t first = results->accesses.count;
    reader->log->lacks_spaces |= !spaces;
    const json_t *item;
    EACH(item, array_at(reader, list, "places", REQUIRED)) {
        AccessResult access = {.at.file = file};
        if (!json_is_string(item) || !parse_access(reader->arena, json_string_value(item), &access))
            fail(reader, "places");
        if (spaces && !*spaces)
            fail(reader, "spaces");
        else if (spaces)
            access.is_global = *spaces++ == 'g';
        LIST_PUSH(reader->arena, results->accesses, access);
    }
    EACH(item, array_at(reader, list, "sizesLost", OPTIONAL)) {
        const size_t index = first + (size_t)count_at(reader, item, "place");
        if (index < results->accesses.count)
            results->accesses.items[index].lost_at = read_place(reader, item);
        else
            fail(reader, "place");
    }
}

static void read_coverage(Reader *reader, const json_t *properties)
{
    Findings *results = &reader->log->results;
    const json_t *item;
    EACH(item, array_at(reader, properties, "accessLists", REQUIRED))
        read_accesses(reader, item);
    EACH(item, array_at(reader, properties, "launches", OPTIONAL)) {
        const LaunchResult launch = {read_place(reader, item),
                                     CHOICE_AT(reader, item, "races", sarif_launch_verdicts, REQUIRED)};
        LIST_PUSH(reader->arena, results->launches, launch);
    }
    EACH(item, array_at(reader, properties, "assumptions", OPTIONAL))
        LIST_PUSH(reader->arena, results->assumptions, read_place(reader, item));
}

static const char *read_ir(Reader *reader, const json_t *unit)
{
    const char *text = json_string_value(json_object_get(unit, "ir"));
    return text && reader->log->spool ? spool_keep(reader->log->spool, text, strlen(text))
                                      : text_at(reader, unit, "ir", REQUIRED);
}

static void read_saved_work(Reader *reader, const json_t *properties)
{
    Log *log = reader->log;
    const json_t *shard = array_at(reader, properties, "shard", OPTIONAL);
    if (shard) {
        log->shard = count_of(reader, json_array_get(shard, 0), "shard");
        log->shard_count = count_of(reader, json_array_get(shard, 1), "shard");
        if (log->shard < 1 || log->shard > log->shard_count)
            fail(reader, "shard");
    }
    json_t *item, *programs = object_at(reader, properties, "programs", OPTIONAL);
    EACH(item, array_at(reader, properties, "units", OPTIONAL)) {
        SavedUnit unit = {.file = read_file_name(reader, object_at(reader, item, "file", REQUIRED)),
                          .architecture = text_at(reader, item, "architecture", OPTIONAL),
                          .ir = read_ir(reader, item),
                          .target = text_at(reader, item, "target", OPTIONAL),
                          .digest = text_at(reader, item, "digest", OPTIONAL),
                          .root = reader->written_root,
                          .is_portable = flag_at(item, "portable")};
        LIST_PUSH(reader->arena, log->units, unit);
    }
    const char *key;
    json_object_foreach(programs, key, item) {
        SavedProgram program = {arena_string(reader->arena, key), text_at(reader, programs, key, REQUIRED)};
        LIST_PUSH(reader->arena, log->programs, program);
    }
}

static void read_root(Reader *reader, const json_t *run)
{
    const json_t *base = json_object_get(json_object_get(run, "originalUriBaseIds"), SARIF_ROOT_ID);
    char *root = base ? uri_to_path(reader->arena, text_at(reader, base, "uri", REQUIRED)) : NULL;
    if (base && (!root || *root != '/'))
        fail(reader, "originalUriBaseIds");
    else if (root && root[1] && root[strlen(root) - 1] == '/')
        root[strlen(root) - 1] = '\0';
    reader->written_root = root;
    if (!reader->log->root)
        reader->log->root = root;
}

static bool read_run(Reader *reader, const json_t *run)
{
    Log *log = reader->log;
    const json_t *driver = json_object_get(json_object_get(run, "tool"), "driver"), *item;
    const char *tool = text_at(reader, driver, "name", REQUIRED);
    if (!reader->failed && strcmp(tool, "cuvet") != 0)
        return error_set(reader->error, "it was written by '%s'", tool);
    const json_t *properties = object_at(reader, run, "properties", REQUIRED);
    int version = count_at(reader, properties, "formatVersion");
    if (!reader->failed && (version < 1 || version > SARIF_FORMAT_VERSION))
        return error_set(reader->error, "its format has version %d, and this cuvet reads versions up to %d", version,
                         SARIF_FORMAT_VERSION);
    read_root(reader, run);
    EACH(item, array_at(reader, driver, "rules", REQUIRED))
        LIST_PUSH(reader->arena, log->rules, read_rule(reader, item));
    EACH(item, array_at(reader, run, "results", REQUIRED))
        LIST_PUSH(reader->arena, log->results.findings, read_result(reader, item));
    const json_t *invocation = json_array_get(array_at(reader, run, "invocations", REQUIRED), 0);
    EACH(item, array_at(reader, invocation, "toolExecutionNotifications", OPTIONAL))
        read_notification(reader, item);
    EACH(item, array_at(reader, properties, "files", REQUIRED))
        LIST_PUSH(reader->arena, log->files, read_file_name(reader, item));
    EACH(item, array_at(reader, properties, "architectures", OPTIONAL))
        if (json_is_string(item))
            LIST_PUSH(reader->arena, log->architectures, arena_string(reader->arena, json_string_value(item)));
    read_coverage(reader, properties);
    log->suppressed_count = (size_t)count_at(reader, properties, "suppressed");
    log->latent = flag_at(properties, "latent");
    log->effort = json_real_value(member(reader, properties, "effort", JSON_REAL, OPTIONAL));
    read_saved_work(reader, properties);
    return !reader->failed;
}

bool sarif_parse(const char *text, size_t size_bytes, Log *log, Error *error)
{
    json_t *document = json_parse(text, size_bytes, error);
    if (!document)
        return false;
    Reader reader = {.arena = &log->results.arena, .log = log, .error = error};
    const json_t *runs = array_at(&reader, document, "runs", REQUIRED);
    if (json_array_size(runs) != 1)
        fail(&reader, "runs");
    if (strcmp(text_at(&reader, document, "version", REQUIRED), "2.1.0") != 0)
        fail(&reader, "version");
    bool read = !reader.failed && read_run(&reader, json_array_get(runs, 0));
    json_decref(document);
    return read;
}

bool sarif_read(const char *path, Log *log, Error *error)
{
    Arena scratch = {0};
    Error cause;
    size_t size_bytes;
    const char *text = file_read(&scratch, path, &size_bytes, error);
    bool read = text && (sarif_parse(text, size_bytes, log, &cause) ||
                         error_set(error, "'%s' is not a whole log of cuvet's: %s", path, cause.message));
    arena_release(&scratch);
    return read;
}
