#include "runtime-verify/probe.h"

#include <string.h>

static const char no_anchor[] = "the finding names no place for a probe";

static Piece anchor(Probe *probe, const char *role)
{
    return patch_piece(&probe->patch, finding_anchor(&probe->subject->finding, role));
}

static Arena *arena_of(const Probe *probe)
{
    return probe->patch.sources->arena;
}

static size_t find_token(Piece piece, const char *texts)
{
    for (size_t i = piece.first; piece.tokens && i <= piece.last; i++)
        if (token_is_one_of(piece.tokens, i, texts))
            return i;
    return NO_TOKEN;
}

// The `<` of the template arguments that end at `index`, no earlier than `limit`.
static size_t open_angle(const Tokens *tokens, size_t index, size_t limit)
{
    for (int depth = 0; index > limit; index--) {
        depth += token_is(tokens, index, ">") - token_is(tokens, index, "<");
        if (!depth)
            return index;
    }
    return NO_TOKEN;
}

// The first token of the postfix expression that ends at `last`.
static size_t postfix_start(const Tokens *tokens, size_t last, size_t limit)
{
    for (size_t at = last; at != NO_TOKEN && at >= limit;) {
        bool bracket = token_is_one_of(tokens, at, ") ] "), subscript = token_is(tokens, at, "]");
        size_t start = bracket ? token_partner(tokens, at) : at;
        if (start == NO_TOKEN || start < limit || !(bracket || token_is_name(tokens, at)))
            break;
        if (start == limit)
            return start;
        size_t angle = bracket && token_is(tokens, start - 1, ">") ? open_angle(tokens, start - 1, limit) : NO_TOKEN;
        if (angle != NO_TOKEN)
            at = angle - 1;
        else if (subscript || (bracket && token_is_name(tokens, start - 1)))
            at = start - 1;
        else if (!bracket && token_is_one_of(tokens, start - 1, ". -> :: "))
            at = start - 2;
        else
            return start;
    }
    return NO_TOKEN;
}

// What the index is applied to: `tile[i]` for the j of `tile[i][j]`, `s.mean` in `&s.mean[i]`.
static Piece subscripted(Piece whole, Piece index)
{
    const Tokens *tokens = whole.tokens;
    if (whole.in_macro)
        return (Piece){0};
    size_t bracket = piece_holds(whole, index) && token_is(tokens, index.first - 1, "[") ? index.first - 1
                     : token_is(tokens, whole.last, "]") ? token_partner(tokens, whole.last)
                                                         : NO_TOKEN;
    if (bracket == NO_TOKEN || bracket <= whole.first)
        return (Piece){0};
    size_t first = postfix_start(tokens, bracket - 1, whole.first);
    return first == NO_TOKEN ? (Piece){0} : (Piece){tokens, first, bracket - 1, false};
}

// Hands the access's address to a method of cuvet::Access. An atomic's address is its `pointer`.
static const char *observe_access(Probe *probe, const char *observer)
{
    Piece access = anchor(probe, "access"), pointer = anchor(probe, "pointer");
    if (!access.tokens)
        return no_anchor;
    bool by_pointer = piece_holds(access, pointer) && pointer.first > access.first;
    Piece whole = by_pointer ? pointer : access, base = subscripted(whole, anchor(probe, "index"));
    const char *before = arena_format(arena_of(probe), "(%s({ cuvet::Access cuvet_access; cuvet_access.%s(%s(",
                                      by_pointer ? "" : "*", observer, by_pointer ? "" : "&");
    patch_wrap(&probe->patch, whole, before, ")); }))");
    for (; base.tokens; base = subscripted(base, (Piece){0}))
        patch_wrap(&probe->patch, base, "cuvet_access.base(", ")");
    return NULL;
}

// A macro's use may be a statement, which only a statement expression can hold.
static const char *arm(Probe *probe, const char *role)
{
    Piece call = anchor(probe, role);
    if (!call.tokens)
        return no_anchor;
    if (call.in_macro)
        patch_wrap(&probe->patch, call, "({ cuvet::Site cuvet_site; ", "; })");
    else
        patch_wrap(&probe->patch, call, "(cuvet::Site(), ", ")");
    return NULL;
}

