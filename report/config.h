// A project's root and its .cuvet.json, for the command and the plugin alike.
#ifndef CUVET_REPORT_CONFIG_H
#define CUVET_REPORT_CONFIG_H

#include "ir/error.h"
#include "report/log.h"

enum { CONFIG_VERSION = 1, CONFIG_MAX_RULES = 64 };
#define CONFIG_LEAST_EFFORT 0.01
#define CONFIG_MOST_EFFORT 100.0

typedef struct {
    RuleTable table;
    const char *path; // NULL when the project has no configuration
    const char *root; // the repository's top, else the configuration's folder, else the nearest folder that will do
    uint64_t rules;   // bit i switches on table.at(i)
    Level levels[CONFIG_MAX_RULES];
    bool latent;
    bool states_extents;              // of proved accesses; only the language server sets it
    double effort;                    // the factor on the engine's budgets of work
    int64_t max_tensor_elements;      // 0 when not set
    LIST(const char *) architectures; // known ones; empty when the build decides
    LIST(const char *) excluded;      // patterns, from the configuration's folder
} Config;

// Finds the root of the project that holds `files` (resolved paths; there may be none) and reads `path`, or with NULL
// that project's .cuvet.json if it has one. On false, `error` names the file and the key at fault.
bool config_load(Arena *arena, RuleTable table, const char *path, const char *const *files, size_t file_count,
                 Config *config, Error *error);
// The defaults, changed by `text`. Sets neither `path` nor `root`.
bool config_parse(Arena *arena, RuleTable table, const char *text, size_t size_bytes, Config *config, Error *error);
// Switches the rules of a comma-separated list, where "all" stands for every rule. An unknown one is an error that
// lists the known ones.
bool config_switch_rules(Config *config, const char *list, bool on, Error *error);
// `name` is the option or key to blame when `text` is not a number in range.
bool config_set_effort(Config *config, const char *name, const char *text, Error *error);
bool config_excludes(const Config *config, const char *file);

#endif
