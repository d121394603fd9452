#include "engine/judge/choosers.h"

static const struct {
    SymbolKind kind;
    Chooser chooser;
} symbols[] = {
    {SYMBOL_THREAD, BY_THREAD}, {SYMBOL_BLOCK, BY_THREAD}, {SYMBOL_ITERATION, BY_THREAD}, {SYMBOL_INPUT, BY_USER},
    {SYMBOL_DEVICE, BY_DEVICE}, {SYMBOL_OPEN, BY_CALLER},  {SYMBOL_DATA, BY_DATA},        {SYMBOL_UNKNOWN, BY_NOBODY},
};

#define ANY_DATA .data_picks_branches = true, .data_picks_counts = true, .data_picks_fault = true

static const Policy policies[FAULT_KIND_COUNT] = {
    // Masks often mark the edges of a domain, so data excuses an access near one.
    [FAULT_BUFFER_BOUNDS] = {OUTCOME_CERTAIN, .caller_picks_lost = true},
    [FAULT_FAR_BOUNDS] = {OUTCOME_CERTAIN, .data_picks_branches = true, .caller_picks_lost = true},
    [FAULT_ARRAY_BOUNDS] = {OUTCOME_CERTAIN, .data_picks_branches = true, .caller_picks_lost = true},
    // A caller may pad its buffer, which the question cannot say.
    [FAULT_SURPLUS_THREAD] = {.best = OUTCOME_LATENT},
    [FAULT_LIMIT] = {OUTCOME_CERTAIN, .is_past_limit = true},
    [FAULT_TABLE_LIMIT] = {OUTCOME_POSSIBLE, ANY_DATA, .is_past_limit = true},
    [FAULT_NO_WORK] = {OUTCOME_POSSIBLE, .is_past_limit = true},
    [FAULT_LAYOUT] = {OUTCOME_POSSIBLE, .data_picks_branches = true},
    [FAULT_IN_CODE] = {OUTCOME_CERTAIN, .data_picks_branches = true, .caller_picks_lost = true},
    [FAULT_OMISSION] = {OUTCOME_POSSIBLE, .data_picks_branches = true, .caller_picks_lost = true},
    [FAULT_LIFETIME] = {OUTCOME_CERTAIN, .data_picks_branches = true},
    // Data may say that an optional buffer is absent.
    [FAULT_NULL] = {OUTCOME_CERTAIN, .caller_picks_lost = true},
    [FAULT_SPACE] = {OUTCOME_CERTAIN, ANY_DATA, .caller_picks_lost = true},
    [FAULT_UNSET] = {OUTCOME_CERTAIN, ANY_DATA},
    [FAULT_UNWRITTEN] = {OUTCOME_CERTAIN, .caller_picks_lost = true},
    [FAULT_HEAP] = {OUTCOME_CERTAIN, ANY_DATA, .caller_picks_lost = true},
    [FAULT_HEAP_RISK] = {OUTCOME_POSSIBLE, ANY_DATA, .caller_picks_lost = true},
    [FAULT_DIVERGENCE] = {OUTCOME_CERTAIN, ANY_DATA, .caller_picks_lost = true},
    [FAULT_RACE] = {OUTCOME_CERTAIN, .data_picks_branches = true, .data_picks_fault = true, .is_race = true,
                    .caller_picks_lost = true},
    [FAULT_ELECTED_RACE] = {OUTCOME_CERTAIN, .data_picks_fault = true, .is_race = true, .caller_picks_lost = true},
    [FAULT_STREAM_RACE] = {OUTCOME_CERTAIN, .data_picks_branches = true, .caller_picks_lost = true},
    [FAULT_NEVER_WRITTEN] = {OUTCOME_CERTAIN, ANY_DATA, .caller_picks_lost = true},
    [FAULT_FILTERED_OUT] = {.best = OUTCOME_POSSIBLE},
    [FAULT_SCATTER_RACE] = {OUTCOME_CERTAIN, .is_race = true, .caller_picks_lost = true},
};

static const Ordinary typed_number = {.unchecked = {16, 1 << 16}, .checked = {1, 1 << 30}};

unsigned chosen_by(unsigned choosers)
{
    unsigned kinds = 0;
    for (size_t i = 0; i < COUNT(symbols); i++)
        kinds |= symbols[i].chooser & choosers ? symbols[i].kind : 0;
    return kinds;
}

const Policy *policy_of(FaultKind kind)
{
    return &policies[kind];
}

const Ordinary *ordinary_of(const Term *input)
{
    return input->symbol->ordinary ? input->symbol->ordinary : &typed_number;
}
