// Three made-up rules, so that the report can be tested and fuzzed without the analysis.
#ifndef CUVET_TESTS_UNIT_RULES_H
#define CUVET_TESTS_UNIT_RULES_H

#include "report/log.h"

static inline const Rule *sample_rule(size_t index)
{
    static const Rule rules[] = {
        {"bounds", "An access leaves its {object}.", "Guard it.", 787, false},
        {"race", "Two threads clash.", "Add a barrier.", 362, false},
        {"style", "A launch is not checked.", "Check it.", 252, true},
    };
    return &rules[index];
}

#define SAMPLE_RULES ((RuleTable){3, sample_rule})

#endif
