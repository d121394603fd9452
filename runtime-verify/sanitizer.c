#include "runtime-verify/sanitizer.h"

#include "support/file.h"

#include <ctype.h>
#include <expat.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_TEXT_BYTES = 4096, RECORD_DEPTH = 2 };

Strings sanitizer_command(Arena *arena, const char *help, const char *tool, const char *path, bool with_host_frames)
{
    Strings words = {0};
    strings_add_all(arena, &words,
                    STRINGS("compute-sanitizer", "--tool", tool, "--print-limit", "100", "--show-backtrace",
                            with_host_frames ? "yes" : "device", "--log-file", arena_format(arena, "%s.log", path),
                            "--save", path, "--xml"));
    if (strstr(help, "--xml arg"))
        LIST_PUSH(arena, words, "yes");
    if (strstr(help, "--strip-paths"))
        strings_add_all(arena, &words, STRINGS("--strip-paths", "no"));
    if (!strcmp(tool, "memcheck"))
        strings_add_all(arena, &words, STRINGS("--report-api-errors", "no", "--padding", "4096"));
    return words;
}

bool sanitizer_log_names(Arena *arena, const char *log, const Finding *finding)
{
    static const char *const roles[] = {"access", "other-access", "barrier", "call"};
    for (size_t i = 0; i < COUNT(roles); i++) {
        const Range place = finding_anchor(finding, roles[i]);
        const char *name = place.file ? arena_format(arena, "/%s:", path_name(place.file)) : NULL;
        for (const char *at = log; name && (at = strstr(at, name)); at++) {
            const unsigned long line = strtoul(at + strlen(name), NULL, 10);
            if (place.line <= line && line <= place.end_line)
                return true;
        }
    }
    return false;
}

typedef struct {
    Arena *arena;
    SanitizerRecords *records;
    SanitizerRecord record;
    RecordPlace place;
    int depth, host_depth; // the latter is that of the host's backtrace, while inside it
    const char **coordinates;
    char text[MAX_TEXT_BYTES];
    size_t text_bytes;
} Reader;

static void on_start(void *context, const char *name, const char **attributes)
{
    (void)attributes;
    Reader *reader = context;
    reader->text_bytes = 0;
    if (++reader->depth == RECORD_DEPTH)
        reader->record = (SanitizerRecord){"", "", "", "", "", {0}, {0}};
    if (!reader->host_depth && !strncmp(name, "host", strlen("host")))
        reader->host_depth = reader->depth;
    if (!strcmp(name, "threadIdx") && !*reader->record.thread)
        reader->coordinates = &reader->record.thread;
    if (!strcmp(name, "blockIdx") && !*reader->record.block)
        reader->coordinates = &reader->record.block;
}

static void on_text(void *context, const char *text, int size_bytes)
{
    Reader *reader = context;
    for (int i = 0; i < size_bytes && reader->text_bytes + 1 < MAX_TEXT_BYTES; i++)
        reader->text[reader->text_bytes++] = text[i];
}

static void read_field(Reader *reader, const char *name, const char *text)
{
    SanitizerRecord *record = &reader->record;
    const struct {
        const char *name;
        const char **value;
    } fields[] = {{"kind", &record->kind}, {"text", &record->text}, {"direction", &record->direction}};
    for (size_t i = 0; i < COUNT(fields); i++)
        if (!strcmp(name, fields[i].name) && !**fields[i].value)
            *fields[i].value = arena_string(reader->arena, text);
    if (!strcmp(name, "threadIdx") || !strcmp(name, "blockIdx"))
        reader->coordinates = NULL;
    else if (reader->coordinates)
        *reader->coordinates =
            arena_format(reader->arena, "%s%s%s", *reader->coordinates, **reader->coordinates ? "," : "", text);
}

static void read_place(Reader *reader, const char *name, const char *text)
{
    if (!strcmp(name, "path"))
        reader->place.path = arena_string(reader->arena, text);
    if (!strcmp(name, "line"))
        reader->place.line = (uint32_t)strtoul(text, NULL, 10);
    if (reader->place.path && reader->place.line) {
        LIST_PUSH(reader->arena, *(reader->host_depth ? &reader->record.host_places : &reader->record.places),
                  reader->place);
        reader->place = (RecordPlace){0};
    }
}

static void on_end(void *context, const char *name)
{
    Reader *reader = context;
    reader->text[reader->text_bytes] = '\0';
    reader->text_bytes = 0;
    if (reader->depth > RECORD_DEPTH && !reader->host_depth)
        read_field(reader, name, reader->text);
    if (reader->depth > RECORD_DEPTH)
        read_place(reader, name, reader->text);
    if (reader->depth == reader->host_depth)
        reader->host_depth = 0;
    if (reader->depth-- == RECORD_DEPTH && !strcmp(name, "record"))
        LIST_PUSH(reader->arena, *reader->records, reader->record);
}

bool sanitizer_parse(Arena *arena, const char *text, size_t size_bytes, SanitizerRecords *records, Error *error)
{
    XML_Parser parser = XML_ParserCreate(NULL);
    if (!parser)
        return error_set(error, "no memory for an XML parser");
    Reader reader = {.arena = arena, .records = records, .record = {"", "", "", "", "", {0}, {0}}};
    XML_SetUserData(parser, &reader);
    XML_SetElementHandler(parser, on_start, on_end);
    XML_SetCharacterDataHandler(parser, on_text);
    bool ok = XML_Parse(parser, text, size_bytes > INT_MAX ? INT_MAX : (int)size_bytes, true) == XML_STATUS_OK ||
              error_set(error, "line %lu: %s", (unsigned long)XML_GetCurrentLineNumber(parser),
                        XML_ErrorString(XML_GetErrorCode(parser)));
    XML_ParserFree(parser);
    return ok;
}

