// The options that say where a log goes, and the sending of it there.
#ifndef CUVET_CLI_OUTPUT_H
#define CUVET_CLI_OUTPUT_H

#include "cli/settings.h"
#include "report/source.h"

// Start with a zeroed one, and end with output_release.
typedef struct {
    const char *sarif, *code_scanning, *html, *format, *baseline_path, *fail_under;
    bool coverage, exit_zero, include_suppressed;
    Log baseline;
} Output;

void output_add_options(Arena *arena, Output *output, Settings *settings, Options *options);
// Checks the options and reads the baseline, so that a mistake shows before a long run.
bool output_prepare(Output *output, const char *root, Error *error);
// Compares a reviewed log with the baseline, prints and writes it, and gives the exit status.
int output_send(const Output *output, Log *log, Sources *sources);
void output_release(Output *output);

#endif
