#include "cli/analysis.h"

#include "checks/run.h"
#include "cli/ir_files.h"
#include "cli/progress.h"
#include "report/review.h"
#include "support/file.h"

#include <stdlib.h>
#include <string.h>

static bool split_architectures(Arena *arena, Words lists, Words *names, Error *error)
{
    *names = (Words){0};
    for (size_t i = 0; i < lists.count; i++) {
        for (char *rest = arena_string(arena, lists.items[i]); rest;) {
            const char *name = strsep(&rest, ",");
            if (!checks_know_architecture(name, error))
                return false;
            LIST_PUSH(arena, *names, name);
        }
    }
    return true;
}

static Words planned_files(const Analysis *analysis)
{
    Words files = {0};
    for (size_t i = 0; i < analysis->units.count; i++)
        LIST_PUSH(analysis->arena, files, analysis->units.items[i].file);
    for (size_t i = 0; i < analysis->saved.count; i++)
        LIST_PUSH(analysis->arena, files, analysis->saved.items[i].file);
    LIST_SORT_UNIQUE(files, text_item_order, text_item_order);
    return files;
}

static bool select_targets(Analysis *analysis, Error *error)
{
    Words targets = analysis->settings->targets;
    size_t kept = 0;
    for (size_t i = 0; i < analysis->units.count; i++) {
        bool is_wanted = !targets.count;
        const char *target = analysis->units.items[i].target;
        for (size_t k = 0; target && k < targets.count; k++)
            is_wanted |= strcmp(targets.items[k], path_name(target)) == 0;
        if (is_wanted)
            analysis->units.items[kept++] = analysis->units.items[i];
    }
    analysis->units.count = kept;
    return kept || !targets.count ||
           error_set(error, "the build compiles no file for the target '%s'", targets.items[0]);
}

// Files are dealt to the shards in turn, in the order of their paths, which every machine agrees on.
static void select_units(Analysis *analysis)
{
    const Log *log = &analysis->log;
    size_t kept = 0, file_count = 0;
    const char *previous = NULL;
    for (size_t i = 0; i < analysis->units.count; i++) {
        Unit unit = analysis->units.items[i];
        if (config_excludes(&analysis->config, unit.file))
            continue;
        file_count += text_order(unit.file, previous) != 0;
        previous = unit.file;
        if (!log->shard_count || (int)((file_count - 1) % (size_t)log->shard_count) + 1 == log->shard)
            analysis->units.items[kept++] = unit;
    }
    if (analysis->units.count && !file_count)
        fprintf(stderr, "cuvet: warning: %s excludes every file that was named\n", analysis->config.path);
    analysis->units.count = kept;
}

bool analysis_plan(Arena *arena, const Settings *settings, Analysis *analysis, Error *error)
{
    *analysis =
        (Analysis){.arena = arena, .settings = settings, .spool = ARENA_NEW(arena, Spool), .sources.arena = arena};
    FrontRequest request = settings->request;
    if (!request.files.count && !request.build)
        return error_set(error, "name the files to analyse, or a build folder with -p");
    if ((settings->shard && !shard_parse(settings->shard, &analysis->log.shard, &analysis->log.shard_count, error)) ||
        !split_architectures(arena, settings->request.architectures, &request.architectures, error))
        return false;
    request.files = (Words){0};
    for (size_t i = 0; i < settings->request.files.count; i++) {
        const char *file = settings->request.files.items[i];
        if (ir_file_is_named(file))
            ir_file_load(arena, analysis->spool, file, request.architectures, &analysis->saved, &analysis->log);
        else
            LIST_PUSH(arena, request.files, file);
    }
    bool has_sources = request.files.count || request.build;
    if ((has_sources && !front_plan(arena, &request, &analysis->units, error)) ||
        !settings_load_config(arena, settings, planned_files(analysis), &analysis->config, error))
        return false;
    // The files lead to the configuration, which may in turn change how they are parsed.
    const Config *config = &analysis->config;
    if (has_sources && !request.architectures.count && config->architectures.count) {
        request.architectures = (Words){config->architectures.items, config->architectures.count, 0};
        analysis->units = (Units){0};
        if (!front_plan(arena, &request, &analysis->units, error))
            return false;
    }
    if (!select_targets(analysis, error))
        return false;
    select_units(analysis);
    return true;
}

