// What an editor is shown of one document, in the protocol's own shapes.
//
// The object has three arrays: "diagnostics"; "actions", each with the "range" that it is offered in; and "hovers".
#ifndef CUVET_CLI_LSP_RESULTS_H
#define CUVET_CLI_LSP_RESULTS_H

#include "cli/analysis.h"

#include <jansson.h>

// `documents` are those of cli/lsp/run.h.
json_t *results_of_log(Analysis *analysis, const json_t *documents, const char *uri);
// Only a note on the first line, or nothing when `cause` is empty.
json_t *results_of_failure(Arena *arena, const char *cause);

#endif
