// What a child process does to analyse one program.
#ifndef CUVET_CLI_WORKER_H
#define CUVET_CLI_WORKER_H

#include "checks/run.h"

typedef struct {
    IrProgram program;
    RunOptions options;
    const char *root; // of the log that it prints
} Work;

// A Process.function for a Work: prints a SARIF log and gives 0, or prints the cause on standard error.
int worker_run(void *work);

#endif
