// From raw findings to what the user is told.
#ifndef CUVET_REPORT_REVIEW_H
#define CUVET_REPORT_REVIEW_H

#include "report/config.h"
#include "report/source.h"

typedef struct {
    bool keep_suppressed; // leave suppressed findings in the log, with their reasons
    bool report_unused;   // right only when every file that could give a finding was in view
} ReviewOptions;

// Sets the log's root, rules and `latent` from `config`, normalises it, drops what lies in excluded paths, gives each
// finding its level and fingerprints, and applies the suppression comments. `sources` must outlive the log.
void review_log(Log *log, const Config *config, Sources *sources, ReviewOptions options);
// For a log that was reviewed with `keep_suppressed`. They stay counted.
void review_drop_suppressed(Log *log);

#endif
