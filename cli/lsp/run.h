// What the server's child does: analyses one document, with the editor's text in place of the files on disk.
#ifndef CUVET_CLI_LSP_RUN_H
#define CUVET_CLI_LSP_RUN_H

#include "cli/settings.h"

#include <jansson.h>

typedef struct {
    const Settings *settings;
    const json_t *documents; // by URI, each with its "path" and "text"
    const char *uri;
    bool with_program;  // the rest of the document's program is analysed too
    const char *folder; // for this run's files
} DocumentRun;

// The object of cli/lsp/results.h, with "hasProgram": whether a run with the program would see more.
json_t *document_run(Arena *arena, const DocumentRun *run);

#endif
