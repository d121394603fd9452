// One page that needs nothing else: the log, the sources it speaks of, and the viewer from report/page/.
#ifndef CUVET_REPORT_HTML_H
#define CUVET_REPORT_HTML_H

#include "ir/error.h"
#include "report/log.h"
#include "report/source.h"

// Suppressed findings are always marked in the sources, and stand among the findings with `lists_suppressed`.
bool html_write(const char *path, const Log *log, Sources *sources, bool lists_suppressed, Error *error);

#endif
