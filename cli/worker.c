#include "cli/worker.h"

#include "ir/passes.h"
#include "report/sarif.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const Work *work;
    Arena arena;
    Log log;
    Error error;
    bool succeeded;
} Attempt;

static void *analyse(void *context)
{
    Attempt *attempt = context;
    const Work *work = attempt->work;
    const IrProgram program = ir_separate_sides(&attempt->arena, work->program);
    attempt->succeeded = checks_run(&program, &work->options, &attempt->log.results, &attempt->error);
    return NULL;
}

static bool analyse_on_large_stack(Attempt *attempt)
{
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, CHECKS_STACK_BYTES);
    int failure = pthread_create(&thread, &attributes, analyse, attempt);
    pthread_attr_destroy(&attributes);
    if (failure)
        return error_set(&attempt->error, "cannot start a thread: %s", strerror(failure));
    pthread_join(thread, NULL);
    return attempt->succeeded;
}

// The process ends on return, so nothing is released.
int worker_run(void *work)
{
    Attempt attempt = {.work = work};
    if (!analyse_on_large_stack(&attempt)) {
        fputs(attempt.error.message, stderr);
        return EXIT_FAILURE;
    }
    Log *log = &attempt.log;
    log->root = attempt.work->root;
    const IrProgram *program = &attempt.work->program;
    for (size_t i = 0; i < program->modules.count; i++)
        LIST_PUSH(&log->results.arena, log->files, program->modules.items[i]->file);
    LIST_PUSH(&log->results.arena, log->architectures, attempt.work->options.architecture);
    size_t placed = 0;
    for (size_t i = 0; i < log->results.findings.count; i++)
        if (log->results.findings.items[i].at.file && log->results.findings.items[i].at.line)
            log->results.findings.items[placed++] = log->results.findings.items[i];
    log->results.findings.count = placed;
    log_normalise(log);
    fputs(sarif_format(&log->results.arena, log, NULL), stdout);
    return EXIT_SUCCESS;
}
