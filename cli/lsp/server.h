// The language server. It keeps the editor's documents, and has one child at a time analyse one of them. All that it
// knows of findings is the JSON that such a child has written, so a child that crashes or is killed costs its own run.
#ifndef CUVET_CLI_LSP_SERVER_H
#define CUVET_CLI_LSP_SERVER_H

#include "cli/settings.h"

// Serves until the editor says `exit` or closes the input. Gives the exit status.
int server_run(const Settings *settings);

#endif
