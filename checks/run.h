// Runs the rules over a program. This is all that the plugin and the command see of the analysis.
#ifndef CUVET_CHECKS_RUN_H
#define CUVET_CHECKS_RUN_H

#include "ir/error.h"
#include "ir/ir.h"
#include "report/finding.h"

typedef struct {
    const char *architecture;    // "sm_90"; an `a` or `f` suffix is allowed
    uint64_t rules;              // bit i switches on checks_rule(i)
    bool latent;                 // also report latent findings
    bool count_accesses;         // fill `accesses`; without it, no effort goes into proofs that change no finding
    double effort;               // the factor on the budgets of work in engine/budget.h; 1 leaves them as they are
    int64_t max_tensor_elements; // that the project promises; 0 for none
    int processes;               // that may work at once; the results do not depend on it
    bool states_extents;         // as the reason of each proved access
} RunOptions;

size_t checks_rule_count(void);
const Rule *checks_rule(size_t index);
// The index of the rule with this id, or -1.
int checks_find_rule(const char *id);
uint64_t checks_default_rules(void);

// On false, `error` lists the architectures that are known.
bool checks_know_architecture(const char *name, Error *error);
// Whether the system function with this IrFunction.name has a model, so that its body need not be lowered.
bool checks_have_model(const char *name);

// Appends to `out`, whose arena then owns every string: nothing points into `program`. Results depend on the arguments
// and the source files alone. It may fork. Needs up to CHECKS_STACK_BYTES of stack. On false, `error` says what is
// wrong.
bool checks_run(const IrProgram *program, const RunOptions *options, Findings *out, Error *error);
#define CHECKS_STACK_BYTES (256u << 20)

#endif
