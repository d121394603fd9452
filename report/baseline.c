#include "report/baseline.h"

#include "report/sarif.h"
#include "support/file.h"

#include <stdlib.h>
#include <string.h>

// Findings with the same fault print are paired off from the closest likeness to the loosest, so that of two copies of
// a fault the one that was added is the one called new.
typedef enum { SAME_CONTEXT, SAME_LINE, SAME_FILE, OTHER_FILE, LIKENESS_COUNT } Likeness;

typedef struct {
    const Finding *finding;
    bool taken;
    bool may_have_moved; // its file is gone, or was analysed in this run
} Old;

bool baseline_read(const char *path, const char *root, Log *baseline, Error *error)
{
    baseline->root = root;
    if (!sarif_read(path, baseline, error))
        return false;
    for (size_t i = 0; i < baseline->results.findings.count; i++)
        if (!baseline->results.findings.items[i].review.fault_print)
            return error_set(error, "'%s' cannot be a baseline: result %zu has no fingerprint", path, i + 1);
    return true;
}

static int old_order(const void *left_item, const void *right_item)
{
    const Finding *left = ((const Old *)left_item)->finding, *right = ((const Old *)right_item)->finding;
    int order = strcmp(left->review.fault_print, right->review.fault_print);
    return order ? order : range_order(left->at, right->at);
}

static size_t first_with_print(const Old *olds, size_t count, const char *print)
{
    size_t low = 0, high = count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (strcmp(olds[middle].finding->review.fault_print, print) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

// What follows the colon numbers equal lines, and changes when a copy is put in front.
static bool same_context(const char *left, const char *right)
{
    return left && right && strncmp(left, right, strcspn(left, ":") + 1) == 0;
}

static bool is_alike(const Finding *finding, const Old *old, Likeness likeness)
{
    const Review *now = &finding->review, *then = &old->finding->review;
    if (likeness == OTHER_FILE)
        return old->may_have_moved && text_order(now->line_print, then->line_print) == 0;
    if (strcmp(finding->at.file, old->finding->at.file) != 0)
        return false;
    if (likeness == SAME_CONTEXT)
        return same_context(now->context_print, then->context_print);
    return likeness == SAME_FILE || text_order(now->line_print, then->line_print) == 0;
}

static void pair_off(Finding *finding, Old *olds, size_t count, Likeness likeness)
{
    const char *print = finding->review.fault_print;
    for (size_t i = first_with_print(olds, count, print);
         i < count && strcmp(olds[i].finding->review.fault_print, print) == 0; i++) {
        if (!olds[i].taken && is_alike(finding, &olds[i], likeness)) {
            olds[i].taken = true;
            finding->review.baseline = BASELINE_UNCHANGED;
            return;
        }
    }
}

void baseline_compare(Log *log, const Log *baseline)
{
    Arena scratch = {0};
    size_t count = 0;
    Old *olds = ARENA_ARRAY(&scratch, Old, baseline->results.findings.count);
    for (size_t i = 0; i < baseline->results.findings.count; i++) {
        const Finding *old = &baseline->results.findings.items[i];
        if (!old->review.suppression)
            olds[count++] = (Old){old, false, log_has_file(log, old->at.file) || !file_exists(old->at.file)};
    }
    qsort(olds, count, sizeof *olds, old_order);
    for (size_t i = 0; i < log->results.findings.count; i++)
        log->results.findings.items[i].review.baseline = BASELINE_NEW;
    for (Likeness likeness = SAME_CONTEXT; likeness < LIKENESS_COUNT; likeness++)
        for (size_t i = 0; i < log->results.findings.count; i++)
            if (finding_is_shown(&log->results.findings.items[i]))
                pair_off(&log->results.findings.items[i], olds, count, likeness);
    arena_release(&scratch);
}
