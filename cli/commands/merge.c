#include "checks/run.h"
#include "cli/output.h"
#include "cli/programs.h"
#include "report/review.h"
#include "report/sarif.h"
#include "support/file.h"

#include <glob.h>
#include <string.h>

typedef struct {
    Arena *arena;
    Settings settings;
    const char *checkout; // the project that the user stands in
    LIST(Log) parts;
    Spool spool;
    Moves moves;
    Config config;
    Log log;
} Merge;

static void add_logs_of_folder(Arena *arena, const char *folder, Words *paths)
{
    char *pattern = arena_alloc(arena, 2 * strlen(folder) + sizeof "/*.sarif"), *end = pattern;
    for (; *folder; folder++) {
        if (strchr("*?[\\", *folder))
            *end++ = '\\';
        *end++ = *folder;
    }
    stpcpy(end, "/*.sarif");
    glob_t found = {0};
    if (glob(pattern, 0, NULL, &found) == 0)
        for (size_t i = 0; i < found.gl_pathc; i++)
            LIST_PUSH(arena, *paths, path_resolve(arena, found.gl_pathv[i]));
    globfree(&found);
}

// An earlier result in the same folder is not one of the parts.
static Words list_logs(Arena *arena, Words operands, const char *result)
{
    Words paths = {0};
    for (size_t i = 0; i < operands.count; i++) {
        Words found = {0};
        if (file_exists(path_join(arena, operands.items[i], ".")))
            add_logs_of_folder(arena, operands.items[i], &found);
        else
            LIST_PUSH(arena, paths, path_resolve(arena, operands.items[i]));
        for (size_t k = 0; k < found.count; k++)
            if (!result || strcmp(found.items[k], path_resolve(arena, result)) != 0)
                LIST_PUSH(arena, paths, found.items[k]);
    }
    LIST_SORT_UNIQUE(paths, text_item_order, text_item_order);
    return paths;
}

// Whether the log was made in another copy of the checkout.
static bool belongs_to_checkout(const Merge *merge, const Log *part)
{
    if (!part->root || strcmp(part->root, merge->checkout) == 0)
        return false;
    if (path_inside(merge->checkout, part->root) && file_exists(part->root))
        return false;
    size_t here = 0, missing = 0;
    for (size_t i = 0; i < part->files.count; i++) {
        const char *inside = path_inside(part->root, part->files.items[i]);
        if (inside)
            *(file_exists(path_join(merge->arena, merge->checkout, inside)) ? &here : &missing) += 1;
    }
    return (here && !missing) || !file_exists(part->root);
}

static bool read_part(Merge *merge, const char *path, Error *error)
{
    LIST_PUSH(merge->arena, merge->parts, (Log){.spool = &merge->spool});
    Log *part = &merge->parts.items[merge->parts.count - 1];
    if (!sarif_read(path, part, error))
        return false;
    if (!belongs_to_checkout(merge, part))
        return true;
    LIST_PUSH(merge->arena, merge->moves, (Move){part->root, merge->checkout});
    *part = (Log){.results.arena = part->results.arena, .root = merge->checkout, .spool = &merge->spool};
    return sarif_read(path, part, error);
}

// The rules and the effort are those that the logs were made with; levels and excluded paths are the project's.
static bool load_config(Merge *merge, Error *error)
{
    Words files = {0};
    uint64_t rules = 0;
    bool latent = false;
    double effort = 0;
    for (size_t i = 0; i < merge->parts.count; i++) {
        const Log *part = &merge->parts.items[i];
        for (size_t k = 0; k < part->files.count; k++)
            LIST_PUSH(merge->arena, files, part->files.items[k]);
        for (size_t k = 0; k < part->rules.count; k++) {
            int index = checks_find_rule(part->rules.items[k].id);
            if (index < 0)
                return error_set(error, "a log has the rule '%s', which this cuvet lacks", part->rules.items[k].id);
            rules |= UINT64_C(1) << index;
        }
        latent |= part->latent;
        effort = part->effort > effort ? part->effort : effort;
    }
    if (!settings_load_config(merge->arena, &merge->settings, files, &merge->config, error))
        return false;
    merge->config.rules = rules;
    merge->config.latent = latent;
    if (effort >= CONFIG_LEAST_EFFORT && effort <= CONFIG_MOST_EFFORT)
        merge->config.effort = effort;
    return true;
}