// The runtime sees CUDA's calls by itself. Any other has its arguments wrapped.
static const char *observe_call(Probe *probe)
{
    Piece call = anchor(probe, "call"), pointer = anchor(probe, "pointer"), size = anchor(probe, "size");
    size_t bracket = find_token(call, "( ");
    const char *name = bracket == NO_TOKEN ? "" : token_text(arena_of(probe), call.tokens, bracket - 1);
    if (call.in_macro || !piece_holds(call, pointer) || !strncmp(name, "cuda", strlen("cuda")))
        return arm(probe, "call");
    bool sized = piece_holds(call, size);
    patch_wrap(&probe->patch, call,
               arena_format(arena_of(probe), "({ cuvet::Use cuvet_use(\"%s\", %d); ", name, 1 + sized), "; })");
    patch_wrap(&probe->patch, pointer, "cuvet_use.pointer(", ")");
    if (sized)
        patch_wrap(&probe->patch, size, "cuvet_use.size(", ")");
    return NULL;
}

// False when the piece holds no plain `malloc` or `new`.
static bool redirect_allocation(Probe *probe, Piece call, const char *purpose)
{
    size_t at = call.in_macro ? NO_TOKEN : find_token(call, "malloc new ");
    if (at == NO_TOKEN)
        return false;
    if (token_is(call.tokens, at, "malloc"))
        patch_replace(&probe->patch, (Piece){call.tokens, at - call.first <= 2 ? call.first : at, at, false},
                      arena_format(arena_of(probe), "cuvet::allocate<cuvet::%s>", purpose));
    else if (token_is(call.tokens, at + 1, "(") || probe->plain)
        return false;
    else
        patch_insert_after(&probe->patch, call.tokens, at,
                           arena_format(arena_of(probe), " (cuvet::New<cuvet::%s>{})", purpose));
    return true;
}

typedef struct {
    const Tokens *tokens; // NULL when the piece is no declarator
    size_t name, next;    // `next` follows the name and its array bounds
    size_t semicolon;
    size_t scope; // the bracket around it, or NO_TOKEN
    bool is_shared, is_local;
} Declaration;

static Declaration declaration_of(Piece piece)
{
    const Tokens *tokens = piece.tokens;
    if (!tokens || piece.in_macro)
        return (Declaration){0};
    size_t next = find_token(piece, "[ = ( { ");
    Declaration found = {.name = (next == NO_TOKEN ? piece.last + 1 : next) - 1, .is_local = true};
    for (found.next = found.name + 1; token_is(tokens, found.next, "[");) {
        size_t close = token_partner(tokens, found.next);
        found.next = close == NO_TOKEN ? close : close + 1;
    }
    found.semicolon = token_find_end(tokens, found.name, "; ");
    found.scope = token_enclosing(tokens, found.name);
    for (size_t i = found.name; i != NO_TOKEN && !token_is_one_of(tokens, i, "; { } "); i--) {
        found.is_shared |= token_is(tokens, i, "__shared__");
        found.is_local &= !token_is_one_of(tokens, i, "extern __device__ __constant__ __managed__ constexpr ");
        found.is_local &= found.is_shared || !token_is(tokens, i, "static");
    }
    found.is_local &= found.scope != NO_TOKEN;
    if (token_is_name(tokens, found.name) && token_is(tokens, found.semicolon, ";"))
        found.tokens = tokens;
    return found;
}

// Then the array's type gives its extent, and guard zones would only add to the kernel's shared memory.
static bool is_subscripted_by_name(Probe *probe, Declaration array)
{
    Piece access = anchor(probe, "access");
    Piece scope = {array.tokens, array.name, token_partner(array.tokens, array.scope), false};
    return piece_holds(scope, access) && token_is(access.tokens, access.first + 1, "[") &&
           token_is(access.tokens, access.first, token_text(arena_of(probe), array.tokens, array.name));
}

// Moves a kernel's array between guard zones, under its own name, so that pointers into it can be followed.
static void guard_array(Probe *probe, Declaration array)
{
    const char *name = token_text(arena_of(probe), array.tokens, array.name);
    patch_replace(&probe->patch, (Piece){array.tokens, array.name, array.name, false}, "cuvet_plain");
    bool initialised = token_is_one_of(array.tokens, array.next, "= { ( ");
    patch_insert_after(&probe->patch, array.tokens, array.semicolon,
                       arena_format(arena_of(probe),
                                    " %scuvet::Guarded<decltype(cuvet_plain)> cuvet_guarded;"
                                    " auto &%s = cuvet_guarded.declare(%s);",
                                    array.is_shared ? "__shared__ " : "", name, initialised ? "cuvet_plain" : ""));
}

