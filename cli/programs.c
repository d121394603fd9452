#include "cli/programs.h"

#include "cli/progress.h"
#include "cli/worker.h"
#include "ir/link.h"
#include "report/sarif.h"
#include "support/process.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    IrUnit ir; // its outline; first, so that a module leads back to its unit
    const SavedUnit *saved;
    size_t ir_bytes;
} ParsedUnit;

// All that a result depends on, unless a unit came without a digest.
typedef struct {
    Digest digest;
    bool is_partial;
} Key;

typedef struct {
    Work work; // first, so that a job is the context for worker_run
    IrProgram program;
    Key key;
    size_t ir_bytes;
} Job;

typedef LIST(Job) Jobs;

typedef struct {
    Arena scratch;
    const ProgramOptions *options;
    Log log;
    LIST(const ParsedUnit *) units;
    size_t done, total; // jobs
} Batch;

static Key start_key(const ProgramOptions *options, const char *architecture)
{
    Key key = {0};
    digest_add_text(&key.digest, "findings " CUVET_VERSION);
    digest_add_text(&key.digest, architecture);
    digest_add(&key.digest, &options->config->rules, sizeof options->config->rules);
    digest_add(&key.digest, &options->config->latent, sizeof options->config->latent);
    digest_add(&key.digest, &options->config->states_extents, sizeof options->config->states_extents);
    digest_add(&key.digest, &options->config->effort, sizeof options->config->effort);
    digest_add(&key.digest, &options->config->max_tensor_elements, sizeof options->config->max_tensor_elements);
    return key;
}

static void key_add_unit(Key *key, const SavedUnit *unit)
{
    key->is_partial |= !unit->digest;
    digest_add_text(&key->digest, unit->digest);
    digest_add_text(&key->digest, unit->architecture);
    digest_add_text(&key->digest, unit->target);
    digest_add(&key->digest, &unit->is_portable, sizeof unit->is_portable);
}

// The parts share the log's arena, which is handed over for the time of the reading.
static bool absorb(Log *log, const char *sarif, Moves moves, Error *error)
{
    Log part = {.results.arena = log->results.arena};
    bool read = sarif_parse(sarif, strlen(sarif), &part, error);
    const char *root = relocate_path(&part.results.arena, moves, part.root);
    if (read && root != part.root) {
        part = (Log){.results.arena = part.results.arena, .root = root};
        read = sarif_parse(sarif, strlen(sarif), &part, error);
    }
    log->results.arena = part.results.arena;
    if (read)
        log_append(log, &part);
    return read;
}

static void record_failure(Batch *batch, const char *file, const char *text)
{
    Arena *arena = &batch->log.results.arena;
    LIST_PUSH(arena, batch->log.failures, (Note){{.file = arena_string(arena, file)}, arena_string(arena, text)});
}

static void outline_unit(Batch *batch, IrPool *pool, const SavedUnit *saved)
{
    Error error;
    const IrUnit *ir = relocate_parse(pool, IR_OUTLINE, batch->options->moves, saved->ir, &error);
    const size_t ir_bytes = strlen(saved->ir);
    spool_evict(batch->options->spool, saved->ir);
    if (!ir) {
        record_failure(batch, saved->file,
                       arena_format(&batch->scratch, "not analysed: damaged IR: %s", error.message));
        return;
    }
    ParsedUnit *unit = ARENA_NEW(&batch->scratch, ParsedUnit);
    *unit = (ParsedUnit){*ir, saved, ir_bytes};
    LIST_PUSH(&batch->scratch, batch->units, unit);
    Arena *arena = &batch->log.results.arena;
    for (size_t i = 0; i < ir->omissions.count; i++) {
        const IrOmission *omission = &ir->omissions.items[i];
        Note note = {omission->at, arena_format(arena, "'%s' is left out: %s", omission->function, omission->reason)};
        note.at.file = arena_string(arena, note.at.file);
        LIST_PUSH(arena, batch->log.omissions, note);
    }
}

static const SavedUnit *saved_unit_of(const IrModule *module)
{
    return ((const ParsedUnit *)module)->saved;
}

