#include "report/html.h"

#include "report/json.h"
#include "report/sarif.h"
#include "report/uri.h"
#include "support/file.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PART(file) ".incbin \"report/page/" file "\"\n"
#define EMBED(name, parts)                                                     \
    __asm__(".pushsection .rodata\n" #name ": " parts ".byte 0\n.popsection"); \
    extern const char(name)[] __attribute__((visibility("hidden")))

EMBED(page_markup, PART("page.html"));
EMBED(page_style, PART("page.css"));
EMBED(page_script, PART("elements.js") PART("log.js") PART("code.js") PART("pictures.js") PART("witness.js")
                       PART("detail.js") PART("list.js") PART("address.js") PART("frame.js"));

static void add_source(json_t *texts, Arena *arena, const Log *log, Sources *sources, const char *path)
{
    const SourceFile *file = sources_file(sources, path);
    const char *uri = file ? uri_from_path(arena, log_relative_path(log, path)) : NULL;
    if (uri && !json_object_get(texts, uri))
        json_object_set_new(texts, uri, json_text(arena, file->bytes + source_mark_bytes(file->bytes)));
}

static json_t *source_texts(Arena *arena, const Log *log, Sources *sources)
{
    json_t *texts = json_object();
    for (size_t i = 0; i < log->results.findings.count; i++) {
        const Finding *finding = &log->results.findings.items[i];
        add_source(texts, arena, log, sources, finding->at.file);
        for (size_t k = 0; k < finding->flow.count; k++)
            add_source(texts, arena, log, sources, finding->flow.items[k].at.file);
        for (size_t k = 0; k < finding->related.count; k++)
            add_source(texts, arena, log, sources, finding->related.items[k].at.file);
        for (size_t k = 0; k < finding->fix.count; k++)
            add_source(texts, arena, log, sources, finding->fix.items[k].at.file);
    }
    for (size_t i = 0; i < log->results.accesses.count; i++) {
        add_source(texts, arena, log, sources, log->results.accesses.items[i].at.file);
        add_source(texts, arena, log, sources, log->results.accesses.items[i].lost_at.file);
    }
    return texts;
}

// In JSON a `<` stands only inside a string, and with none left no text can end the element.
static void print_data(FILE *stream, const char *id, const char *json)
{
    fprintf(stream, "<script type=\"application/json\" id=\"%s\">", id);
    for (; *json; json++) {
        if (*json == '<')
            fputs("\\u003c", stream);
        else
            fputc(*json, stream);
    }
    fputs("</script>\n", stream);
}

bool html_write(const char *path, const Log *log, Sources *sources, bool lists_suppressed, Error *error)
{
    Arena scratch = {0};
    char *page = NULL;
    size_t size_bytes = 0;
    FILE *stream = open_memstream(&page, &size_bytes);
    if (!stream)
        abort();
    Log shown = *log;
    shown.units.count = shown.programs.count = 0;
    const char *body = strstr(page_markup, "</head>");
    fprintf(stream, "%.*s<style>\n%s</style>\n%s", (int)(body - page_markup), page_markup, page_style, body);
    print_data(stream, "log", sarif_format(&scratch, &shown, sources));
    print_data(stream, "sources", json_finish(&scratch, source_texts(&scratch, log, sources), JSON_COMPACT));
    print_data(stream, "lists-suppressed", lists_suppressed ? "true" : "false");
    fprintf(stream, "<script>\n%s</script>\n", page_script);
    if (fclose(stream) != 0)
        abort();
    bool written = file_write(path, page, size_bytes, error);
    free(page);
    arena_release(&scratch);
    return written;
}
