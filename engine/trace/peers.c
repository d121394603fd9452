#include "engine/trace/peers.h"

enum { MAX_DEVICES = 7 };

Term *peers_all(Terms *terms)
{
    return term_constant(terms, ((Wide)1 << MAX_DEVICES * MAX_DEVICES) - 1);
}

static bool is_listed(const Term *device)
{
    return term_is_constant(device) && device->constant >= 0 && device->constant < MAX_DEVICES;
}

static Term *pair_of(Terms *terms, const Term *from, const Term *to)
{
    return is_listed(from) && is_listed(to)
               ? term_constant(terms, (Wide)1 << (from->constant * MAX_DEVICES + to->constant))
               : peers_all(terms);
}

Term *peers_with(Terms *terms, Term *peers, Term *from, Term *to)
{
    return term_is_constant(peers) ? term_bitwise(terms, '|', peers, pair_of(terms, from, to)) : peers_all(terms);
}

Term *peers_reach(Terms *terms, Term *peers, Term *from, Term *to)
{
    return term_or(terms, term_eq(terms, from, to), term_bitwise(terms, '&', peers, pair_of(terms, from, to)));
}
