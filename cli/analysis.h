// One run from settings to a reviewed log.
#ifndef CUVET_CLI_ANALYSIS_H
#define CUVET_CLI_ANALYSIS_H

#include "cli/programs.h"
#include "cli/settings.h"
#include "report/source.h"

typedef struct {
    Arena *arena;
    const Settings *settings;
    Config config;
    Cache cache;
    Spool *spool;        // holds all IR text
    Toolchain toolchain; // zeroed when it was not found or not needed
    Units units;         // the source files, with their flags
    SavedUnits saved;    // those that were given as IR
    Moves moves;         // from the files whose text is not on disk to copies that hold it
    Sources sources;
    Log log;
} Analysis;

// Reads the configuration and the build. Call analysis_release afterwards, whatever it returns.
bool analysis_plan(Arena *arena, const Settings *settings, Analysis *analysis, Error *error);
// Fills and reviews the log. What cannot be analysed becomes one of its failures.
void analysis_run(Analysis *analysis);
// What the settings and the planned units name.
ToolChoices analysis_tools(const Analysis *analysis);
void analysis_release(Analysis *analysis);

// The middle of analysis_run: lowers `units`, then adds what the rules find in them to `log`, unreviewed. With `moves`,
// the units' sources are stand-ins, so no results are cached.
void analysis_examine(const Analysis *analysis, Units *units, Moves moves, Log *log);

#endif
