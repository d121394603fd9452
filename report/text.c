#include "report/text.h"

#include "report/utf8.h"
#include "support/file.h"

#include <string.h>
#include <wchar.h>

enum { TAB_COLUMNS = 8, MAX_QUOTED_BYTES = 1000 };

static const char *const level_colours[] = {NULL, "1;36", "1;35", "1;31"};

static void set_colour(const TextOutput *output, const char *colour)
{
    if (output->colour)
        fprintf(output->stream, "\033[%sm", colour);
}

// A control character in the user's text could drive the terminal, or start a line that a CI service obeys.
static int print_character(FILE *stream, const char **cursor)
{
    const char *start = *cursor;
    uint32_t point = utf8_next(cursor);
    if (point < ' ' || (point >= 0x7F && point < 0xA0) || point == UTF8_REPLACEMENT) {
        fputs(point && point < ' ' && strchr("\t\r\n", (int)point) ? " " : "\xEF\xBF\xBD", stream);
        return 1;
    }
    fwrite(start, 1, (size_t)(*cursor - start), stream);
    int width = wcwidth((wchar_t)point);
    return width < 0 ? 1 : width;
}

static void print_text(FILE *stream, const char *text)
{
    while (*text)
        print_character(stream, &text);
}

static void print_place(const TextOutput *output, Range at)
{
    if (!at.file) {
        fputs("cuvet: ", output->stream);
        return;
    }
    const char *path = path_inside(output->folder, at.file);
    if (path && strchr(": #", *path))
        fputs("./", output->stream);
    print_text(output->stream, path ? path : at.file);
    if (at.line)
        fprintf(output->stream, ":%u:%u", at.line, at.column);
    fputs(": ", output->stream);
}

void text_print_remark(const TextOutput *output, Range at, Level level, const char *text, const char *rule)
{
    set_colour(output, "1");
    print_place(output, at);
    set_colour(output, level_colours[level]);
    fprintf(output->stream, "%s: ", level_names[level]);
    set_colour(output, rule ? "0;1" : "0");
    print_text(output->stream, text);
    if (rule) {
        fputs(" [", output->stream);
        print_text(output->stream, rule);
        fputc(']', output->stream);
    }
    set_colour(output, "0");
    fputc('\n', output->stream);
}

void text_print_heading(const TextOutput *output, const char *text)
{
    set_colour(output, "1");
    print_text(output->stream, text);
    set_colour(output, "0");
    fputc('\n', output->stream);
}

void text_print_quote(const TextOutput *output, Range at)
{
    const char *line = sources_line(output->sources, at.file, at.line);
    if (!line || strlen(line) > MAX_QUOTED_BYTES)
        return;
    int gutter = fprintf(output->stream, "%5u", at.line), width = 0, from = 0, to = 0;
    fputs(" | ", output->stream);
    for (const char *cursor = line + source_mark_bytes(line); *cursor;) {
        size_t column = (size_t)(cursor - line) + 1;
        if (*cursor == '\t') {
            width += fprintf(output->stream, "%*s", TAB_COLUMNS - width % TAB_COLUMNS, "");
            cursor++;
        } else {
            width += print_character(output->stream, &cursor);
        }
        from = column < at.column ? width : from;
        to = column < at.end_column || at.end_line > at.line ? width : to;
    }
    fprintf(output->stream, "\n%*s | %*s", gutter, "", from, "");
    set_colour(output, "1;32");
    fputc('^', output->stream);
    for (int column = from + 1; column < to; column++)
        fputc('~', output->stream);
    set_colour(output, "0");
    fputc('\n', output->stream);
}

static void print_notes(const TextOutput *output, Level level, const Note *notes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        text_print_remark(output, notes[i].at, level, notes[i].text, NULL);
}

static void print_labelled(const TextOutput *output, const char *label, const char *text)
{
    if (!text)
        return;
    set_colour(output, "1;32");
    fprintf(output->stream, "%s: ", label);
    set_colour(output, "0");
    print_text(output->stream, text);
    fputc('\n', output->stream);
}

const char *text_more_consequences(Arena *arena, const Finding *finding)
{
    if (finding->related.count <= TEXT_CONSEQUENCES)
        return NULL;
    const size_t more = finding->related.count - TEXT_CONSEQUENCES;
    return arena_format(arena, "and %zu more consequence%s, which the SARIF log and the HTML report list", more,
                        more == 1 ? "" : "s");
}

static void print_finding(const TextOutput *output, const Finding *finding)
{
    text_print_remark(output, finding->at, finding_level(finding), finding_headline(output->sources->arena, finding),
                      finding->rule);
    text_print_quote(output, finding->at);
    print_notes(output, LEVEL_NOTE, finding->flow.items, finding->flow.count);
    const char *more = text_more_consequences(output->sources->arena, finding);
    print_notes(output, LEVEL_NOTE, finding->related.items, more ? TEXT_CONSEQUENCES : finding->related.count);
    if (more)
        text_print_remark(output, finding->at, LEVEL_NOTE, more, NULL);
    print_labelled(output, "gpu", finding->review.verification.evidence);
    print_labelled(output, "fix", finding->advice);
    fputc('\n', output->stream);
}