typedef struct {
    const SanitizerRecord *record;
    const Finding *finding;
    const char *root, *copy;
    Sources *sources;
} Match;

static bool is_at(const Match *match, RecordPlace place, const char *role)
{
    Range at = finding_anchor(match->finding, role);
    const char *built = path_inside(match->copy, place.path);
    const char *analysed = at.file ? path_inside(match->root, at.file) : NULL;
    return built && analysed && !strcmp(built, analysed) && at.line <= place.line && place.line <= at.end_line;
}

// The toolkit's inlined functions, such as atomics, come first in a backtrace. The user's callers come last.
static bool happened_at(const Match *match, const char *role)
{
    for (size_t i = 0; i < match->record->places.count; i++)
        if (path_inside(match->copy, match->record->places.items[i].path))
            return is_at(match, match->record->places.items[i], role);
    return false;
}

// A library's kernel has no source lines, but the host's backtrace leads to the call that launched it.
static bool was_launched_at(const Match *match, const char *role)
{
    for (size_t i = 0; i < match->record->host_places.count; i++)
        if (is_at(match, match->record->host_places.items[i], role))
            return true;
    return false;
}

static bool shows_bad_access(const Match *match)
{
    const SanitizerRecord *record = match->record;
    const char *space = finding_text(match->finding, "space"), *direction = finding_text(match->finding, "direction");
    const char *expected = !strcmp(space, "shared")  ? "__shared__"
                           : !strcmp(space, "local") ? "__local__"
                                                     : "__global__";
    if (*finding_text(match->finding, "function"))
        return strstr(record->text, expected) && was_launched_at(match, "call");
    if (finding_number(match->finding, "alignmentBytes", 0))
        return strstr(record->text, "misaligned") && happened_at(match, "access");
    // An update both reads and writes, so only a write can contradict the finding.
    bool contradicts = !strcmp(direction, "read") && !strcasecmp(record->direction, "write");
    return strstr(record->text, expected) && !contradicts && happened_at(match, "access");
}

// A race has no backtraces, so an access made by an inlined function of the toolkit has its place in a header.
static bool is_pair(const Match *match, RecordPlace one, RecordPlace other)
{
    bool in_toolkit = !path_inside(match->copy, other.path);
    return (is_at(match, one, "access") && (in_toolkit || is_at(match, other, "other-access"))) ||
           (is_at(match, one, "other-access") && (in_toolkit || is_at(match, other, "access")));
}

// A record's first access races with each of the others.
static bool shows_race(const Match *match)
{
    const RecordPlace *places = match->record->places.items;
    for (size_t i = 1; i < match->record->places.count; i++)
        if (is_pair(match, places[0], places[i]) || is_pair(match, places[i], places[0]))
            return true;
    return false;
}

static bool names_array(const Match *match, RecordPlace place)
{
    const char *name = finding_text(match->finding, "object"), *inside = path_inside(match->copy, place.path);
    const char *line = inside && *name ? sources_line(match->sources,
                                                      path_join(match->sources->arena, match->root, inside), place.line)
                                       : NULL;
    for (const char *at = line; at && (at = strstr(at, name)); at++)
        if ((at == line || !(isalnum((unsigned char)at[-1]) || at[-1] == '_')) && at[strlen(name)] == '[')
            return true;
    return false;
}

// A record has no addresses, so the partner's array is taken from its line's text.
static bool shows_race_on_array(const Match *match)
{
    const RecordPlace *places = match->record->places.items;
    for (size_t i = 1; i < match->record->places.count; i++)
        for (size_t own = 0; own <= i; own += i)
            if ((is_at(match, places[own], "access") || is_at(match, places[own], "other-access")) &&
                names_array(match, places[0]) && names_array(match, places[i]))
                return true;
    return false;
}

const char *sanitizer_describe(Arena *arena, const SanitizerRecord *record)
{
    const char *text = *record->text ? record->text : record->kind;
    if (*record->thread)
        text = arena_format(arena, "%s by thread (%s) of block (%s)", text, record->thread, record->block);
    for (size_t i = 0; i < record->places.count && i < (*record->thread ? 1 : 4); i++)
        text = arena_format(arena, "%s%s %s:%u", text, i ? "," : " at", path_name(record->places.items[i].path),
                            record->places.items[i].line);
    return text;
}

const char *sanitizer_evidence(Arena *arena, const SanitizerRecords *records, const SanitizerQuestion *question)
{
    const bool is_race = !strcmp(question->tool, "racecheck");
    const SanitizerRecord *on_array = NULL;
    for (size_t i = 0; i < records->count; i++) {
        Match match = {&records->items[i], question->finding, question->root, question->copy, question->sources};
        bool shown = is_race                                ? shows_race(&match)
                     : !strcmp(question->tool, "synccheck") ? happened_at(&match, "barrier")
                                                            : shows_bad_access(&match);
        if (shown)
            return sanitizer_describe(arena, match.record);
        if (is_race && !on_array && shows_race_on_array(&match))
            on_array = match.record;
    }
    return on_array ? arena_format(arena, "%s, which is the finding's line with another partner in '%s'",
                                   sanitizer_describe(arena, on_array), finding_text(question->finding, "object"))
                    : NULL;
}
