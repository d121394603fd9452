// Compute Sanitizer's XML records, and which of them show a finding.
#ifndef CUVET_RUNTIME_VERIFY_SANITIZER_H
#define CUVET_RUNTIME_VERIFY_SANITIZER_H

#include "ir/error.h"
#include "report/finding.h"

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

// On false, `records` still has those that ended before the damage, as when the tool was stopped.
bool sanitizer_parse(Arena *arena, const char *text, size_t size_bytes, SanitizerRecords *records, Error *error);
// The first record of `tool` that shows the finding's kind of fault at its place, in words; or NULL. The files under
// `root` were built from copies under `copy`.
const char *sanitizer_evidence(Arena *arena, const SanitizerRecords *records, const char *tool, const Finding *finding,
                               const char *root, const char *copy);
const char *sanitizer_describe(Arena *arena, const SanitizerRecord *record);

#endif
