// Carries what the rules found in a batch of jobs from the process that ran it to the one that started it.
#include "checks/runner/pass.h"
#include "report/sarif.h"
#include "support/wire.h"

#include <string.h>

// A new finding first claims its place and its subject, and a latent one also the value that it blames.
enum { OWN_CLAIMS = 2, OWN_LATENT_CLAIMS = 3 };

// Earlier findings stay, since the batch may add consequences to them.
void batch_begin(void *context)
{
    Pass *pass = context;
    pass->inherited =
        (Inherited){pass->out->findings.count, pass->claims.count, pass->seen_launches.count, pass->coverage};
    pass->out->notices.count = pass->out->launches.count = 0;
    pass->coverage = (Coverage){0};
}

#define PUT_REST(stream, list, first)                                  \
    do {                                                               \
        const size_t count = (list).count - (first);                   \
        wire_put(stream, &count, sizeof count);                        \
        for (size_t i = (first); i < (list).count; i++)                \
            wire_put(stream, &(list).items[i], sizeof(*(list).items)); \
    } while (0)

void batch_save(void *context, FILE *stream)
{
    Pass *pass = context;
    wire_put(stream, &pass->inherited.findings, sizeof pass->inherited.findings);
    wire_put_text(stream, sarif_format(&pass->arena, &(Log){.results = *pass->out}, NULL));
    PUT_REST(stream, pass->claims, pass->inherited.claims);
    PUT_REST(stream, pass->seen_launches, pass->inherited.seen_launches);
    coverage_save(pass, stream);
}

static size_t get_count(const char **next)
{
    size_t count;
    wire_get(next, &count, sizeof count);
    return count;
}

static void add_consequences(Pass *pass, Finding *root, const Finding *other)
{
    for (size_t i = 0; i < other->related.count; i++)
        finding_relate(pass, root, other->related.items[i].at, other->related.items[i].text);
    for (size_t i = 0; root->fix.count && !strcmp(root->rule, other->rule) && i < other->fix.count; i++) {
        bool is_new = true;
        for (size_t k = 0; k < root->fix.count; k++)
            is_new &= !range_equal(root->fix.items[k].at, other->fix.items[i].at);
        if (is_new)
            LIST_PUSH(&pass->out->arena, root->fix, other->fix.items[i]);
    }
}

typedef LIST(Claim) Claims;

// Returns the index of the finding that reports this fault: one of an earlier batch, or else this one.
static size_t adopt(Pass *pass, const Finding *finding, size_t index_in_batch, Claims claims)
{
    Findings *out = pass->out;
    size_t left = finding->grade == GRADE_LATENT ? OWN_LATENT_CLAIMS : OWN_CLAIMS;
    for (size_t i = 0; left && i < claims.count; i++) {
        if (claims.items[i].finding != index_in_batch)
            continue;
        left--;
        Finding *root = claimant(pass, claims.items[i].subject, finding->grade);
        if (!root)
            continue;
        // A latent fault changes no other finding.
        if (finding->grade != GRADE_LATENT || root->grade == GRADE_LATENT) {
            finding_relate(pass, root, finding->at, arena_format(&out->arena, "also: %s", finding->message));
            add_consequences(pass, root, finding);
        }
        return (size_t)(root - out->findings.items);
    }
    LIST_PUSH(&out->arena, out->findings, *finding);
    return out->findings.count - 1;
}

static void merge_findings(Pass *pass, const Findings *found, size_t inherited, const char **next)
{
    Arena scratch = {0};
    Claims claims = {.count = get_count(next)};
    claims.items = ARENA_ARRAY(&scratch, Claim, claims.count);
    wire_get(next, claims.items, claims.count * sizeof(Claim));
    size_t *indices = ARENA_ARRAY(&scratch, size_t, found->findings.count);
    for (size_t i = 0; i < found->findings.count; i++) {
        indices[i] = i < inherited ? i : adopt(pass, &found->findings.items[i], i, claims);
        if (i < inherited)
            add_consequences(pass, &pass->out->findings.items[i], &found->findings.items[i]);
    }
    for (size_t i = 0; i < claims.count; i++) {
        const Claim claim = claims.items[i];
        const Grade grade = found->findings.items[claim.finding].grade;
        const bool was_dropped =
            grade == GRADE_LATENT && pass->out->findings.items[indices[claim.finding]].grade != GRADE_LATENT;
        if (!was_dropped && !claimant(pass, claim.subject, grade))
            LIST_PUSH(&pass->arena, pass->claims, (Claim){claim.subject, indices[claim.finding]});
    }
    arena_release(&scratch);
}

static void merge_seen_launches(Pass *pass, const char **next)
{
    const size_t earlier = pass->seen_launches.count;
    for (size_t left = get_count(next); left; left--) {
        SeenLaunch seen;
        wire_get(next, &seen, sizeof seen);
        bool is_new = true;
        for (size_t i = 0; is_new && i < earlier; i++) {
            const SeenLaunch *other = &pass->seen_launches.items[i];
            is_new = other->kernel != seen.kernel || other->check != seen.check || other->likeness != seen.likeness ||
                     other->seeks_latent != seen.seeks_latent || other->reach != seen.reach;
        }
        if (is_new)
            LIST_PUSH(&pass->arena, pass->seen_launches, seen);
    }
}

bool batch_merge(void *context, const char *results, Error *error)
{
    Pass *pass = context;
    Findings *out = pass->out;
    const size_t inherited = get_count(&results);
    const char *sarif = wire_get_text(&results);
    // The log borrows the arena that is to own its strings.
    Log log = {.results.arena = out->arena};
    const bool is_read = sarif_parse(sarif, strlen(sarif), &log, error);
    out->arena = log.results.arena;
    if (!is_read)
        return false;
    merge_findings(pass, &log.results, inherited, &results);
    merge_seen_launches(pass, &results);
    coverage_merge(pass, &results);
    for (size_t i = 0; i < log.results.notices.count; i++)
        pass_notice(pass, log.results.notices.items[i].at, log.results.notices.items[i].text);
    for (size_t i = 0; i < log.results.launches.count; i++)
        LIST_PUSH(&out->arena, out->launches, log.results.launches.items[i]);
    return true;
}
