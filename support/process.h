// Child processes with a time limit and captured output. Nothing goes through a shell.
#ifndef CUVET_SUPPORT_PROCESS_H
#define CUVET_SUPPORT_PROCESS_H

#include "ir/arena.h"

#include <stdbool.h>

typedef enum { PROCESS_NOT_STARTED, PROCESS_EXITED, PROCESS_SIGNALLED, PROCESS_TIMED_OUT } ProcessEnd;

// Fill the first group and zero the rest.
typedef struct {
    const char *const *argv;        // ends with NULL; argv[0] is looked up in PATH
    int (*function)(void *context); // in place of `argv`: runs in a copy of this process and gives its exit status
    void *context;                  // for `function` and the caller
    const char *folder;             // to run in; NULL for the current one
    const char *const *environment; // "NAME=VALUE" entries to add, ending with NULL; may be NULL
    const char *input;              // the file to read as standard input; NULL for none
    double limit_seconds;           // 0 for no limit
    // Called now and then while the process runs; may be NULL.
    void (*on_tick)(void *context, double seconds);

    ProcessEnd end;
    int status;                  // the exit status, the signal, or the errno value that kept it from starting
    const char *output, *errors; // standard output and standard error, each with a NUL after it
    size_t output_bytes, errors_bytes;
    double seconds;
} Process;

// Output past this is dropped.
enum { PROCESS_MAX_OUTPUT_BYTES = 512 << 20 };

// Called in the parent as each process ends.
typedef void ProcessDone(Process *process, size_t index, void *context);

// Starts them in order, `jobs` at a time, and returns when all have ended. Whatever a process started is killed with
// it. An interrupt kills them all before it takes its usual course. `done` may be NULL.
void processes_run(Arena *arena, Process *processes, size_t count, int jobs, ProcessDone *done, void *context);
// Runs one; true when it exited with 0.
bool process_run(Arena *arena, Process *process);
bool process_succeeded(const Process *process);
// How it ended, to follow its name: "exited with status 1", "was stopped after 60 s".
const char *process_describe_end(Arena *arena, const Process *process);
// The processors that this process may use.
int process_default_jobs(void);

#endif
