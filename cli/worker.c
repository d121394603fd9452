#include "cli/worker.h"

#include "ir/passes.h"
#include "report/sarif.h"

#include <malloc.h>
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

static bool load(Attempt *attempt, IrProgram *program)
{
    const Work *work = attempt->work;
    IrPool pool = {.arena = &attempt->arena};
    Error cause;
    for (size_t i = 0; i < work->texts.count; i++) {
        const IrUnit *unit = relocate_parse(&pool, IR_WHOLE, work->moves, work->texts.items[i], &cause);
        spool_evict(work->spool, work->texts.items[i]);
        if (!unit)
            break;
        LIST_PUSH(&attempt->arena, program->modules, &unit->module);
        LIST_PUSH(&attempt->arena, attempt->log.files, unit->module.file);
    }
    ir_pool_close(&pool);
    return program->modules.count == work->texts.count || error_set(&attempt->error, "damaged IR: %s", cause.message);
}

static void *analyse(void *context)
{
    Attempt *attempt = context;
    const Work *work = attempt->work;
    IrProgram program = {0};
    if (!load(attempt, &program))
        return NULL;
    program = ir_separate_sides(&attempt->arena, program);
    // The allocator would keep what loading has freed, in this process and in each that it starts.
    malloc_trim(0);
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
