#include "report/review.h"

#include "report/fingerprint.h"
#include "report/suppression.h"

#define KEEP_IF(list, item, condition)                                  \
    do {                                                                \
        size_t kept = 0;                                                \
        for (size_t i = 0; i < (list).count; i++) {                     \
            const __typeof__(*(list).items) *(item) = &(list).items[i]; \
            if (condition)                                              \
                (list).items[kept++] = (list).items[i];                 \
        }                                                               \
        (list).count = kept;                                            \
    } while (0)

static bool is_reported(const Config *config, Range at)
{
    return at.file && !config_excludes(config, at.file);
}

static void drop_excluded(Log *log, const Config *config)
{
    KEEP_IF(log->results.findings, finding, is_reported(config, finding->at));
    KEEP_IF(log->results.accesses, access, is_reported(config, access->at));
    KEEP_IF(log->results.launches, launch, is_reported(config, launch->at));
    KEEP_IF(log->results.assumptions, at, is_reported(config, *at));
    KEEP_IF(log->results.notices, note, !config_excludes(config, note->at.file));
    KEEP_IF(log->omissions, note, !config_excludes(config, note->at.file));
}

// GitHub refuses a step without a place, which a step inside a system header has not.
static void place_notes(Note *notes, size_t count, Range at)
{
    for (size_t i = 0; i < count; i++)
        if (!notes[i].at.file || !notes[i].at.line)
            notes[i].at = at;
}

static bool covers(const Suppression *suppression, Range at)
{
    return at.line <= suppression->line && suppression->line <= at.end_line &&
           text_order(at.file, suppression->at.file) == 0;
}

static bool suppress(Finding *findings, size_t count, const Suppression *suppression)
{
    bool used = false;
    for (size_t i = 0; i < count; i++) {
        Finding *finding = &findings[i];
        if (text_order(finding->rule, suppression->rule) == 0 &&
            (covers(suppression, finding->at) || covers(suppression, fingerprint_place(finding)))) {
            finding->review.suppression = suppression->reason;
            used = true;
        }
    }
    return used;
}

// What is wrong with the comment, or NULL.
static const char *apply_suppression(Log *log, const Config *config, const Suppression *suppression, bool report_unused)
{
    Arena *arena = &log->results.arena;
    if (!suppression->rule)
        return "this comment suppresses nothing: write 'cuvet-ignore(RULE): reason'";
    int index = rule_table_find(config->table, suppression->rule);
    if (index < 0)
        return arena_format(arena, "cuvet-ignore names the unknown rule '%s'; 'cuvet rules' lists the known ones",
                            suppression->rule);
    bool used = suppress(log->results.findings.items, log->results.findings.count, suppression);
    if (used || !report_unused || !(config->rules >> index & 1))
        return NULL;
    return arena_format(arena, "unused suppression: there is no %s finding here", suppression->rule);
}

typedef LIST(const char *) Paths;

// Headers are known by what was found or proved in them.
static Paths files_in_view(Log *log)
{
    Arena *arena = &log->results.arena;
    Paths files = {0};
    for (size_t i = 0; i < log->files.count; i++)
        LIST_PUSH(arena, files, log->files.items[i]);
    for (size_t i = 0; i < log->results.findings.count; i++)
        LIST_PUSH(arena, files, log->results.findings.items[i].at.file);
    for (size_t i = 0; i < log->results.accesses.count; i++)
        LIST_PUSH(arena, files, log->results.accesses.items[i].at.file);
    LIST_SORT_UNIQUE(files, text_item_order, text_item_order);
    return files;
}

static void apply_suppressions(Log *log, const Config *config, Sources *sources, bool report_unused)
{
    Arena *arena = &log->results.arena;
    Paths files = files_in_view(log);
    for (size_t i = 0; i < files.count; i++) {
        const SourceFile *file = sources_file(sources, files.items[i]);
        if (!file || config_excludes(config, file->path))
            continue;
        Suppressions suppressions = suppressions_scan(arena, file);
        for (size_t k = 0; k < suppressions.count; k++) {
            const char *complaint = apply_suppression(log, config, &suppressions.items[k], report_unused);
            if (complaint)
                LIST_PUSH(arena, log->comments, (Note){suppressions.items[k].at, complaint});
        }
    }
}

static size_t count_suppressed(const Log *log)
{
    size_t count = 0;
    for (size_t i = 0; i < log->results.findings.count; i++)
        count += log->results.findings.items[i].review.suppression != NULL;
    return count;
}

void review_drop_suppressed(Log *log)
{
    KEEP_IF(log->results.findings, finding, !finding->review.suppression);
}

void review_log(Log *log, const Config *config, Sources *sources, ReviewOptions options)
{
    log->root = config->root;
    log->latent = config->latent;
    log->effort = config->effort;
    log_set_rules(log, config->table, config->rules);
    drop_excluded(log, config);
    // Those that an earlier review kept are counted already, some of them in several logs.
    size_t counted = count_suppressed(log);
    log->suppressed_count -= counted < log->suppressed_count ? counted : log->suppressed_count;
    log_normalise(log);
    for (size_t i = 0; i < log->results.findings.count; i++) {
        Finding *finding = &log->results.findings.items[i];
        int index = rule_table_find(config->table, finding->rule);
        if (index >= 0 && config->levels[index] != LEVEL_OF_GRADE)
            finding->review.level = config->levels[index];
        place_notes(finding->flow.items, finding->flow.count, finding->at);
        place_notes(finding->related.items, finding->related.count, finding->at);
    }
    fingerprint_findings(log, sources);
    apply_suppressions(log, config, sources, options.report_unused);
    log->suppressed_count += count_suppressed(log);
    if (!options.keep_suppressed)
        review_drop_suppressed(log);
    log_normalise(log);
}
