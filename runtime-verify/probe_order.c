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
                   arena_format(arena_of(probe), "(cuvet::%s(", function), "))");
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

static bool is_atomic_for(Probe *probe, Piece access, bool spans_blocks)
{
    const char *name = atomic_at(probe, access.tokens, access.first);
    return name && !(spans_blocks && strstr(name, "_block"));
}

// Whether an assignment, an increment or an atomic is applied to it. A macro's body may do any of them.
static bool is_written(Probe *probe, Piece access)
{
    const Tokens *tokens = access.tokens;
    size_t next = access.last + 1, before = access.first - 1;
    while (token_is(tokens, next, ")") && token_is(tokens, before, "("))
        next++, before--;
    const char *after = next < tokens->list.count ? tokens->file->bytes + tokens->list.items[next].from : "";
    static const char *const writes[] = {"+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>=", "++", "--"};
    bool written = access.in_macro || atomic_at(probe, tokens, access.first) || (*after == '=' && after[1] != '=') ||
                   (token_is(tokens, before, "+") && token_is(tokens, before - 1, "+")) ||
                   (token_is(tokens, before, "-") && token_is(tokens, before - 1, "-"));
    for (size_t i = 0; i < COUNT(writes); i++)
        written |= !strncmp(after, writes[i], strlen(writes[i]));
    return written;
}

// A tile of more than a warp waits through atomics.
static bool is_large_tile(Probe *probe, const Tokens *tokens, size_t at)
{
    return token_is(tokens, at, "tiled_partition") && token_is(tokens, at + 1, "<") &&
           !token_is_one_of(tokens, at + 2, "1 2 4 8 16 32 ") &&
           !strcasestr(token_text(arena_of(probe), tokens, at + 2), "warp");
}

static bool is_ordering_assembly(Probe *probe, const Tokens *tokens, size_t at)
{
    if (tokens->file->bytes[tokens->list.items[at].from] != '"')
        return false;
    static const char *const words[] = {"bar.", "barrier.", "fence.", ".acquire", ".release", ".acq_rel"};
    const char *text = token_text(arena_of(probe), tokens, at);
    for (size_t i = 0; i < COUNT(words); i++)
        if (strstr(text, words[i]))
            return true;
    return false;
}

// Whether the program can order threads in some way that kernels/probe_race.cuh does not count.
static bool has_other_waits(Probe *probe, bool spans_blocks)
{
    const Strings *files = &probe->subject->program.files;
    for (size_t i = 0; i < files->count; i++) {
        const Tokens *tokens = patch_tokens(&probe->patch, files->items[i]);
        for (size_t at = 0; tokens && at < tokens->list.count; at++)
            if (token_is_one_of(tokens, at,
                                "__threadfence __threadfence_block __threadfence_system atomic_thread_fence "
                                "arrive_and_wait arrive barrier_arrive consumer_wait atomic_ref thread_scope_block "
                                "thread_scope_device __barrier_sync_count __mbarrier_arrive this_cluster ") ||
                (spans_blocks && token_is_one_of(tokens, at, "this_grid this_multi_grid ")) ||
                is_large_tile(probe, tokens, at) || is_ordering_assembly(probe, tokens, at))
                return true;
    }
    return false;
}

const char *place_race(Probe *probe)
{
    const Piece first = with_atomic(probe, anchor(probe, "access")),
                second = with_atomic(probe, anchor(probe, "other-access"));
    if (!first.tokens || !second.tokens)
        return no_anchor;
    probe->patch.counts_barriers = true;
    const bool spans_blocks = !strcmp(probe->subject->finding.rule, "global-race"), is_one = is_same(first, second);
    const bool can_race = !is_atomic_for(probe, first, spans_blocks) || !is_atomic_for(probe, second, spans_blocks);
    const bool may_be_harmless =
        has_other_waits(probe, spans_blocks) || !(is_written(probe, first) || is_written(probe, second));
    for (int role = EARLIER; role <= (is_one ? EARLIER : LATER); role++)
        wrap_address(probe, role == EARLIER ? first : second,
                     arena_format(arena_of(probe), "shadowed<%d, %s>", can_race * (is_one ? EARLIER | LATER : role),
                                  may_be_harmless ? "true" : "false"));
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
