// Compute Sanitizer's command line, its XML records, and which of them show a finding.
#ifndef CUVET_RUNTIME_VERIFY_SANITIZER_H
#define CUVET_RUNTIME_VERIFY_SANITIZER_H

#include "ir/error.h"
#include "runtime-verify/subject.h"

typedef struct {
    const char *path;
    uint32_t line;
} RecordPlace;

typedef LIST(RecordPlace) RecordPlaces;

// Texts are empty where the record has none.
typedef struct {
    const char *kind, *text, *direction;
    const char *thread, *block; // "1,0,0"
    RecordPlaces places;        // in device code, innermost first; for a race, those of each access
    RecordPlaces host_places;   // of the launch, when the tool was asked for them
} SanitizerRecord;

typedef LIST(SanitizerRecord) SanitizerRecords;

// The words to put before a program, so that the records go to `path` at its end, and to `path`.log as they come.
// Releases differ in their options, so `help` is what this one printed for --help.
Strings sanitizer_command(Arena *arena, const char *help, const char *tool, const char *path, bool with_host_frames);
// Whether such a log names a line of the finding's own place.
bool sanitizer_log_names(Arena *arena, const char *log, const Finding *finding);
// On false, `records` still has those that ended before the damage, as when the tool was stopped.
bool sanitizer_parse(Arena *arena, const char *text, size_t size_bytes, SanitizerRecords *records, Error *error);

typedef struct {
    const char *tool;
    const Finding *finding;
    Sources *sources;
    const char *root, *copy; // the files under the first were built from copies under the second
} SanitizerQuestion;

// The first record that shows the finding's kind of fault at its place, in words; or NULL.
const char *sanitizer_evidence(Arena *arena, const SanitizerRecords *records, const SanitizerQuestion *question);
const char *sanitizer_describe(Arena *arena, const SanitizerRecord *record);

#endif
