#include "cli/settings.h"

#include "checks/run.h"
#include "support/file.h"
#include "support/process.h"

enum { DEFAULT_TIME_LIMIT_SECONDS = 300 };

void settings_add_project_options(Arena *arena, Settings *settings, Options *options)
{
    settings->jobs = process_default_jobs();
    settings->time_limit_seconds = DEFAULT_TIME_LIMIT_SECONDS;
    const Option added[] = {
        {"config", 0, "FILE", "use this configuration in place of the project's .cuvet.json",
         .text = &settings->config},
        {"root", 0, "DIR", "write paths relative to DIR (default: the repository's top)", .text = &settings->root},
        {"jobs", 'j', "N", "run N processes at a time (default: one for each processor)", .number = &settings->jobs},
        {"timeout", 0, "SECONDS", "give up on a file or program after this long (default: 300)",
         .number = &settings->time_limit_seconds},
    };
    OPTIONS_ADD(arena, options, added);
}

void settings_add_options(Arena *arena, Settings *settings, Options *options)
{
    const Option first[] = {
        {"build", 'p', "BUILD", "take files and flags from BUILD/compile_commands.json or build.ninja",
         .text = &settings->request.build},
        {"torch", 0, NULL, "parse the files as a PyTorch extension, with the headers that python3 has",
         .flag = &settings->request.uses_torch},
        {"target", 0, "NAME", "with -p, only the files of this CMake target; may be repeated",
         .words = &settings->targets},
        {"arch", 0, "sm_NN,...", "use these architectures' limits (default: the build's, else sm_90)",
         .words = &settings->request.architectures},
        {"rules", 0, "RULE,...", "run these rules only", .words = &settings->only},
        {"enable", 0, "RULE,...", "switch rules on; 'all' stands for every rule", .words = &settings->enabled},
        {"disable", 0, "RULE,...", "switch rules off", .words = &settings->disabled},
        {"latent", 0, NULL, "also report faults that need an extreme input or an unseen caller",
         .flag = &settings->latent},
        {"effort", 0, "FACTOR", "multiply every budget of work by this, from 0.01 to 100 (default: 1)",
         .text = &settings->effort},
    };
    const Option last[] = {
        {"clang", 0, "PROGRAM", "the Clang 22 to parse with", .text = &settings->clang},
        {"cuda-path", 0, "DIR", "the CUDA toolkit", .text = &settings->cuda},
        {"cache-dir", 0, "DIR", "keep results in DIR (default: ~/.cache/cuvet)", .text = &settings->cache_folder},
        {"no-cache", 0, NULL, "neither use nor keep results", .flag = &settings->no_cache},
        {"verbose", 'v', NULL, "print all that Clang says about a file that does not compile",
         .flag = &settings->verbose},
    };
    OPTIONS_ADD(arena, options, first);
    settings_add_project_options(arena, settings, options);
    OPTIONS_ADD(arena, options, last);
}

static bool switch_rules(Config *config, Words lists, bool on, Error *error)
{
    for (size_t i = 0; i < lists.count; i++)
        if (!config_switch_rules(config, lists.items[i], on, error))
            return false;
    return true;
}

bool settings_load_config(Arena *arena, const Settings *settings, Words files, Config *config, Error *error)
{
    const RuleTable table = {checks_rule_count(), checks_rule};
    if (!config_load(arena, table, settings->config, files.items, files.count, config, error))
        return false;
    if (settings->root) {
        if (!file_exists(path_join(arena, settings->root, ".")))
            return error_set(error, "--root needs a folder, which '%s' is not", settings->root);
        config->root = path_resolve(arena, settings->root);
    }
    config->latent |= settings->latent;
    if (settings->effort && !config_set_effort(config, "--effort", settings->effort, error))
        return false;
    if (settings->only.count)
        config->rules = 0;
    return switch_rules(config, settings->only, true, error) && switch_rules(config, settings->enabled, true, error) &&
           switch_rules(config, settings->disabled, false, error);
}
