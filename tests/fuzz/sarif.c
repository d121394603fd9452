#include "report/sarif.h"
#include "report/baseline.h"
#include "report/review.h"
#include "report/services.h"
#include "report/text.h"
#include "tests/fuzz/fuzz.h"
#include "tests/unit/rules.h"

// Every file that the log names gets this text, so that the fuzzer's paths never reach the disk.
static void stand_in(Sources *sources, const char *path)
{
    static const char text[] =
        "\xEF\xBB\xBFx[0];\r\n\t/*\xF0\x9F\x98\x80\xE9*/ data[i] = 1; // cuvet-ignore(race): why\nend";
    if (path)
        sources_add(sources, path, text, sizeof text - 1);
}

static void stand_in_for_notes(Sources *sources, const Note *notes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        stand_in(sources, notes[i].at.file);
}

static void stand_in_for_log(Sources *sources, const Log *log)
{
    for (size_t i = 0; i < log->files.count; i++)
        stand_in(sources, log->files.items[i]);
    for (size_t i = 0; i < log->results.accesses.count; i++)
        stand_in(sources, log->results.accesses.items[i].at.file);
    for (size_t i = 0; i < log->results.findings.count; i++)
        stand_in(sources, log->results.findings.items[i].at.file);
    stand_in_for_notes(sources, log->comments.items, log->comments.count);
    stand_in_for_notes(sources, log->failures.items, log->failures.count);
}

static void print_every_way(const Log *log, Sources *sources)
{
    char *text = NULL;
    size_t size_bytes = 0;
    const TextOutput output = {open_memstream(&text, &size_bytes), sources, "/top", true};
    REQUIRE(output.stream);
    text_print_findings(&output, log);
    text_print_coverage(&output, log);
    text_print_failures(&output, log);
    text_print_summary(&output, log);
    github_print(output.stream, log, sources);
    gitlab_print(output.stream, log);
    REQUIRE(fclose(output.stream) == 0);
    free(text);
}

// What is read must go through all that `cuvet merge` does with it, and come out as a log that can be read.
void fuzz_text(Arena *arena, const char *text, size_t size_bytes)
{
    Log log = {0}, again = {0};
    Error error;
    if (sarif_parse(text, size_bytes, &log, &error)) {
        Sources sources = {.arena = arena};
        stand_in_for_log(&sources, &log);
        review_log(&log, &(Config){.table = SAMPLE_RULES, .root = "/top", .rules = 3}, &sources,
                   (ReviewOptions){true, true});
        baseline_compare(&log, &log);
        print_every_way(&log, &sources);
        const char *written = sarif_format(arena, &log, NULL);
        REQUIRE(sarif_parse(written, strlen(written), &again, &error));
        REQUIRE(again.results.findings.count == log.results.findings.count);
    }
    arena_release(&log.results.arena);
    arena_release(&again.results.arena);
}