// CUDA's allocations and the host's heap are seen by the runtime; other objects are announced where they are made.
static void announce_object(Probe *probe, bool on_device)
{
    Piece object = anchor(probe, "object");
    if (probe->plain || (on_device && redirect_allocation(probe, object, "HEAP_EXTENT")))
        return;
    Declaration array = declaration_of(object);
    if (!array.tokens || token_is(array.tokens, array.next, "("))
        return;
    if (on_device && array.is_local && !is_subscripted_by_name(probe, array))
        guard_array(probe, array);
    else if (!on_device)
        patch_insert_after(&probe->patch, array.tokens, array.semicolon,
                           arena_format(arena_of(probe), " cuvet::HostArray cuvet_array(%s);",
                                        token_text(arena_of(probe), array.tokens, array.name)));
}

static const char *place_bounds(Probe *probe)
{
    announce_object(probe, true);
    return observe_access(probe, "bounds");
}

static const char *place_copy(Probe *probe)
{
    announce_object(probe, false);
    return observe_call(probe);
}

static const char *place_sizeof(Probe *probe)
{
    if (strcmp(finding_text(&probe->subject->finding, "operation"), "allocation") != 0)
        return place_copy(probe);
    if (anchor(probe, "access").tokens)
        observe_access(probe, "bounds");
    return redirect_allocation(probe, anchor(probe, "call"), "HEAP_EXTENT") ? NULL : arm(probe, "call");
}

static const char *place_space(Probe *probe)
{
    return anchor(probe, "access").tokens ? observe_access(probe, "space") : observe_call(probe);
}

static const char *place_freed(Probe *probe)
{
    return anchor(probe, "access").tokens ? observe_access(probe, "lifetime") : observe_call(probe);
}

static const char *place_race(Probe *probe)
{
    return observe_access(probe, "reached");
}

// A variable with an initialiser is left alone: poison after it would make the very fault that is looked for.
static const char *place_unset(Probe *probe)
{
    Declaration variable = declaration_of(anchor(probe, "variable"));
    const Tokens *tokens = variable.tokens;
    if (!tokens || token_is_one_of(tokens, variable.next, "( "))
        return "the variable's declaration cannot take a poison";
    if (token_is_one_of(tokens, variable.next, ", ; ")) {
        if (token_is(tokens, variable.scope, "("))
            patch_insert_after(&probe->patch, tokens, variable.name, " = cuvet::Poison()");
        else
            patch_insert_after(&probe->patch, tokens, variable.semicolon,
                               arena_format(arena_of(probe), " cuvet::poison(%s);",
                                            token_text(arena_of(probe), tokens, variable.name)));
    }
    return observe_access(probe, "position");
}

// The operand of a `free` or `delete` at this token. A declaration of either has none.
static Piece released_at(const Tokens *tokens, size_t at)
{
    bool declared = token_is_one_of(tokens, at - 1, "void operator define . -> = ");
    size_t first = at + 1, end = NO_TOKEN;
    if (!declared && token_is(tokens, at, "free") && token_is(tokens, first, "(")) {
        end = token_find_end(tokens, ++first, ", ");
    } else if (!declared && token_is(tokens, at, "delete")) {
        first += token_is(tokens, first, "[") ? 2 : 0;
        end = token_find_end(tokens, first, "; , ");
    }
    return end == NO_TOKEN || end == first ? (Piece){0} : (Piece){tokens, first, end - 1, false};
}

static const char *observe_heap(Probe *probe, const char *purpose)
{
    Piece call = anchor(probe, "call");
    if (!call.tokens)
        return no_anchor;
    if (!redirect_allocation(probe, call, purpose))
        patch_wrap(&probe->patch, call, arena_format(arena_of(probe), "cuvet::allocated(cuvet::%s, ", purpose), ")");
    const Strings *files = &probe->subject->program.files;
    for (size_t i = 0; i < files->count; i++) {
        const char *suffix = strrchr(files->items[i], '.');
        const Tokens *tokens = suffix && !strcmp(suffix, ".c") ? NULL : patch_tokens(&probe->patch, files->items[i]);
        for (size_t at = 0; tokens && at < tokens->list.count; at++) {
            Piece operand = released_at(tokens, at);
            if (operand.tokens)
                patch_wrap(&probe->patch, operand, " cuvet::released(", ")");
        }
    }
    return NULL;
}

static const char *place_heap_limit(Probe *probe)
{
    const Finding *finding = &probe->subject->finding;
    Range limit = finding_anchor(finding, "limit");
    if (limit.file && !strcmp(limit.file, finding->at.file) && limit.line == finding->at.line)
        arm(probe, "limit");
    return observe_heap(probe, "HEAP_FAILURE");
}

static const char *place_leak(Probe *probe)
{
    return observe_heap(probe, "HEAP_LIFETIME");
}

