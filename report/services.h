// A reviewed log in the forms that code-review services read. The caller checks the stream for errors.
#ifndef CUVET_REPORT_SERVICES_H
#define CUVET_REPORT_SERVICES_H

#include "ir/error.h"
#include "report/log.h"
#include "report/source.h"

#include <stdio.h>

// GitHub Actions annotations: the findings that are shown, faulty suppression comments and failures.
void github_print(FILE *stream, const Log *log, Sources *sources);
// A GitLab Code Quality report: the same, as one JSON array.
void gitlab_print(FILE *stream, const Log *log);

// Writes the log for an upload to GitHub code scanning, atomically: SARIF that is within GitHub's limits, and that a
// file which was not analysed does not make a failed run. `left_out` gets a sentence on what did not fit, or NULL; it
// lives in the arena of `sources`.
bool code_scanning_write(const char *path, const Log *log, Sources *sources, const char **left_out, Error *error);

#endif
