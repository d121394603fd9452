// Which document is analysed next, and the child that does it.
//
// A document is a JSON object with "path", "text", "version" and "results". The rest of its members are this file's.
#ifndef CUVET_CLI_LSP_SCHEDULE_H
#define CUVET_CLI_LSP_SCHEDULE_H

#include "cli/settings.h"

#include <jansson.h>
#include <sys/types.h>

// Set the first two and zero the rest.
typedef struct {
    const Settings *settings;
    json_t *documents; // by URI

    pid_t child; // 0 when none runs
    int watch;   // a pipe that the child's end closes
    Arena arena; // of the current run
    const char *uri, *folder;
    bool with_program;
    double started_seconds;
} Schedule;

// The document needs a run, soon. One that is under way for it, or for a whole program, is stale and is stopped.
void schedule_touch(Schedule *schedule, const char *uri);
// Stops the run for this document; with NULL, any.
void schedule_cancel(Schedule *schedule, const char *uri);
// Starts a run if one is due. Gives the milliseconds until one will be, or -1.
int schedule_advance(Schedule *schedule);
// Call it when `watch` can be read. Sets the document's results, and publishes them.
void schedule_finish(Schedule *schedule);
void publish_diagnostics(const char *uri, const json_t *document);

#endif
