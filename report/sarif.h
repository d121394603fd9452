// SARIF 2.1.0. A log that is written and read back is the same, but for bytes of its texts that are not UTF-8.
#ifndef CUVET_REPORT_SARIF_H
#define CUVET_REPORT_SARIF_H

#include "ir/error.h"
#include "report/log.h"
#include "report/source.h"

// Of what cuvet keeps in `properties`. Each version only adds to the earlier ones.
enum { SARIF_FORMAT_VERSION = 2 };

// The log as JSON text in `arena`. `sources` turns byte columns into UTF-16 columns; with NULL they stay as they are.
char *sarif_format(Arena *arena, const Log *log, Sources *sources);
// The same into a file, atomically.
bool sarif_write(const char *path, const Log *log, Sources *sources, Error *error);

// Fills a zeroed log, which the caller releases even on failure. Relative paths are taken from `log->root` when that is
// set, and else from the root that the text names. Anything but a whole log of cuvet's is an error.
bool sarif_parse(const char *text, size_t size_bytes, Log *log, Error *error);
bool sarif_read(const char *path, Log *log, Error *error);

#endif
