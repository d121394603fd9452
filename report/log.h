// The outcome of one run: what every output format is written from. Plain data in `results.arena`.
#ifndef CUVET_REPORT_LOG_H
#define CUVET_REPORT_LOG_H

#include "report/finding.h"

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
} SavedUnit;

typedef struct {
    size_t proved, faulty, undecided;
} AccessTotals;

// A zeroed Log is empty; set `root` before it is written. Release it with arena_release(&log.results.arena).
typedef struct {
    Findings results;
    const char *root;         // resolved; paths under it are written relative to it
    LIST(Rule) rules;         // that were switched on
    bool latent;              // latent findings were asked for
    LIST(const char *) files; // that were analysed
    LIST(Note) failures;      // files that were not, and why; `at.line` may be 0, and `at.file` NULL
    LIST(Note) omissions;     // what was left out of files that were analysed
    LIST(Note) comments;      // suppression comments that are wrong or unused
    size_t suppressed_count;  // those left out of `results` among them
    LIST(SavedUnit) units;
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
AccessTotals log_access_totals(const Log *log);

Level finding_level(const Finding *finding);
// Whether it is neither suppressed nor in the baseline.
bool finding_is_shown(const Finding *finding);
// By file, then position. A range without a file comes first.
int range_order(Range left, Range right);

#endif