static void show_progress(void *context, const Unit *unit, size_t done, size_t total)
{
    progress_show("parsing", unit->file, done, total, *(const bool *)context);
}

static void record_problem(const Analysis *analysis, const Unit *unit, Log *log)
{
    Arena *arena = &log->results.arena;
    const char *text = arena_format(arena, "%s: %s", unit->ir ? "analysed in part" : "not analysed", unit->problem);
    LIST_PUSH(arena, log->failures, (Note){{.file = unit->file}, text});
    if (analysis->settings->verbose && unit->output)
        fputs(unit->output, stderr);
}

void analysis_examine(const Analysis *analysis, Units *units, Moves moves, Log *log)
{
    const Settings *settings = analysis->settings;
    Arena *arena = analysis->arena;
    bool logs_progress = settings->request.build && !moves.count;
    const FrontOptions front = {&analysis->toolchain, &analysis->cache, settings->jobs, settings->time_limit_seconds,
                                show_progress,        &logs_progress,   analysis->spool};
    if (units->count)
        front_lower(arena, units, &front);
    SavedUnits lowered = {0};
    for (size_t i = 0; i < analysis->saved.count; i++)
        LIST_PUSH(arena, lowered, analysis->saved.items[i]);
    for (size_t i = 0; i < units->count; i++) {
        const Unit *unit = &units->items[i];
        if (unit->problem)
            record_problem(analysis, unit, log);
        const char *digest = digest_text(arena, unit->digest);
        if (unit->ir)
            LIST_PUSH(arena, lowered,
                      (SavedUnit){unit->file, unit->architecture, unit->ir, unit->target, moves.count ? NULL : digest,
                                  NULL, unit->pass.is_assumed});
    }
    for (size_t i = 0; i < lowered.count; i++) {
        if (log->shard_count)
            LIST_PUSH(&log->results.arena, log->units, lowered.items[i]);
        if (settings->ir_folder)
            ir_file_save(settings->ir_folder, analysis->config.root, &lowered.items[i], log);
        spool_evict(analysis->spool, lowered.items[i].ir);
    }
    const ProgramOptions programs = {.config = &analysis->config,
                                     .cache = &analysis->cache,
                                     .jobs = settings->jobs,
                                     .time_limit_seconds = settings->time_limit_seconds,
                                     .verbose = settings->verbose,
                                     .moves = moves,
                                     .save_programs = log->shard_count > 0,
                                     .spool = analysis->spool};
    programs_analyse(lowered, &programs, log);
}

ToolChoices analysis_tools(const Analysis *analysis)
{
    ToolChoices choices = {analysis->settings->clang, analysis->settings->cuda, NULL, NULL};
    for (size_t i = 0; i < analysis->units.count && !choices.nvcc && !choices.build_cuda; i++) {
        choices.nvcc = analysis->units.items[i].nvcc;
        choices.build_cuda = analysis->units.items[i].toolkit;
    }
    return choices;
}

void analysis_run(Analysis *analysis)
{
    const Settings *settings = analysis->settings;
    Log *log = &analysis->log;
    Error error;
    if (analysis->units.count &&
        !toolchain_find(analysis->arena, analysis_tools(analysis), &analysis->toolchain, &error)) {
        LIST_PUSH(&log->results.arena, log->failures, (Note){{0}, arena_string(&log->results.arena, error.message)});
        analysis->toolchain = (Toolchain){0};
        analysis->units.count = 0;
    }
    if (!settings->no_cache)
        analysis->cache = cache_open(analysis->arena, settings->cache_folder);
    analysis_examine(analysis, &analysis->units, analysis->moves, log);
    bool saw_everything =
        !log->shard_count && !log->failures.count && !(settings->request.build && settings->request.files.count);
    review_log(log, &analysis->config, &analysis->sources, (ReviewOptions){settings->keep_suppressed, saw_everything});
}

void analysis_release(Analysis *analysis)
{
    cache_trim(&analysis->cache);
    spool_release(analysis->spool);
    arena_release(&analysis->log.results.arena);
}
