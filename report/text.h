// A log as a compiler would print it. The caller checks the stream for errors.
#ifndef CUVET_REPORT_TEXT_H
#define CUVET_REPORT_TEXT_H

#include "report/source.h"
#include "report/totals.h"

#include <stdio.h>

typedef struct {
    FILE *stream;
    Sources *sources;
    const char *folder; // paths under it are printed relative to it
    bool colour;
} TextOutput;

enum { TEXT_CONSEQUENCES = 3 }; // that a finding shows

// The note that counts the consequences which are not shown; NULL when all are.
const char *text_more_consequences(Arena *arena, const Finding *finding);
// One line in the form of a diagnostic. `rule` may be NULL.
void text_print_remark(const TextOutput *output, Range at, Level level, const char *text, const char *rule);
void text_print_heading(const TextOutput *output, const char *text);
// The source line, with the range underlined.
void text_print_quote(const TextOutput *output, Range at);
// The findings that are shown, then the suppressed ones that the log keeps, then faulty suppression comments.
void text_print_findings(const TextOutput *output, const Log *log);
// Each need, the undecided accesses by cause, the launches that were not checked, assumptions and spent budgets.
void text_print_coverage(const TextOutput *output, const Log *log);
// What was not analysed, and why.
void text_print_failures(const TextOutput *output, const Log *log);
// The accesses by memory space, the findings by rule, and a last line with every total.
void text_print_summary(const TextOutput *output, const Log *log);

#endif
