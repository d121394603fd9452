#include "cli/output.h"

#include "report/baseline.h"
#include "report/html.h"
#include "report/json.h"
#include "report/review.h"
#include "report/sarif.h"
#include "report/services.h"
#include "report/text.h"
#include "support/file.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void output_add_options(Arena *arena, Output *output, Settings *settings, Options *options)
{
    output->format = "text";
    // The HTML report marks them in the sources; write_files drops them after that.
    settings->keep_suppressed = true;
    const Option added[] = {
        {"sarif", 'o', "OUT", "write a SARIF 2.1.0 log", .text = &output->sarif},
        {"code-scanning", 0, "OUT", "write a log to upload to GitHub code scanning", .text = &output->code_scanning},
        {"html", 0, "OUT", "write a report to read in a browser", .text = &output->html},
        {"format", 0, "NAME", "print text (the default), github, gitlab or sarif", .text = &output->format},
        {"baseline", 0, "OLD", "show and fail on findings that the log OLD lacks, only",
         .text = &output->baseline_path},
        {"coverage", 0, NULL, "list each need, and the undecided accesses by cause", .flag = &output->coverage},
        {"fail-under", 0, "PERCENT", "exit 1 when less than this share of accesses is decided",
         .text = &output->fail_under},
        {"exit-zero", 0, NULL, "exit 0 in spite of findings; a failure still gives 2", .flag = &output->exit_zero},
        {"include-suppressed", 0, NULL, "keep suppressed findings, with their reasons",
         .flag = &output->include_suppressed},
    };
    OPTIONS_ADD(arena, options, added);
}

static bool has_format(const Output *output, const char *name)
{
    return strcmp(output->format, name) == 0;
}

// `cuvet check --sarif *.cu` must not cost the first file.
static bool spares_sources(const char *option, const char *path, Error *error)
{
    static const char *const suffixes[] = {".cu", ".cuh", ".c", ".cc", ".cpp", ".cxx", ".h", ".hh", ".hpp", ".inl"};
    const char *suffix = path ? strrchr(path, '.') : NULL;
    for (size_t i = 0; suffix && i < COUNT(suffixes); i++)
        if (strcmp(suffix, suffixes[i]) == 0)
            return error_set(error, "%s names the file to write, and '%s' looks like source code", option, path);
    return true;
}

bool output_prepare(Output *output, const char *root, Error *error)
{
    if (!has_format(output, "text") && !has_format(output, "github") && !has_format(output, "gitlab") &&
        !has_format(output, "sarif"))
        return error_set(error, "unknown format '%s'; the formats are text, github, gitlab and sarif", output->format);
    if (output->fail_under && (decimal_value(output->fail_under) < 0 || decimal_value(output->fail_under) > 100))
        return error_set(error, "--fail-under needs a number from 0 to 100, not '%s'", output->fail_under);
    return spares_sources("--sarif", output->sarif, error) && spares_sources("--html", output->html, error) &&
           spares_sources("--code-scanning", output->code_scanning, error) &&
           (!output->baseline_path || baseline_read(output->baseline_path, root, &output->baseline, error));
}

static TextOutput text_on(FILE *stream, Sources *sources)
{
    const char *refusal = getenv("NO_COLOR"), *terminal = getenv("TERM");
    bool colour = isatty(fileno(stream)) && !(refusal && *refusal) && terminal && strcmp(terminal, "dumb") != 0;
    return (TextOutput){stream, sources, path_resolve(sources->arena, "."), colour};
}

static bool write_files(const Output *output, Log *log, Sources *sources)
{
    Error error;
    bool written = true;
    if (output->html && !html_write(output->html, log, sources, output->include_suppressed, &error))
        written = !command_fail("%s", error.message);
    if (!output->include_suppressed)
        review_drop_suppressed(log);
    if (output->sarif && !sarif_write(output->sarif, log, sources, &error))
        written = !command_fail("%s", error.message);
    const char *left_out = NULL;
    if (output->code_scanning && !code_scanning_write(output->code_scanning, log, sources, &left_out, &error))
        written = !command_fail("%s", error.message);
    const TextOutput errors = text_on(stderr, sources);
    if (left_out)
        text_print_remark(&errors, (Range){0}, LEVEL_WARNING, left_out, NULL);
    return written;
}

static bool decides_enough(const Output *output, const Log *log, const TextOutput *errors)
{
    const AccessTotals totals = log_totals(log).accesses;
    const size_t decided = totals.all - totals.undecided;
    if (!output->fail_under || !totals.all ||
        100.0 * (double)decided / (double)totals.all >= decimal_value(output->fail_under))
        return true;
    // Rounding down keeps a near miss from reading as a pass.
    const size_t permille = 1000 * decided / totals.all;
    text_print_remark(errors, (Range){0}, LEVEL_ERROR,
                      arena_format(errors->sources->arena,
                                   "%zu of %zu accesses are decided (%zu.%zu%%), and --fail-under asks for %s%%",
                                   decided, totals.all, permille / 10, permille % 10, output->fail_under),
                      NULL);
    return false;
}

int output_send(const Output *output, Log *log, Sources *sources)
{
    if (output->baseline_path)
        baseline_compare(log, &output->baseline);
    // The files come first, so that a reader who closes the pipe does not cost them.
    bool written = write_files(output, log, sources);
    bool prints_json = has_format(output, "gitlab") || has_format(output, "sarif");
    const TextOutput errors = text_on(stderr, sources), words = text_on(prints_json ? stderr : stdout, sources);
    if (has_format(output, "github"))
        github_print(stdout, log, sources);
    else if (has_format(output, "gitlab"))
        gitlab_print(stdout, log);
    else if (has_format(output, "sarif"))
        fputs(sarif_format(sources->arena, log, sources), stdout);
    else
        text_print_findings(&words, log);
    if (output->coverage)
        text_print_coverage(&words, log);
    fflush(stdout);
    text_print_failures(&errors, log);
    const bool is_enough = decides_enough(output, log, &errors);
    text_print_summary(&words, log);
    if (!written || log->failures.count)
        return EXIT_TROUBLE;
    for (size_t i = 0; !output->exit_zero && i < log->results.findings.count; i++)
        if (finding_is_shown(&log->results.findings.items[i]))
            return EXIT_FINDINGS;
    return is_enough ? EXIT_CLEAN : EXIT_FINDINGS;
}

void output_release(Output *output)
{
    arena_release(&output->baseline.results.arena);
}