static Job make_job(Batch *batch, IrProgram program, const char *architecture)
{
    const Config *config = batch->options->config;
    Job job = {.work = {.spool = batch->options->spool,
                        .moves = batch->options->moves,
                        .options = {architecture, config->rules, config->latent, true, config->effort,
                                    config->max_tensor_elements, 1, config->states_extents},
                        .root = config->root},
               .program = program,
               .key = start_key(batch->options, architecture)};
    for (size_t i = 0; i < program.modules.count; i++) {
        const SavedUnit *unit = saved_unit_of(program.modules.items[i]);
        key_add_unit(&job.key, unit);
        LIST_PUSH(&batch->scratch, job.work.texts, unit->ir);
        job.ir_bytes += ((const ParsedUnit *)program.modules.items[i])->ir_bytes;
    }
    return job;
}

// Whether it is there only to complete the programs of files that were also parsed for nvcc's default.
static bool is_lent(const SavedUnit *unit, const char *architecture)
{
    return unit->is_portable && unit->architecture && strcmp(unit->architecture, architecture) != 0;
}

static bool is_only_lent(IrProgram program, const char *architecture)
{
    bool has_lent = false, has_own = false;
    for (size_t i = 0; i < program.modules.count; i++) {
        const SavedUnit *unit = saved_unit_of(program.modules.items[i]);
        has_lent |= is_lent(unit, architecture);
        has_own |= text_order(unit->architecture, architecture) == 0;
    }
    return has_lent && !has_own;
}

static void link_architecture(Batch *batch, const char *architecture, Jobs *jobs)
{
    LIST(IrLinkInput) inputs = {0};
    for (size_t i = 0; i < batch->units.count; i++) {
        const ParsedUnit *unit = batch->units.items[i];
        const SavedUnit *saved = unit->saved;
        if (!saved->architecture || strcmp(saved->architecture, architecture) == 0 || is_lent(saved, architecture))
            LIST_PUSH(&batch->scratch, inputs, (IrLinkInput){&unit->ir.module, saved->target});
    }
    IrPrograms programs = ir_link(&batch->scratch, inputs.items, inputs.count);
    for (size_t i = 0; i < programs.count; i++)
        if (!is_only_lent(programs.items[i], architecture))
            LIST_PUSH(&batch->scratch, *jobs, make_job(batch, programs.items[i], architecture));
}

static Jobs link_units(Batch *batch)
{
    LIST(const char *) architectures = {0};
    for (size_t i = 0; i < batch->units.count; i++)
        if (batch->units.items[i]->saved->architecture)
            LIST_PUSH(&batch->scratch, architectures, batch->units.items[i]->saved->architecture);
    if (!architectures.count)
        LIST_PUSH(&batch->scratch, architectures, DEFAULT_ARCHITECTURE);
    LIST_SORT_UNIQUE(architectures, text_item_order, text_item_order);
    Jobs jobs = {0};
    for (size_t i = 0; i < architectures.count; i++)
        link_architecture(batch, architectures.items[i], &jobs);
    return jobs;
}

static const char *find_earlier_result(Batch *batch, Key key)
{
    const Log *earlier = batch->options->earlier;
    if (key.is_partial)
        return NULL;
    const char *name = digest_text(&batch->scratch, key.digest);
    for (size_t i = 0; earlier && i < earlier->programs.count; i++)
        if (strcmp(earlier->programs.items[i].key, name) == 0)
            return earlier->programs.items[i].sarif;
    size_t size_bytes;
    return cache_get(batch->options->cache, &batch->scratch, key.digest, &size_bytes);
}

static bool accept_result(Batch *batch, const Job *job, const char *sarif, Moves moves, Error *error)
{
    if (!absorb(&batch->log, sarif, moves, error))
        return false;
    Arena *arena = &batch->log.results.arena;
    if (batch->options->save_programs && !job->key.is_partial)
        LIST_PUSH(arena, batch->log.programs,
                  (SavedProgram){digest_text(arena, job->key.digest), arena_string(arena, sarif)});
    return true;
}

// Results are kept as they come, so that an interrupted run is not lost.
static void on_job_done(Process *process, size_t index, void *context)
{
    (void)index;
    Batch *batch = context;
    const Job *job = process->context;
    if (process_succeeded(process) && !job->key.is_partial)
        cache_put(batch->options->cache, job->key.digest, process->output, process->output_bytes);
    if (batch->options->verbose)
        fputs(process->errors, stderr);
    progress_show("analysing", job->program.modules.items[0]->file, ++batch->done, batch->total, false);
}

