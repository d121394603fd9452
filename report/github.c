#include "report/services.h"

#include "report/utf8.h"

#include <string.h>

static void print_escaped(FILE *stream, Arena *arena, const char *text, const char *special)
{
    for (text = utf8_clean(arena, text); *text; text++) {
        if (strchr(special, *text))
            fprintf(stream, "%%%02X", *text);
        else
            fputc(*text, stream);
    }
}

static void annotate(FILE *stream, const Log *log, Sources *sources, Level level, const char *title, Note note)
{
    static const char *const commands[] = {NULL, "notice", "warning", "error"};
    static const char in_data[] = "%\r\n", in_property[] = "%\r\n:,";
    Range at = note.at;
    fprintf(stream, "::%s ", commands[level]);
    if (at.file) {
        fputs("file=", stream);
        print_escaped(stream, sources->arena, log_relative_path(log, at.file), in_property);
        fputc(',', stream);
    }
    if (at.file && at.line)
        fprintf(stream, "line=%u,endLine=%u,", at.line, at.end_line);
    // GitHub takes columns on one-line ranges only.
    if (at.file && at.line && at.line == at.end_line)
        fprintf(stream, "col=%u,endColumn=%u,", sources_utf16_column(sources, at.file, at.line, at.column),
                sources_utf16_column(sources, at.file, at.line, at.end_column));
    fputs("title=cuvet ", stream);
    print_escaped(stream, sources->arena, title, in_property);
    fputs("::", stream);
    print_escaped(stream, sources->arena, note.text, in_data);
    fputc('\n', stream);
}

static const char *describe(Arena *arena, const Log *log, const Finding *finding)
{
    const char *text = finding_headline(arena, finding);
    for (size_t i = 0; i < finding->flow.count; i++) {
        const Note *step = &finding->flow.items[i];
        text = arena_format(arena, "%s\n%s:%u: %s", text, log_relative_path(log, step->at.file), step->at.line,
                            step->text);
    }
    return finding->advice ? arena_format(arena, "%s\nfix: %s", text, finding->advice) : text;
}

void github_print(FILE *stream, const Log *log, Sources *sources)
{
    for (size_t i = 0; i < log->results.findings.count; i++) {
        const Finding *finding = &log->results.findings.items[i];
        if (finding_is_shown(finding))
            annotate(stream, log, sources, finding_level(finding), finding->rule,
                     (Note){finding->at, describe(sources->arena, log, finding)});
    }
    for (size_t i = 0; i < log->comments.count; i++)
        annotate(stream, log, sources, LEVEL_WARNING, "suppression", log->comments.items[i]);
    for (size_t i = 0; i < log->failures.count; i++)
        annotate(stream, log, sources, LEVEL_ERROR, "failure", log->failures.items[i]);
}
