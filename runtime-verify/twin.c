#include "runtime-verify/twin.h"

#include "runtime-verify/tokens.h"

#include <string.h>

// Files that differ over a longer stretch than this keep only their common beginning and end.
enum { MAX_COMPARED_TOKENS = 8000 };

// A longest common subsequence of two files' tokens.
typedef struct {
    const Tokens *old, *new;
    size_t *forward; // by old token: the new one, or NO_TOKEN
    bool *kept;      // by new token
} Alignment;

static bool same(const Alignment *both, size_t old, size_t new)
{
    Token left = both->old->list.items[old], right = both->new->list.items[new];
    return left.to - left.from == right.to - right.from &&
           !memcmp(both->old->file->bytes + left.from, both->new->file->bytes + right.from, left.to - left.from);
}

static void pair(Alignment *both, size_t old, size_t new)
{
    both->forward[old] = new;
    both->kept[new] = true;
}

static void align_middle(Alignment *both, size_t start, size_t rows, size_t columns)
{
    Arena scratch = {0};
    uint16_t (*common)[columns + 1] = arena_alloc(&scratch, (rows + 1) * sizeof *common);
    for (size_t i = rows; i--;) {
        for (size_t j = columns; j--;) {
            uint16_t skipping = common[i + 1][j] > common[i][j + 1] ? common[i + 1][j] : common[i][j + 1];
            common[i][j] = same(both, start + i, start + j) ? common[i + 1][j + 1] + 1 : skipping;
        }
    }
    // A token that could pair now or later waits, unless it continues a run; so inserted code stays in one piece.
    bool in_run = true;
    for (size_t i = 0, j = 0; i < rows && j < columns;) {
        bool may_skip_old = common[i + 1][j] == common[i][j], may_skip_new = common[i][j + 1] == common[i][j];
        in_run = same(both, start + i, start + j) && (in_run || !(may_skip_old || may_skip_new));
        if (in_run)
            pair(both, start + i++, start + j++);
        else if (may_skip_new)
            j++;
        else
            i++;
    }
    arena_release(&scratch);
}

static Alignment align(Arena *arena, const Tokens *old, const Tokens *new)
{
    size_t start = 0, old_end = old->list.count, new_end = new->list.count;
    Alignment both = {old, new, ARENA_ARRAY(arena, size_t, old_end), ARENA_ARRAY(arena, bool, new_end)};
    memset(both.forward, 0xff, old_end * sizeof *both.forward);
    while (start < old_end && start < new_end && same(&both, old_end - 1, new_end - 1))
        pair(&both, --old_end, --new_end);
    for (; start < old_end && start < new_end && same(&both, start, start); start++)
        pair(&both, start, start);
    if (old_end - start <= MAX_COMPARED_TOKENS && new_end - start <= MAX_COMPARED_TOKENS)
        align_middle(&both, start, old_end - start, new_end - start);
    return both;
}

// Whether the repair wrote this token into the expression beside it.
static bool joins_operand(const Alignment *both, size_t index)
{
    return index < both->new->list.count && !both->kept[index] &&
           !token_is_one_of(both->new, index, "= ; , { } [ ] return ");
}

// Takes in the partner of each bracket that the piece holds.
static Piece balanced(Piece piece)
{
    for (size_t i = piece.first; i <= piece.last; i++) {
        size_t partner = token_partner(piece.tokens, i);
        if (partner != NO_TOKEN && partner > piece.last)
            piece.last = partner;
        else if (partner < piece.first)
            i = piece.first = partner;
    }
    return piece;
}

static Piece carry_index(const Alignment *both, Piece piece)
{
    size_t open = token_is(both->old, piece.first - 1, "[") ? both->forward[piece.first - 1] : NO_TOKEN;
    size_t close = token_partner(both->new, open);
    return close == NO_TOKEN || close == open + 1 ? (Piece){0} : (Piece){both->new, open + 1, close - 1, false};
}

// Where the twin has the piece's very tokens, if it has them once. The alignment loses a statement that was moved.
static Piece only_copy(const Alignment *both, Piece piece)
{
    Piece found = {0};
    size_t count = piece.last - piece.first + 1;
    for (size_t start = 0; start + count <= both->new->list.count; start++) {
        size_t matched = 0;
        while (matched < count && same(both, piece.first + matched, start + matched))
            matched++;
        if (matched == count && found.tokens)
            return (Piece){0};
        if (matched == count)
            found = (Piece){both->new, start, start + count - 1, piece.in_macro};
    }
    return found;
}

static Piece carry(const Alignment *both, Piece piece, const char *role)
{
    if (!strcmp(role, "index"))
        return carry_index(both, piece);
    Piece copy = !strcmp(role, "call") || !strcmp(role, "launch") || !strcmp(role, "earlier") || !strcmp(role, "later")
                     ? only_copy(both, piece)
                     : (Piece){0};
    if (copy.tokens)
        return copy;
    size_t first = piece.first, last = piece.last;
    while (first <= last && both->forward[first] == NO_TOKEN)
        first++;
    if (first > last)
        return (Piece){0};
    while (both->forward[last] == NO_TOKEN)
        last--;
    Piece moved = {both->new, both->forward[first], both->forward[last], piece.in_macro};
    // The arguments of a call may pair up with those of the next one, but its name tells where it ends.
    if (first == piece.first && token_partner(both->old, piece.last) == first + 1 &&
        token_nesting(both->new, moved.first + 1) > 0)
        moved.last = moved.first + 1, last = piece.last;
    // A repair may put a cast before an operand. Before anything else it puts statements and guards.
    static const char *const operands[] = {"arithmetic", "left", "right", "pointer", "size"};
    bool is_operand = false;
    for (size_t i = 0; i < COUNT(operands); i++)
        is_operand |= !strcmp(role, operands[i]);
    while ((is_operand || first > piece.first) && joins_operand(both, moved.first - 1))
        moved.first--;
    while ((is_operand || last < piece.last) && joins_operand(both, moved.last + 1))
        moved.last++;
    return balanced(moved);
}

Subject twin_subject(Sources *sources, const Subject *subject, const char *faulty, const char *twin)
{
    Arena *arena = sources->arena;
    Subject control = *subject;
    control.program.units = (ProgramUnits){0};
    LIST_PUSH(arena, control.program.units, (ProgramUnit){twin, subject->program.units.items[0].flags, {0}});
    control.program.files = strings_replace(arena, subject->program.files, faulty, twin);
    memset(&control.finding.anchors, 0, sizeof control.finding.anchors);
    Alignment both = align(arena, tokens_read(arena, sources_file(sources, faulty)),
                           tokens_read(arena, sources_file(sources, twin)));
    for (size_t i = 0; i < subject->finding.anchors.count; i++) {
        Anchor anchor = subject->finding.anchors.items[i];
        if (anchor.at.file && !strcmp(anchor.at.file, faulty)) {
            Piece piece = tokens_piece(both.old, anchor.at);
            piece = piece.tokens ? carry(&both, piece, anchor.role) : piece;
            if (!piece.tokens)
                continue;
            anchor.at = piece_range(piece);
        }
        LIST_PUSH(arena, control.finding.anchors, anchor);
    }
    if (control.finding.launch.file && !strcmp(control.finding.launch.file, faulty))
        control.finding.launch.file = twin;
    return control;
}