// The files of a program that fails are tried one by one, so that only the file at fault is lost.
static void handle_failure(Batch *batch, const Job *job, const char *cause, Jobs *retries)
{
    const IrProgram *program = &job->program;
    const char *file = program->modules.items[0]->file;
    if (program->modules.count == 1) {
        record_failure(batch, file, arena_format(&batch->scratch, "not analysed: %s", cause));
        return;
    }
    record_failure(batch, file,
                   arena_format(&batch->scratch, "the %zu files of its program were analysed one by one: together, %s",
                                program->modules.count, cause));
    for (size_t i = 0; i < program->modules.count; i++) {
        IrProgram alone = {{&program->modules.items[i], 1, 1}};
        LIST_PUSH(&batch->scratch, *retries, make_job(batch, alone, job->work.options.architecture));
    }
}

static int largest_first(const void *left_item, const void *right_item)
{
    const Job *left = left_item, *right = right_item;
    return (left->ir_bytes < right->ir_bytes) - (left->ir_bytes > right->ir_bytes);
}

// The engine's budgets are for each file, so a program of many files may rightly take long.
static unsigned time_limit(const ProgramOptions *options, const Job *job)
{
    enum { FILES_PER_LIMIT = 10 };
    return options->time_limit_seconds * (unsigned)(1 + job->program.modules.count / FILES_PER_LIMIT);
}

// Each program gets its share by size, so one that is most of the build can use them all.
static void share_processors(const Process *processes, size_t count, int processors)
{
    size_t total_bytes = 1;
    for (size_t i = 0; i < count; i++)
        total_bytes += ((const Job *)processes[i].context)->ir_bytes;
    for (size_t i = 0; i < count; i++) {
        Job *job = processes[i].context;
        job->work.options.processes = 1 + (int)((double)processors * (double)job->ir_bytes / (double)total_bytes);
    }
}

// Returns the jobs to try next.
static Jobs run_jobs(Batch *batch, Jobs jobs)
{
    const ProgramOptions *options = batch->options;
    Error error;
    LIST(Process) processes = {0};
    qsort(jobs.items, jobs.count, sizeof(Job), largest_first);
    for (size_t i = 0; i < jobs.count; i++) {
        const char *known = find_earlier_result(batch, jobs.items[i].key);
        if (!known || !accept_result(batch, &jobs.items[i], known, options->moves, &error))
            LIST_PUSH(&batch->scratch, processes,
                      (Process){.function = worker_run,
                                .context = &jobs.items[i],
                                .limit_seconds = time_limit(options, &jobs.items[i])});
    }
    share_processors(processes.items, processes.count, options->jobs);
    batch->total += processes.count;
    processes_run(&batch->scratch, processes.items, processes.count, options->jobs, on_job_done, batch);
    Jobs retries = {0};
    for (size_t i = 0; i < processes.count; i++) {
        const Process *process = &processes.items[i];
        if (!process_succeeded(process))
            error_set(&error, "the analysis %s%s%.*s", process_describe_end(&batch->scratch, process),
                      *process->errors ? ": " : "", (int)strcspn(process->errors, "\n"), process->errors);
        else if (accept_result(batch, process->context, process->output, (Moves){0}, &error))
            continue;
        handle_failure(batch, process->context, error.message, &retries);
    }
    return retries;
}

void programs_analyse(SavedUnits units, const ProgramOptions *options, Log *log)
{
    Batch batch = {.options = options, .log = {.results.arena = log->results.arena, .root = options->config->root}};
    // With nothing changed, one entry answers for the whole run and no IR is parsed.
    Key whole = start_key(options, "all");
    whole.is_partial = options->save_programs || units.count < 2;
    for (size_t i = 0; i < units.count; i++)
        key_add_unit(&whole, &units.items[i]);
    Error error;
    const char *known = find_earlier_result(&batch, whole);
    if (!known || !absorb(&batch.log, known, (Moves){0}, &error)) {
        IrPool pool = {.arena = &batch.scratch};
        for (size_t i = 0; i < units.count; i++)
            outline_unit(&batch, &pool, &units.items[i]);
        ir_pool_close(&pool);
        for (Jobs jobs = link_units(&batch); jobs.count;)
            jobs = run_jobs(&batch, jobs);
        log_normalise(&batch.log);
        if (!whole.is_partial && !batch.log.failures.count && options->cache->folder) {
            const char *sarif = sarif_format(&batch.scratch, &batch.log, NULL);
            cache_put(options->cache, whole.digest, sarif, strlen(sarif));
        }
    }
    log->results.arena = batch.log.results.arena;
    log_append(log, &batch.log);
    arena_release(&batch.scratch);
}
