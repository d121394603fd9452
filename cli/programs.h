// The back half of `cuvet check`: links IR into programs and runs the rules on each in a process of its own.
#ifndef CUVET_CLI_PROGRAMS_H
#define CUVET_CLI_PROGRAMS_H

#include "cli/build/cache.h"
#include "cli/relocate.h"
#include "report/config.h"
#include "support/spool.h"

// For files that no build, flag or configuration gives an architecture.
#define DEFAULT_ARCHITECTURE "sm_90"

typedef LIST(SavedUnit) SavedUnits;

typedef struct {
    const Config *config;
    const Cache *cache; // holds the results of programs whose units all have a digest
    int jobs;
    int time_limit_seconds; // for each program
    bool verbose;           // pass on what the analysis prints
    Moves moves;            // applied to the paths in the IR
    const Log *earlier;     // whose saved programs need no second analysis; may be NULL
    bool save_programs;     // in the log, for `cuvet merge`
    const Spool *spool;     // that holds the units' IR; may be NULL
} ProgramOptions;

// Adds findings, accesses, omissions, failures and the files analysed to `log`, unreviewed.
void programs_analyse(SavedUnits units, const ProgramOptions *options, Log *log);

#endif
