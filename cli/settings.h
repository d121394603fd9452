// The options that say what to analyse and how, shared by every subcommand that analyses.
#ifndef CUVET_CLI_SETTINGS_H
#define CUVET_CLI_SETTINGS_H

#include "cli/command.h"
#include "report/config.h"

// The functions below set the defaults in a zeroed one.
typedef struct {
    const char *config, *root;
    int jobs, time_limit_seconds;

    FrontRequest request; // give its `files` and `flags` to options_parse
    Words targets, only, enabled, disabled;
    const char *clang, *cuda, *cache_folder, *effort;
    bool latent, no_cache, verbose;

    // Only `cuvet check` and `cuvet merge` offer these.
    const char *shard, *ir_folder;
    bool keep_suppressed;
} Settings;

// The options for the first group, and for the first two.
void settings_add_project_options(Arena *arena, Settings *settings, Options *options);
void settings_add_options(Arena *arena, Settings *settings, Options *options);
// The configuration of the project that holds `files`, with the settings on top.
bool settings_load_config(Arena *arena, const Settings *settings, Words files, Config *config, Error *error);

#endif
