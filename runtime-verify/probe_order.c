#include "runtime-verify/probe_order.h"

#include "runtime-verify/syntax.h"

#include <string.h>

enum { EARLIER = 1, LATER = 2, LATER_ON_HOST = 4 };

static const char no_anchor[] = "the finding names no place for a probe";

static Piece anchor(Probe *probe, const char *role)
{
    return patch_piece(&probe->patch, finding_anchor(&probe->subject->finding, role));
}

static Arena *arena_of(const Probe *probe)
{
    return probe->patch.sources->arena;
}

static bool is_same(Piece a, Piece b)
{
    return a.tokens == b.tokens && a.first == b.first && a.last == b.last;
}

// The name of the atomic function that this token is; else NULL.
static const char *atomic_at(Probe *probe, const Tokens *tokens, size_t at)
{
    const char *name =
        token_is_name(tokens, at) && token_is(tokens, at + 1, "(") ? token_text(arena_of(probe), tokens, at) : "";
    return strncmp(name, "atomic", strlen("atomic")) ? NULL : name;
}

// Hands the address that is accessed to a function. An atomic's is its first argument.
static void wrap_address(Probe *probe, Piece access, const char *function)
{
    const size_t end = atomic_at(probe, access.tokens, access.first)
                           ? token_find_end(access.tokens, access.first + 2, ", ")
                           : NO_TOKEN;
    if (end != NO_TOKEN)
        patch_wrap(&probe->patch, (Piece){access.tokens, access.first + 2, end - 1, false},
                   arena_format(arena_of(probe), "cuvet::%s(", function), ")");
    else
        patch_wrap(&probe->patch, access, arena_format(arena_of(probe), "(*cuvet::%s(&(", function), ")))");
}

const char *place_unfilled(Probe *probe)
{
    const Piece access = anchor(probe, "access");
    if (!access.tokens)
        return no_anchor;
    wrap_address(probe, access, "filled");
    return NULL;
}

// A repair may have put the access into an atomic function's first argument.
static Piece with_atomic(Probe *probe, Piece access)
{
    const size_t open = access.tokens ? token_enclosing(access.tokens, access.first) : NO_TOKEN;
    const bool is_first = open != NO_TOKEN && open && atomic_at(probe, access.tokens, open - 1) &&
                          token_find_end(access.tokens, open + 1, ", ") > access.first;
    return is_first ? (Piece){access.tokens, open - 1, token_partner(access.tokens, open), false} : access;
}

static bool is_device_atomic(Probe *probe, Piece access)
{
    const char *name = atomic_at(probe, access.tokens, access.first);
    return name && !strstr(name, "_block");
}

// Returns whether the program orders threads in some other way too.
static bool count_barriers(Probe *probe)
{
    const Strings *files = &probe->subject->program.files;
    bool has_others = false;
    for (size_t i = 0; i < files->count; i++) {
        const Tokens *tokens = patch_tokens(&probe->patch, files->items[i]);
        for (size_t at = 0; tokens && at < tokens->list.count; at++) {
            if (token_is(tokens, at, "__syncthreads"))
                patch_replace(&probe->patch, (Piece){tokens, at, at, false}, "cuvet::counted_barrier");
            has_others |= token_is_one_of(tokens, at,
                                          "sync __syncwarp __syncthreads_and __syncthreads_or __syncthreads_count "
                                          "__threadfence __threadfence_block __threadfence_system arrive_and_wait "
                                          "atomic_ref asm cub ");
        }
    }
    return has_others;
}

const char *place_global_race(Probe *probe)
{
    const Piece first = with_atomic(probe, anchor(probe, "access")),
                second = with_atomic(probe, anchor(probe, "other-access"));
    if (!first.tokens || !second.tokens)
        return no_anchor;
    const char *ordered = count_barriers(probe) ? "true" : "false";
    const bool can_race = !is_device_atomic(probe, first) || !is_device_atomic(probe, second),
               is_one = is_same(first, second);
    wrap_address(probe, first,
                 arena_format(arena_of(probe), "shadowed<%d, %s>",
                              !can_race ? 0
                              : is_one  ? EARLIER | LATER
                                        : EARLIER,
                              ordered));
    if (!is_one)
        wrap_address(probe, second, arena_format(arena_of(probe), "shadowed<%d, %s>", can_race ? LATER : 0, ordered));
    return NULL;
}

// A macro's use may be a statement, which only a statement expression can hold.
static void wrap_work(Probe *probe, Piece work, int role)
{
    if (work.in_macro)
        patch_wrap(&probe->patch, work, arena_format(arena_of(probe), "({ cuvet::Place cuvet_place(%d); ", role),
                   "; })");
    else
        patch_wrap(&probe->patch, work, arena_format(arena_of(probe), "(cuvet::Place(%d), ", role), ")");
}

const char *place_stream_race(Probe *probe)
{
    const Finding *finding = &probe->subject->finding;
    const Piece earlier = anchor(probe, "earlier"), later = anchor(probe, "later");
    const char *side = finding_text(finding, "later");
    if (!earlier.tokens || !later.tokens)
        return no_anchor;
    if (!finding_number(finding, "earlierVisit", 0) ||
        (!strcmp(side, "stream") && !finding_number(finding, "laterVisit", 0)))
        return "the race is late in a long loop or in a host function, where the probe cannot place its delay";
    wrap_work(probe, earlier, is_same(earlier, later) ? EARLIER | LATER : EARLIER);
    if (!strcmp(side, "access"))
        wrap_address(probe, later, "after_stream");
    else if (!is_same(earlier, later))
        wrap_work(probe, later, strcmp(side, "stream") ? LATER_ON_HOST : LATER);
    return NULL;
}