void text_print_findings(const TextOutput *output, const Log *log)
{
    const Finding *findings = log->results.findings.items;
    for (size_t i = 0; i < log->results.findings.count; i++)
        if (finding_is_shown(&findings[i]))
            print_finding(output, &findings[i]);
    for (size_t i = 0; i < log->results.findings.count; i++)
        if (findings[i].review.suppression)
            text_print_remark(output, findings[i].at, LEVEL_NOTE,
                              arena_format(output->sources->arena, "suppressed (%s): %s",
                                           findings[i].review.suppression, findings[i].message),
                              findings[i].rule);
    print_notes(output, LEVEL_WARNING, log->comments.items, log->comments.count);
}

void text_print_failures(const TextOutput *output, const Log *log)
{
    print_notes(output, LEVEL_WARNING, log->omissions.items, log->omissions.count);
    print_notes(output, LEVEL_ERROR, log->failures.items, log->failures.count);
}

static void print_count(FILE *stream, const char *before, size_t count, const char *noun)
{
    fprintf(stream, "%s%zu %s%s", before, count, noun, count == 1 ? "" : "s");
}

static void print_rule_counts(FILE *stream, const Log *log)
{
    const char *heading = "Findings by rule:\n";
    for (size_t i = 0; i < log->rules.count; i++) {
        size_t count = 0;
        for (size_t k = 0; k < log->results.findings.count; k++) {
            const Finding *finding = &log->results.findings.items[k];
            count += finding_is_shown(finding) && strcmp(finding->rule, log->rules.items[i].id) == 0;
        }
        if (count) {
            fprintf(stream, "%s%6zu  %s\n", heading, count, log->rules.items[i].id);
            heading = "";
        }
    }
}

static void print_finding_totals(FILE *stream, const Log *log)
{
    size_t by_level[COUNT(level_names)] = {0}, shown = 0, old = 0;
    for (size_t i = 0; i < log->results.findings.count; i++) {
        const Finding *finding = &log->results.findings.items[i];
        by_level[finding_level(finding)] += finding_is_shown(finding);
        shown += finding_is_shown(finding);
        old += finding->review.baseline == BASELINE_UNCHANGED;
    }
    if (shown > 1)
        print_rule_counts(stream, log);
    print_count(stream, "cuvet: ", shown, old ? "new finding" : "finding");
    const char *before = " (";
    for (Level level = LEVEL_ERROR; level >= LEVEL_NOTE; level--) {
        if (by_level[level]) {
            print_count(stream, before, by_level[level], level_names[level]);
            before = ", ";
        }
    }
    fputs(shown ? ")" : "", stream);
    if (old)
        fprintf(stream, ", %zu in the baseline", old);
    if (log->suppressed_count)
        fprintf(stream, ", %zu suppressed", log->suppressed_count);
}

static void print_file_totals(FILE *stream, const Log *log)
{
    size_t in_part = 0, failed = 0;
    const char *previous = NULL;
    for (size_t i = 0; i < log->failures.count; i++) {
        const char *file = log->failures.items[i].at.file;
        if (file && text_order(file, previous) != 0)
            *(log_has_file(log, file) ? &in_part : &failed) += 1;
        previous = file;
    }
    print_count(stream, "; ", log->files.count - in_part, "file");
    fputs(" analysed", stream);
    if (in_part)
        fprintf(stream, ", %zu analysed in part", in_part);
    if (failed)
        fprintf(stream, ", %zu not analysed", failed);
    if (log->failures.count && !log->failures.items[0].at.file)
        fputs(", and the run is incomplete", stream);
    if (log->omissions.count) {
        print_count(stream, ", ", log->omissions.count, "function");
        fputs(" left out", stream);
    }
}

static void print_space(FILE *stream, const char *name, AccessTotals totals)
{
    if (totals.all)
        fprintf(stream, "  %-16s %7zu %12zu %7zu %10zu\n", name, totals.proved, totals.conditional, totals.faulty,
                totals.undecided);
}

static void print_reach(FILE *stream, const Totals *totals)
{
    if (totals->global.all || totals->other.all)
        fputs("Kernel accesses:    proved  conditional  faulty  undecided\n", stream);
    print_space(stream, "global memory", totals->global);
    print_space(stream, "shared and local", totals->other);
    if (totals->launches)
        fprintf(stream, "Launches checked for races: %zu of %zu\n", totals->checked_launches, totals->launches);
    if (totals->assumptions)
        fprintf(stream, "Assumptions in force: %zu\n", totals->assumptions);
}

void text_print_summary(const TextOutput *output, const Log *log)
{
    FILE *stream = output->stream;
    const Totals totals = log_totals(log);
    print_reach(stream, &totals);
    print_finding_totals(stream, log);
    print_file_totals(stream, log);
    for (size_t i = 0; i < log->architectures.count; i++)
        fprintf(stream, "%s%s", i ? ", " : "; for ", log->architectures.items[i]);
    if (log->results.notices.count) {
        print_count(stream, "; ", log->results.notices.count, "budget");
        fputs(" spent (see --coverage)", stream);
    }
    fprintf(stream, "; accesses: %zu proved, ", totals.accesses.proved);
    if (totals.accesses.conditional)
        fprintf(stream, "%zu conditional, ", totals.accesses.conditional);
    fprintf(stream, "%zu faulty, %zu undecided\n", totals.accesses.faulty, totals.accesses.undecided);
}
