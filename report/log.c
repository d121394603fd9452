#include "report/log.h"

#include "support/file.h"

#include <stdlib.h>
#include <string.h>

const char *const level_names[] = {NULL, "note", "warning", "error"};
const char *const verdict_names[] = {NULL, "confirmed", "not-reproduced", "inconclusive"};

#define ORDER(left, right) (((left) > (right)) - ((left) < (right)))

int rule_table_find(RuleTable rules, const char *id)
{
    for (size_t i = 0; i < rules.count; i++)
        if (strcmp(rules.at(i)->id, id) == 0)
            return (int)i;
    return -1;
}

void log_set_rules(Log *log, RuleTable table, uint64_t switched_on)
{
    log->rules.count = 0;
    for (size_t i = 0; i < table.count; i++)
        if (switched_on >> i & 1)
            LIST_PUSH(&log->results.arena, log->rules, *table.at(i));
}

void log_append(Log *log, const Log *other)
{
#define APPEND(list)                               \
    for (size_t i = 0; i < other->list.count; i++) \
    LIST_PUSH(&log->results.arena, log->list, other->list.items[i])
    APPEND(results.findings);
    APPEND(results.accesses);
    APPEND(results.launches);
    APPEND(results.assumptions);
    APPEND(results.notices);
    APPEND(rules);
    APPEND(files);
    APPEND(architectures);
    APPEND(failures);
    APPEND(omissions);
    APPEND(comments);
    APPEND(units);
    APPEND(programs);
#undef APPEND
    log->latent |= other->latent;
    log->lacks_spaces |= other->lacks_spaces;
    log->suppressed_count += other->suppressed_count;
}

int text_order(const char *left, const char *right)
{
    return left && right ? strcmp(left, right) : ORDER(left != NULL, right != NULL);
}

int text_item_order(const void *left, const void *right)
{
    return text_order(*(const char *const *)left, *(const char *const *)right);
}

static int start_order(Range left, Range right)
{
    int order = text_order(left.file, right.file);
    order = order ? order : ORDER(left.line, right.line);
    return order ? order : ORDER(left.column, right.column);
}

int range_order(Range left, Range right)
{
    int order = start_order(left, right);
    order = order ? order : ORDER(left.end_line, right.end_line);
    return order ? order : ORDER(left.end_column, right.end_column);
}

static int note_order(const void *left_item, const void *right_item)
{
    const Note *left = left_item, *right = right_item;
    int order = range_order(left->at, right->at);
    return order ? order : text_order(left->text, right->text);
}

static int fault_order(const void *left_item, const void *right_item)
{
    const Finding *left = left_item, *right = right_item;
    int order = start_order(left->at, right->at);
    return order ? order : text_order(left->rule, right->rule);
}

// Of the reports of one fault, the most telling comes first; the remaining keys only make the choice repeatable.
static int finding_order(const void *left_item, const void *right_item)
{
    const Finding *left = left_item, *right = right_item;
    int order = fault_order(left, right);
    order = order ? order : ORDER(right->grade, left->grade);
    order = order ? order
                  : ORDER(right->review.verification.verdict == VERDICT_CONFIRMED,
                          left->review.verification.verdict == VERDICT_CONFIRMED);
    order = order ? order : ORDER(right->review.verification.verdict, left->review.verification.verdict);
    order = order ? order : ORDER(right->from_main, left->from_main);
    order = order ? order : ORDER(right->fix.count > 0, left->fix.count > 0);
    order = order ? order : text_order(left->architecture, right->architecture);
    order = order ? order : text_order(left->message, right->message);
    order = order ? order : text_order(left->launch.file, right->launch.file);
    order = order ? order : text_order(left->launch.kernel, right->launch.kernel);
    order = order ? order : ORDER(left->flow.count, right->flow.count);
    for (size_t i = 0; !order && i < left->flow.count; i++)
        order = note_order(&left->flow.items[i], &right->flow.items[i]);
    return order;
}

static int access_place_order(const void *left, const void *right)
{
    return range_order(((const AccessResult *)left)->at, ((const AccessResult *)right)->at);
}

static int access_order(const void *left_item, const void *right_item)
{
    const AccessResult *left = left_item, *right = right_item;
    int order = access_place_order(left, right);
    order = order ? order : ORDER(right->verdict, left->verdict);
    order = order ? order : text_order(left->reason, right->reason);
    order = order ? order : ORDER(right->is_global, left->is_global);
    return order ? order : range_order(right->lost_at, left->lost_at);
}

