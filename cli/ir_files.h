// IR kept in files named SOURCE.ARCHITECTURE.ir, with "host" for the architecture of plain C and C++.
#ifndef CUVET_CLI_IR_FILES_H
#define CUVET_CLI_IR_FILES_H

#include "cli/build/front.h"
#include "cli/programs.h"

bool ir_file_is_named(const char *path);
// Adds a unit for each of `architectures`, or with none for the one in its name, or else the default. A file that
// cannot be used becomes a failure in `log`.
void ir_file_load(Arena *arena, Spool *spool, const char *path, Words architectures, SavedUnits *units, Log *log);
// Under `folder`, at the source's path from `root`. A failure goes into `log`.
void ir_file_save(const char *folder, const char *root, const SavedUnit *unit, Log *log);

#endif
