// What a child process does to analyse one program.
#ifndef CUVET_CLI_WORKER_H
#define CUVET_CLI_WORKER_H

#include "checks/run.h"
#include "cli/relocate.h"
#include "support/spool.h"

typedef struct {
    LIST(const char *) texts; // the IR of the program's modules, in their order
    const Spool *spool;       // that may hold them
    Moves moves;
    RunOptions options;
    const char *root; // of the log that it prints
} Work;

// A Process.function for a Work: prints a SARIF log and gives 0, or prints the cause on standard error.
int worker_run(void *work);

#endif