static int launch_place_order(const void *left, const void *right)
{
    return range_order(((const LaunchResult *)left)->at, ((const LaunchResult *)right)->at);
}

static int launch_order(const void *left_item, const void *right_item)
{
    const LaunchResult *left = left_item, *right = right_item;
    int order = launch_place_order(left, right);
    return order ? order : ORDER(right->verdict, left->verdict);
}

static int place_order(const void *left, const void *right)
{
    return range_order(*(const Range *)left, *(const Range *)right);
}

static int rule_order(const void *left, const void *right)
{
    return text_order(((const Rule *)left)->id, ((const Rule *)right)->id);
}

static int architecture_order(const void *left, const void *right)
{
    return strverscmp(*(const char *const *)left, *(const char *const *)right);
}

static int unit_order(const void *left_item, const void *right_item)
{
    const SavedUnit *left = left_item, *right = right_item;
    int order = text_order(left->file, right->file);
    order = order ? order : text_order(left->architecture, right->architecture);
    order = order ? order : text_order(left->target, right->target);
    return order ? order : text_order(left->ir, right->ir);
}

static int program_order(const void *left, const void *right)
{
    return text_order(((const SavedProgram *)left)->key, ((const SavedProgram *)right)->key);
}

size_t sort_unique(void *items, size_t count, size_t item_bytes, int (*order)(const void *, const void *),
                   int (*same)(const void *, const void *))
{
    if (count == 0)
        return 0;
    qsort(items, count, item_bytes, order);
    char *bytes = items;
    size_t kept = 1;
    for (size_t i = 1; i < count; i++)
        if (same(bytes + (kept - 1) * item_bytes, bytes + i * item_bytes) != 0)
            memmove(bytes + kept++ * item_bytes, bytes + i * item_bytes, item_bytes);
    return kept;
}

void log_normalise(Log *log)
{
    LIST_SORT_UNIQUE(log->results.findings, finding_order, fault_order);
    LIST_SORT_UNIQUE(log->results.accesses, access_order, access_place_order);
    LIST_SORT_UNIQUE(log->results.launches, launch_order, launch_place_order);
    LIST_SORT_UNIQUE(log->results.assumptions, place_order, place_order);
    LIST_SORT_UNIQUE(log->results.notices, note_order, note_order);
    LIST_SORT_UNIQUE(log->rules, rule_order, rule_order);
    LIST_SORT_UNIQUE(log->files, text_item_order, text_item_order);
    LIST_SORT_UNIQUE(log->architectures, architecture_order, architecture_order);
    LIST_SORT_UNIQUE(log->failures, note_order, note_order);
    LIST_SORT_UNIQUE(log->omissions, note_order, note_order);
    LIST_SORT_UNIQUE(log->comments, note_order, note_order);
    LIST_SORT_UNIQUE(log->units, unit_order, unit_order);
    LIST_SORT_UNIQUE(log->programs, program_order, program_order);
}

bool log_has_file(const Log *log, const char *file)
{
    return log->files.count &&
           bsearch((const void *)&file, (const void *)log->files.items, log->files.count, sizeof file, text_item_order);
}

const char *log_relative_path(const Log *log, const char *file)
{
    const char *inside = log->root ? path_inside(log->root, file) : NULL;
    return inside ? inside : file;
}

Level finding_level(const Finding *finding)
{
    static const Level of_grade[] = {
        [GRADE_LATENT] = LEVEL_NOTE, [GRADE_POSSIBLE] = LEVEL_WARNING, [GRADE_CERTAIN] = LEVEL_ERROR};
    return finding->review.level == LEVEL_OF_GRADE ? of_grade[finding->grade] : finding->review.level;
}

const char *finding_headline(Arena *arena, const Finding *finding)
{
    static const char *const words[] = {NULL, "confirmed", "not reproduced", "inconclusive"};
    const Verification *seen = &finding->review.verification;
    if (seen->verdict == VERDICT_NONE)
        return finding->message;
    return arena_format(arena, "%s (%s%s%s%s)", finding->message, words[seen->verdict], seen->device ? " on " : "",
                        seen->device ? seen->device : "", seen->by_reproducer ? ", with a reproducer" : "");
}

bool finding_is_shown(const Finding *finding)
{
    return !finding->review.suppression && finding->review.baseline != BASELINE_UNCHANGED;
}
