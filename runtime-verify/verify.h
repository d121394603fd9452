// Verifies a bundle's findings on the GPU at hand.
#ifndef CUVET_RUNTIME_VERIFY_VERIFY_H
#define CUVET_RUNTIME_VERIFY_VERIFY_H

#include "ir/error.h"

typedef struct {
    const char *bundle;
    const char *output; // the folder for verified.sarif, junit.xml and reproducers
    const char *keep;   // a folder in which to keep the patched sources, programs and records; may be NULL
    int jobs;
    int limit_seconds;      // for each run of a program
    int shard, shard_count; // from 1; 0 and 0 for all
    bool no_probe, no_sanitizer;
    bool no_program, no_reproducer;
    bool build_only; // compile each probe and run nothing
} VerifyOptions;

enum { VERIFY_DEFAULT_LIMIT_SECONDS = 60 };

// Prints progress, then the table. Gives the exit status; with 2, `error` may say why, and is else empty.
int verify_run(const VerifyOptions *options, Error *error);

#endif