static const char *place_launch(Probe *probe)
{
    return arm(probe, "launch");
}

static const char *place_opt_in(Probe *probe)
{
    arm(probe, "limit");
    return arm(probe, "launch");
}

static const char *place_overflow(Probe *probe)
{
    const char *operation = finding_text(&probe->subject->finding, "operator");
    Piece whole = anchor(probe, "arithmetic"), left = anchor(probe, "left"), right = anchor(probe, "right");
    if (!strcmp(operation, "cast") && (left.tokens || whole.tokens)) {
        patch_wrap(&probe->patch, left.tokens ? left : whole, "(cuvet::Narrowed{(", ")})");
        return NULL;
    }
    if (!*operation || whole.in_macro || !piece_holds(whole, left) || !piece_holds(whole, right) ||
        left.last >= right.first)
        return "the arithmetic's operands are not written out at its place";
    const char *before =
        arena_format(arena_of(probe), "({ cuvet::Arithmetic cuvet_sum; cuvet_sum.result('%c', ", *operation);
    patch_wrap(&probe->patch, whole, before, "); })");
    bool assigns = find_token((Piece){whole.tokens, left.last + 1, right.first - 1, false}, "= ") != NO_TOKEN;
    patch_wrap(&probe->patch, left, assigns ? "cuvet_sum.target(" : "cuvet_sum.left(", ")");
    patch_wrap(&probe->patch, right, "cuvet_sum.right(", ")");
    return NULL;
}

static Piece kernel_body(Probe *probe)
{
    Piece name = anchor(probe, "kernel");
    size_t open = name.tokens && !name.in_macro ? token_find_end(name.tokens, name.first, "{ ; ") : NO_TOKEN;
    size_t close = open != NO_TOKEN && token_is(name.tokens, open, "{") ? token_partner(name.tokens, open) : NO_TOKEN;
    return close == NO_TOKEN ? (Piece){0} : (Piece){name.tokens, open, close, false};
}

static const char *place_barrier(Probe *probe)
{
    Piece barrier = anchor(probe, "barrier"), body = kernel_body(probe);
    if (!barrier.tokens || !body.tokens)
        return no_anchor;
    patch_insert_after(&probe->patch, body.tokens, body.first, " cuvet::Thread cuvet_thread;");
    patch_replace(&probe->patch, (Piece){body.tokens, body.last, body.last, false}, "cuvet_thread.reach_end(); }");
    patch_wrap(&probe->patch, barrier, "({ cuvet::Barrier cuvet_barrier; ", "; })");
    return NULL;
}

static const char *place_unwritten(Probe *probe)
{
    Piece body = kernel_body(probe);
    if (!body.tokens)
        return no_anchor;
    patch_insert_after(&probe->patch, body.tokens, body.first, " cuvet::poison_shared();");
    return observe_access(probe, "written");
}

static const Method methods[] = {
    {"barrier-divergence", place_barrier, READ_FAULT, "synccheck", false},
    {"copy-bounds", place_copy, READ_FAULT, NULL, true},
    {"device-heap-leak", place_leak, READ_HEAP_LEFT, NULL, false},
    {"device-heap-limit", place_heap_limit, READ_HEAP_DEMAND, NULL, false},
    {"dynamic-shared-limit", place_opt_in, READ_FAULT, NULL, false},
    {"global-bounds", place_bounds, READ_FAULT, "memcheck", false},
    {"index-overflow", place_overflow, READ_FAULT, NULL, false},
    {"launch-config", place_launch, READ_FAULT, NULL, false},
    {"local-bounds", place_bounds, READ_FAULT, "memcheck", false},
    {"local-memory-limit", place_launch, READ_FAULT, NULL, false},
    {"memory-space", place_space, READ_FAULT, "memcheck", false},
    {"shared-block-index", place_bounds, READ_FAULT, "memcheck", false},
    {"shared-bounds", place_bounds, READ_FAULT, "memcheck", false},
    {"shared-race", place_race, READ_VISIT, "racecheck", false},
    {"shared-uninit", place_unwritten, READ_POISON_READ, NULL, false},
    {"sizeof-misuse", place_sizeof, READ_FAULT, "memcheck", true},
    {"unchecked-launch", place_launch, READ_FAULT, NULL, true},
    {"uninit-index", place_unset, READ_POISON_INDEX, NULL, false},
    {"use-after-free", place_freed, READ_FAULT, "memcheck", true},
};

const Method *method_find(const char *rule)
{
    for (size_t i = 0; i < COUNT(methods); i++)
        if (!strcmp(methods[i].rule, rule))
            return &methods[i];
    return NULL;
}
