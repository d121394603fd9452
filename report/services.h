// A reviewed log in the forms that code-review services read. The caller checks the stream for errors.
#ifndef CUVET_REPORT_SERVICES_H
#define CUVET_REPORT_SERVICES_H

#include "report/log.h"
#include "report/source.h"

#include <stdio.h>

// GitHub Actions annotations: the findings that are shown, faulty suppression comments and failures.
void github_print(FILE *stream, const Log *log, Sources *sources);
// A GitLab Code Quality report: the same, as one JSON array.
void gitlab_print(FILE *stream, const Log *log);

#endif
