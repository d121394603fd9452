// The outcome of one run: what every output format is written from. Plain data in `results.arena`.
#ifndef CUVET_REPORT_LOG_H
#define CUVET_REPORT_LOG_H

#include "report/finding.h"
#include "support/spool.h"

// The rules that this build knows: {checks_rule_count(), checks_rule}.
typedef struct {
    size_t count;
    const Rule *(*at)(size_t index);
} RuleTable;

// A file's IR for one architecture, from which `cuvet merge` finds the faults that span files.
typedef struct {
    const char *file;
    const char *architecture; // NULL for a host file, which serves every architecture
    const char *ir;
    const char *target; // may be NULL
    const char *digest; // of `ir` and its sources; may be NULL
    const char *root;   // of the log when it was written, as the paths in `ir` spell it; set by reading
    bool is_portable;   // it was given no architecture and asks for none, so a program of another one may link it
} SavedUnit;

// What the rules found in one linked program, so that `cuvet merge` need not analyse it again.
typedef struct {
    const char *key;
    const char *sarif;
} SavedProgram;

// A zeroed Log is empty; set `root` before it is written. Release it with arena_release(&log.results.arena).
typedef struct {
    Findings results;
    const char *root;                 // resolved; paths under it are written relative to it
    LIST(Rule) rules;                 // that were switched on
    bool latent;                      // latent findings were asked for
    double effort;                    // the factor on the budgets; 0 when the log does not say
    bool lacks_spaces;                // some accesses are from a log that did not say which are global
    LIST(const char *) files;         // that were analysed
    LIST(const char *) architectures; // for which they were
    LIST(Note) failures;              // files that were not, and why; `at.line` may be 0, and `at.file` NULL
    LIST(Note) omissions;             // what was left out of files that were analysed
    LIST(Note) comments;              // suppression comments that are wrong or unused
    size_t suppressed_count;          // those left out of `results` among them
    LIST(SavedUnit) units;
    Spool *spool; // when it is set, reading puts the units' IR there
    LIST(SavedProgram) programs;
    int shard, shard_count; // 0 and 0 for a whole run
} Log;

// The index of the rule with this id, or -1.
int rule_table_find(RuleTable rules, const char *id);

// Sets `rules`: bit i of `switched_on` stands for table.at(i).
void log_set_rules(Log *log, RuleTable table, uint64_t switched_on);
// Adds the lists of `other`, without copying their strings: `other`'s arena must outlive `log`.
void log_append(Log *log, const Log *other);
// Sorts every list and joins its repeats: one finding for each rule and place, with the highest grade, and the greatest
// verdict on each access. The result does not depend on the order in which things were added.
void log_normalise(Log *log);
// Whether `files` of a normalised log holds it.
bool log_has_file(const Log *log, const char *file);

// For SARIF and for people. The first name of each list, for LEVEL_OF_GRADE and VERDICT_NONE, is NULL.
extern const char *const level_names[LEVEL_ERROR + 1];
extern const char *const verdict_names[VERDICT_INCONCLUSIVE + 1];

// Never LEVEL_OF_GRADE.
Level finding_level(const Finding *finding);
// The message, with what a GPU showed after it.
const char *finding_headline(Arena *arena, const Finding *finding);
// The path from the root when the file is under it, and else `file`.
const char *log_relative_path(const Log *log, const char *file);
// Whether it is neither suppressed nor in the baseline.
bool finding_is_shown(const Finding *finding);
// By file, then position. A range without a file comes first.
int range_order(Range left, Range right);
// As strcmp, with NULL first.
int text_order(const char *left, const char *right);

// Sorts a LIST and keeps the first of each run of items that `same` finds equal to 0.
#define LIST_SORT_UNIQUE(list, order, same) \
    ((list).count = sort_unique((void *)(list).items, (list).count, sizeof(*(list).items), (order), (same)))
size_t sort_unique(void *items, size_t count, size_t item_bytes, int (*order)(const void *, const void *),
                   int (*same)(const void *, const void *));
// text_order, for items that are strings.
int text_item_order(const void *left, const void *right);

#endif