static void record_failure(Merge *merge, const char *file, const char *text)
{
    LIST_PUSH(&merge->log.results.arena, merge->log.failures, (Note){{.file = file}, text});
}

// True when the parts are the shards of one run and nothing else.
static bool check_shards(Merge *merge)
{
    int count = 0;
    for (size_t i = 0; i < merge->parts.count; i++)
        count = merge->parts.items[i].shard_count > count ? merge->parts.items[i].shard_count : count;
    for (int shard = 1; shard <= count; shard++) {
        bool present = false;
        for (size_t i = 0; i < merge->parts.count; i++)
            present |= merge->parts.items[i].shard == shard && merge->parts.items[i].shard_count == count;
        if (!present) {
            record_failure(merge, NULL, arena_format(merge->arena, "the log of shard %d/%d is missing", shard, count));
            return false;
        }
    }
    return (size_t)count == merge->parts.count;
}

// What a log with IR says of its own files gives way to the analysis of all the IR together.
static void join_parts(Merge *merge)
{
    Log linked = {0};
    for (size_t i = 0; i < merge->parts.count; i++) {
        Log part = merge->parts.items[i];
        if (part.units.count) {
            log_append(&linked, &(Log){.units = part.units, .programs = part.programs});
            part = (Log){.failures = part.failures};
        }
        log_append(&merge->log, &part);
    }
    log_normalise(&linked);
    SavedUnits units = {0};
    for (size_t i = 0; i < linked.units.count; i++) {
        const SavedUnit *unit = &linked.units.items[i];
        if (file_exists(unit->file))
            LIST_PUSH(merge->arena, units, *unit);
        else
            record_failure(merge, unit->file,
                           "not analysed: the file is missing; merge in the checkout, or give --root");
    }
    const ProgramOptions options = {.config = &merge->config,
                                    .cache = &(Cache){0},
                                    .jobs = merge->settings.jobs,
                                    .time_limit_seconds = merge->settings.time_limit_seconds,
                                    .moves = merge->moves,
                                    .earlier = &linked,
                                    .spool = &merge->spool};
    programs_analyse(units, &options, &merge->log);
    arena_release(&linked.results.arena);
}

static int merge_logs(Merge *merge, Words paths, Output *output)
{
    Error error;
    if (!paths.count)
        return command_fail("name the logs to merge, or a folder that holds some");
    if (!settings_load_config(merge->arena, &merge->settings, (Words){0}, &merge->config, &error))
        return command_fail("%s", error.message);
    merge->checkout = merge->config.root;
    for (size_t i = 0; i < paths.count; i++)
        if (!read_part(merge, paths.items[i], &error))
            return command_fail("%s", error.message);
    if (!load_config(merge, &error) || !output_prepare(output, merge->config.root, &error))
        return command_fail("%s", error.message);
    bool is_whole_run = check_shards(merge);
    join_parts(merge);
    for (size_t i = 0; i < merge->log.results.findings.count; i++)
        merge->log.results.findings.items[i].review.baseline = BASELINE_NONE;
    Sources sources = {.arena = merge->arena};
    review_log(&merge->log, &merge->config, &sources,
               (ReviewOptions){merge->settings.keep_suppressed, is_whole_run && !merge->log.failures.count});
    return output_send(output, &merge->log, &sources);
}

static int merge_command(const Invocation *invocation)
{
    Merge merge = {.arena = invocation->arena};
    Output output = {0};
    Options options = {0};
    output_add_options(merge.arena, &output, &merge.settings, &options);
    settings_add_project_options(merge.arena, &merge.settings, &options);
    Words operands = {0};
    int status;
    if (options_parse(invocation, options, &operands, NULL, &status))
        status = merge_logs(&merge, list_logs(merge.arena, operands, output.sarif), &output);
    for (size_t i = 0; i < merge.parts.count; i++)
        arena_release(&merge.parts.items[i].results.arena);
    arena_release(&merge.log.results.arena);
    spool_release(&merge.spool);
    output_release(&output);
    return status;
}

const Command command_merge = {"merge", "LOG... | FOLDER [OPTION...]",
                               "Join the logs of shards or of the plugin, and find the faults that span them.",
                               merge_command};
