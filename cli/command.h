// The subcommands, and how they read their options.
#ifndef CUVET_CLI_COMMAND_H
#define CUVET_CLI_COMMAND_H

#include "cli/build/front.h"

enum { EXIT_CLEAN = 0, EXIT_FINDINGS = 1, EXIT_TROUBLE = 2 };

typedef struct Command Command;

typedef struct {
    Arena *arena; // lives as long as the command runs
    const Command *command;
    int argc;
    char **argv; // argv[0] is the subcommand's name
} Invocation;

struct Command {
    const char *name;
    const char *usage; // what follows the name
    const char *summary;
    int (*run)(const Invocation *invocation); // gives the exit status
};

extern const Command command_bundle, command_check, command_doctor, command_explain, command_fix, command_lsp,
    command_merge, command_rules, command_verify;

// Set exactly one of the four targets.
typedef struct {
    const char *name;  // "jobs" for --jobs
    char letter;       // 'j' for -j, or 0
    const char *value; // "N", for the help; NULL with `flag`
    const char *help;
    bool *flag;
    const char **text;
    int *number;  // 1 or more
    Words *words; // one for each time that it is given
} Option;

typedef LIST(Option) Options;

#define OPTIONS_ADD(arena, options, array) options_add((arena), (options), (array), COUNT(array))
void options_add(Arena *arena, Options *options, const Option *added, size_t count);
// Stores each option in its target, the other arguments in `operands`, and those after `--` in `flags`, or with NULL in
// `operands` too. On false the help or an error has been printed, and the command ends with `*status`.
bool options_parse(const Invocation *invocation, Options options, Words *operands, Words *flags, int *status);

// Reads the I/N of --shard.
bool shard_parse(const char *text, int *shard, int *shard_count, Error *error);

// Prints "cuvet: error: ..." and returns EXIT_TROUBLE.
int command_fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
