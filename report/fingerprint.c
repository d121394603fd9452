#include "report/fingerprint.h"

#include "report/utf8.h"

#include <inttypes.h>
#include <string.h>
#include <xxhash.h>

enum { CONTEXT_UNITS = 100, CONTEXT_MULTIPLIER = 37, END_OF_FILE_UNIT = 65535 };

const char *fingerprint_text(Arena *arena, const char *text)
{
    char *packed = arena_alloc(arena, strlen(text) + 1), *end = packed;
    for (; *text; text++)
        if (!strchr(" \t\r\n\f\v", *text))
            *end++ = *text;
    return arena_format(arena, "%016" PRIx64, (uint64_t)XXH3_64bits(packed, (size_t)(end - packed)));
}

// GitHub's own steps, so that its upload action finds nothing to correct.
static uint64_t context_hash(const SourceFile *file, size_t offset)
{
    const char *cursor = file->bytes + offset, *end = file->bytes + file->size_bytes;
    uint32_t units[CONTEXT_UNITS + 1] = {0};
    size_t count = 0;
    while (count < CONTEXT_UNITS && cursor < end) {
        uint32_t point = utf8_next(&cursor);
        if (point == ' ' || point == '\t' || (point == '\r' && *cursor == '\n'))
            continue;
        if (point > UTF16_LAST_SINGLE) {
            units[count++] = 0xD800 + ((point - 0x10000) >> 10);
            point = 0xDC00 + (point & 0x3FF);
        }
        units[count++] = point == '\r' ? '\n' : point;
    }
    if (count < CONTEXT_UNITS)
        units[count] = END_OF_FILE_UNIT;
    uint64_t hash = 0;
    for (size_t i = 0; i < CONTEXT_UNITS; i++)
        hash = hash * CONTEXT_MULTIPLIER + units[i];
    return hash;
}

// The hashes of the first lines of the file that was last asked about.
typedef struct {
    const SourceFile *file;
    LIST(uint64_t) hashes;
} Contexts;

static const char *context_print(Arena *arena, Contexts *known, const SourceFile *file, uint32_t line)
{
    if (known->file != file)
        *known = (Contexts){.file = file};
    while (known->hashes.count < line)
        LIST_PUSH(arena, known->hashes, context_hash(file, file->line_starts.items[known->hashes.count]));
    uint64_t hash = context_hash(file, file->line_starts.items[line - 1]);
    size_t occurrence = 0;
    for (size_t i = 0; i < line; i++)
        occurrence += known->hashes.items[i] == hash;
    return arena_format(arena, "%" PRIx64 ":%zu", hash, occurrence);
}

// Which instance of a template is reported may change with its callers, and a lambda's name may hold its position.
static const char *stable_name(Arena *arena, const char *function)
{
    return function ? arena_format(arena, "%.*s", (int)strcspn(function, "<("), function) : "";
}

Range fingerprint_place(const Finding *finding)
{
    Range access = finding->at;
    bool has_other = false;
    for (size_t i = 0; i < finding->anchors.count; i++) {
        const Anchor *anchor = &finding->anchors.items[i];
        has_other |= strcmp(anchor->role, "other-access") == 0;
        access = strcmp(anchor->role, "access") == 0 ? anchor->at : access;
    }
    return has_other ? access : finding->at;
}

void fingerprint_findings(Log *log, Sources *sources)
{
    Arena *arena = &log->results.arena;
    Contexts contexts = {0};
    for (size_t i = 0; i < log->results.findings.count; i++) {
        Finding *finding = &log->results.findings.items[i];
        Review *review = &finding->review;
        if (review->fault_print)
            continue;
        const Range place = fingerprint_place(finding);
        const char *text = sources_text(sources, place);
        const char *line = sources_line(sources, place.file, place.line);
        review->fault_print = fingerprint_text(arena, arena_format(arena, "%s|%s|%s", finding->rule,
                                                                   stable_name(arena, finding->function),
                                                                   text ? text : finding->message));
        if (!line)
            continue;
        review->line_print = fingerprint_text(arena, line + source_mark_bytes(line));
        if (sources_line(sources, finding->at.file, finding->at.line))
            review->context_print =
                context_print(arena, &contexts, sources_file(sources, finding->at.file), finding->at.line);
    }
}
