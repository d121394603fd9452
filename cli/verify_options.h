// The options of a run on a GPU, shared by `cuvet verify` and cuvet-verify.
#ifndef CUVET_CLI_VERIFY_OPTIONS_H
#define CUVET_CLI_VERIFY_OPTIONS_H

#include "cli/command.h"
#include "runtime-verify/verify.h"

typedef struct {
    VerifyOptions run;
    const char *shard, *route;
} VerifySettings;

// Sets the defaults in zeroed settings.
void verify_add_options(Arena *arena, VerifySettings *settings, Options *options);
// Gives the exit status.
int verify_bundle(Arena *arena, const VerifySettings *settings, const char *bundle, int jobs);

#endif
