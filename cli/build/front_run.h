// What the steps of front_lower share.
#ifndef CUVET_CLI_BUILD_FRONT_RUN_H
#define CUVET_CLI_BUILD_FRONT_RUN_H

#include "cli/build/freshness.h"
#include "cli/build/front.h"
#include "support/process.h"

// The prelude, precompiled for one architecture and set of flags.
typedef struct {
    Words command;
    Digest key;
    Inputs inputs;       // `text` is NULL until they are known
    const char *path;    // of this run's copy; NULL until a job needs it
    const char *problem; // why it cannot be made
    bool has_torch;
    bool is_wanted; // by the next call of preludes_prepare
} Prelude;

// Library headers, precompiled for this run alone.
typedef struct {
    Words names;
    const char *path;
    Inputs inputs;
} Shared;

typedef struct {
    const Unit *unit;
    const Prelude *prelude; // may be NULL
    const Shared *shared;   // set by sharing_prepare; NULL when none pays
} Sharer;

typedef struct {
    Arena *arena;
    const FrontOptions *options;
    Freshness freshness;
    Digest tools;       // of Clang and the plugin
    const char *folder; // for temporary files; NULL until one is needed
    Error folder_error;
    size_t file_count;
    LIST(Prelude *) preludes;
    size_t done, total; // units
} FrontRun;

FrontRun front_run_start(Arena *arena, const FrontOptions *options);
void front_run_end(FrontRun *run);
// Gives each unit the results of its one pass. Those of one file follow one another.
void front_run_units(FrontRun *run, Unit *units, size_t count);
bool units_differ_only_in_architecture(const Unit *left, const Unit *right);

Digest front_run_key(const FrontRun *run, Words command);
// A new name in the run's folder; NULL when that cannot be made, and then `folder_error` says why.
const char *front_run_file(FrontRun *run, const char *suffix);
// The bytes of a file that a job wrote, which is then removed; NULL when there is none.
const char *front_run_take(Arena *arena, const char *path, size_t *size_bytes);
Process front_run_process(const FrontRun *run, const char *const *argv, void *context);
// Why a Clang job failed, or else the first error that it reported; NULL when all went well.
const char *front_run_problem(FrontRun *run, const Process *process);

// The one that the unit uses, with its inputs if the cache knows them and they are fresh. `torch_header` may be NULL,
// and then a host file has none.
Prelude *prelude_of(FrontRun *run, const Unit *unit, const char *torch_header);
// Gives each wanted prelude its inputs and a path, from the cache or from Clang, or else a problem.
void preludes_prepare(FrontRun *run);
// The preludes are prepared already.
void sharing_prepare(FrontRun *run, Sharer *sharers, size_t count);

#endif
