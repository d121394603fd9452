#include "cli/trial.h"

#include "support/file.h"

#include <string.h>

bool trial_write_copies(Arena *arena, Patch patch, const char *folder, Moves *copies, Error *error)
{
    *copies = (Moves){0};
    for (size_t i = 0; i < patch.count; i++) {
        const SourceFile *file = patch.items[i].file;
        if (i && file == patch.items[i - 1].file)
            continue;
        size_t size_bytes;
        const char *bytes = patch_file_bytes(arena, patch, file, &size_bytes);
        // The name is part of Clang's flags, and so tells the cache one trial from the next.
        Digest digest = {0};
        digest_add_text(&digest, file->path);
        digest_add(&digest, bytes, size_bytes);
        const char *copy = path_join(arena, folder, digest_text(arena, digest));
        if (!file_write(copy, bytes, size_bytes, error))
            return false;
        LIST_PUSH(arena, *copies, (Move){file->path, copy});
    }
    return true;
}

// A file that is compiled on its own may still be included by another, whose IR then names it.
static bool may_read(const Analysis *analysis, const Unit *unit, const char *file)
{
    if (strcmp(unit->file, file) == 0 || !log_has_file(&analysis->log, file))
        return true;
    const bool is_named = unit->ir && strstr(unit->ir, path_name(file));
    spool_evict(analysis->spool, unit->ir);
    return is_named;
}

// Clang reads each copy under the original's name, so that includes are found as before.
static Unit redirect(Arena *arena, const Analysis *analysis, const Unit *unit, Moves copies)
{
    Unit redirected = {.file = unit->file,
                       .directory = unit->directory,
                       .target = unit->target,
                       .architecture = unit->architecture,
                       .pass = unit->pass,
                       .language = unit->language};
    for (size_t i = 0; i < unit->flags.count; i++)
        LIST_PUSH(arena, redirected.flags, unit->flags.items[i]);
    for (size_t i = 0; i < copies.count; i++) {
        const Move *copy = &copies.items[i];
        const char *flags[] = {"-Xclang", "-remap-file", "-Xclang", arena_format(arena, "%s;%s", copy->from, copy->to)};
        for (size_t k = 0; k < COUNT(flags) && may_read(analysis, unit, copy->from); k++)
            LIST_PUSH(arena, redirected.flags, flags[k]);
    }
    return redirected;
}

static Fault trace_back(Analysis *analysis, Patch patch, Moves copies, Sources *patched, const Finding *finding)
{
    Arena *arena = analysis->arena;
    Fault fault = {arena_string(arena, finding->rule), arena_string(arena, finding->at.file), finding->at.line,
                   finding->grade};
    for (size_t i = 0; i < copies.count; i++) {
        const SourceFile *copy = sources_file(patched, copies.items[i].to);
        size_t from, to;
        if (copy && strcmp(copy->path, finding->at.file) == 0 && source_span(copy, finding->at, &from, &to)) {
            fault.file = copies.items[i].from;
            fault.line = patch_original_line(patch, sources_file(&analysis->sources, fault.file), from);
        }
    }
    return fault;
}

bool trial_run(Analysis *analysis, Patch patch, const char *folder, Outcome *outcome, Error *error)
{
    Moves copies;
    if (!trial_write_copies(analysis->arena, patch, folder, &copies, error))
        return false;
    // A trial holds the whole project's IR, and there is one for each fix.
    Arena scratch = {0};
    Analysis trial = *analysis;
    trial.arena = &scratch;
    trial.spool = ARENA_NEW(&scratch, Spool);
    Units units = {0};
    for (size_t i = 0; i < analysis->units.count; i++)
        LIST_PUSH(&scratch, units, redirect(&scratch, analysis, &analysis->units.items[i], copies));
    Log log = {0};
    analysis_examine(&trial, &units, copies, &log);
    log_normalise(&log);
    *outcome = (Outcome){.problems = log.failures.count + log.omissions.count};
    Sources patched = {.arena = &scratch};
    for (size_t i = 0; i < log.results.findings.count; i++) {
        Fault fault = trace_back(analysis, patch, copies, &patched, &log.results.findings.items[i]);
        LIST_PUSH(analysis->arena, outcome->faults, fault);
    }
    arena_release(&log.results.arena);
    spool_release(trial.spool);
    arena_release(&scratch);
    return true;
}
