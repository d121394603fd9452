#include "runtime-verify/probe.h"

#include "runtime-verify/probe_order.h"
#include "runtime-verify/syntax.h"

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

// Hands an lvalue's address, or a pointer, to a method of cuvet::Access.
static void wrap_access(Probe *probe, Piece whole, Piece index, bool is_pointer, const char *observer)
{
    const char *before = arena_format(arena_of(probe), "(%s({ cuvet::Access cuvet_access; cuvet_access.%s(%s(",
                                      is_pointer ? "" : "*", observer, is_pointer ? "" : "&");
    patch_wrap(&probe->patch, whole, before, ")); }))");
    for (Piece base = syntax_subscripted(whole, index); base.tokens; base = syntax_subscripted(base, (Piece){0}))
        patch_wrap(&probe->patch, base, "cuvet_access.base(", ")");
}

// Turns a definition into that of cuvet_macro, with each subscript observed, and puts the original back before it.
static bool observe_definition(Probe *probe, Piece definition, const char *observer)
{
    const Tokens *tokens = definition.tokens;
    bool any = false;
    for (size_t at = definition.first; at <= definition.last; at++) {
        Piece element = syntax_element(definition, at);
        if (element.tokens)
            wrap_access(probe, element, (Piece){0}, false, observer);
        any |= element.tokens != NULL;
    }
    if (any)
        patch_replace(&probe->patch, (Piece){tokens, definition.first, definition.first + 2, false},
                      arena_format(arena_of(probe), "%s\n#define cuvet_macro",
                                   sources_text(probe->patch.sources, piece_range(definition))));
    return any;
}

// A finding does not say which access in a macro's body it means, so this one use gets a copy that observes them all.
static bool observe_macro(Probe *probe, Piece use, const char *observer)
{
    const char *name = token_text(arena_of(probe), use.tokens, use.first);
    const Strings *files = &probe->subject->program.files;
    bool any = false;
    for (size_t i = 0; i < files->count; i++) {
        const Tokens *tokens = patch_tokens(&probe->patch, files->items[i]);
        for (size_t at = 0; tokens && at < tokens->list.count; at++) {
            Piece definition = syntax_definition(tokens, at, name);
            any |= definition.tokens && observe_definition(probe, definition, observer);
        }
    }
    if (any)
        patch_replace(&probe->patch, (Piece){use.tokens, use.first, use.first, false}, "cuvet_macro");
    return any;
}

// An atomic's address is its `pointer`.
static const char *observe_access(Probe *probe, const char *observer)
{
    Piece access = anchor(probe, "access"), pointer = anchor(probe, "pointer");
    if (!access.tokens)
        return no_anchor;
    // Among a macro's accesses may be the first write of an element, which would find it poisoned.
    if (access.in_macro && !probe->plain && strcmp(observer, "written") != 0 && observe_macro(probe, access, observer))
        return NULL;
    bool by_pointer = piece_holds(access, pointer) && pointer.first > access.first;
    wrap_access(probe, by_pointer ? pointer : access, anchor(probe, "index"), by_pointer, observer);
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
    size_t bracket = piece_find(call, "( ");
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
    size_t at = call.in_macro ? NO_TOKEN : piece_find(call, "malloc new ");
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
    Declaration array = syntax_declaration(object);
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

static bool overlaps_anchor(Probe *probe, Piece piece, const Finding *finding, const char *role)
{
    const Piece other = patch_piece(&probe->patch, finding_anchor(finding, role));
    return piece_holds(piece, other) || piece_holds(other, piece);
}

// The host's own ways to free return none.
static bool returns_status(const Finding *finding)
{
    return !strncmp(finding_text(finding, "function"), "cu", strlen("cu"));
}

// A program that tests its calls ends at the first that is refused.
static bool overlook_refusal(Probe *probe, size_t index)
{
    const Subject *subject = probe->subject;
    const Finding *other = subject->others.items[index];
    const Piece call = patch_piece(&probe->patch, finding_anchor(other, "call"));
    bool is_free = !strcmp(other->rule, "api-argument") && returns_status(other) && call.tokens && !call.in_macro &&
                   !overlaps_anchor(probe, call, &subject->finding, "call");
    for (size_t i = 0; is_free && i < index; i++)
        is_free = strcmp(subject->others.items[i]->rule, other->rule) != 0 ||
                  !overlaps_anchor(probe, call, subject->others.items[i], "call");
    if (is_free)
        patch_wrap(&probe->patch, call, "cuvet::overlooked(", ")");
    return is_free;
}

bool probe_divert_others(Probe *probe)
{
    const Subject *subject = probe->subject;
    bool any = false;
    for (size_t i = 0; i < subject->others.count; i++) {
        const Finding *other = subject->others.items[i];
        any |= overlook_refusal(probe, i);
        const Piece access = patch_piece(&probe->patch, finding_anchor(other, "access"));
        bool is_free = method_find(other->rule) && method_find(other->rule)->place == place_bounds && access.tokens &&
                       !access.in_macro && !finding_anchor(other, "pointer").file &&
                       !overlaps_anchor(probe, access, &subject->finding, "other-access") &&
                       !(overlaps_anchor(probe, access, &subject->finding, "access") &&
                         !finding_anchor(&subject->finding, "arithmetic").file);
        for (size_t j = 0; is_free && j < i; j++)
            is_free = method_find(subject->others.items[j]->rule) != method_find(other->rule) ||
                      !overlaps_anchor(probe, access, subject->others.items[j], "access");
        if (is_free)
            wrap_access(probe, access, patch_piece(&probe->patch, finding_anchor(other, "index")), false, "diverted");
        any |= is_free;
    }
    return any;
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
    if (anchor(probe, "earlier").tokens)
        return place_stream_race(probe);
    return anchor(probe, "access").tokens ? observe_access(probe, "lifetime") : observe_call(probe);
}

// A variable's own initialiser may read it. False when it does not.
static bool poison_own_uses(Probe *probe, Declaration variable, const char *name)
{
    const Tokens *tokens = variable.tokens;
    const size_t end = token_find_end(tokens, variable.next, ", ; ");
    bool any = false;
    for (size_t at = variable.next; end != NO_TOKEN && at < end; at++) {
        if (token_is(tokens, at, name) && !token_is_one_of(tokens, at - 1, ". -> :: ")) {
            patch_wrap(&probe->patch, (Piece){tokens, at, at, false}, "cuvet::poisoned(", ")");
            any = true;
        }
    }
    return any;
}

// A later declarator's initialiser may already read it, so those reads are poisoned too.
static void poison_after(Probe *probe, Declaration variable, const char *name)
{
    const Tokens *tokens = variable.tokens;
    for (size_t at = variable.next; at < variable.semicolon; at++)
        if (token_is(tokens, at, name) && !token_is_one_of(tokens, at - 1, ". -> :: & "))
            patch_wrap(&probe->patch, (Piece){tokens, at, at, false}, "cuvet::poisoned(", ")");
    patch_insert_after(&probe->patch, tokens, variable.semicolon,
                       arena_format(arena_of(probe), " cuvet::poison(%s);", name));
}

// Poison after an initialiser would make the very fault that is looked for. The runtime poisons the host's heap.
static const char *place_unset(Probe *probe)
{
    const Piece made = anchor(probe, "variable");
    const bool is_on_heap =
        finding_number(&probe->subject->finding, "hostVariable", 0) && piece_find(made, "new malloc ") != NO_TOKEN;
    probe->poisons_heap = is_on_heap;
    const Declaration variable = is_on_heap ? (Declaration){0} : syntax_declaration(made);
    const Tokens *tokens = variable.tokens;
    const char *name = tokens ? token_text(arena_of(probe), tokens, variable.name) : NULL;
    if (tokens && token_is_one_of(tokens, variable.next, ", ; ")) {
        if (token_is(tokens, variable.scope, "("))
            patch_insert_after(&probe->patch, tokens, variable.name, " = cuvet::Poison()");
        else
            poison_after(probe, variable, name);
    } else if (!is_on_heap &&
               (!tokens || (!poison_own_uses(probe, variable, name) && token_is(tokens, variable.next, "(")))) {
        return "the variable's declaration cannot take a poison";
    }
    if (anchor(probe, "access").tokens)
        return observe_access(probe, "position");
    return anchor(probe, "call").tokens ? observe_call(probe) : arm(probe, "launch");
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
            Piece operand = syntax_released(tokens, at);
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

// The operator is in the macro's body, so its arguments become integers that watch what is done with them.
static const char *watch_arguments(Probe *probe, Piece use, char operation)
{
    bool any = false;
    for (size_t first = use.first + 2, end; first < use.last; first = end + 1) {
        end = token_find_end(use.tokens, first, ", ");
        if (end == NO_TOKEN)
            break;
        // Brackets around a sum would change what a careless macro computes.
        if (end == first || token_find_end(use.tokens, first, ", + - * / % < > & | ^ ? ") != end)
            continue;
        patch_wrap(&probe->patch, (Piece){use.tokens, first, end - 1, false},
                   arena_format(arena_of(probe), "cuvet::watched<'%c'>(", operation), ")");
        any = true;
    }
    return any ? NULL : "the arithmetic's operands are not written out at its place";
}

static const char *place_overflow(Probe *probe)
{
    const char *operation = finding_text(&probe->subject->finding, "operator");
    Piece whole = anchor(probe, "arithmetic"), left = anchor(probe, "left"), right = anchor(probe, "right");
    if (!strcmp(operation, "cast") && (left.tokens || whole.tokens)) {
        patch_wrap(&probe->patch, left.tokens ? left : whole, "(cuvet::Narrowed{(", ")})");
        return NULL;
    }
    if (*operation && whole.in_macro)
        return watch_arguments(probe, whole, *operation);
    if (!*operation || !piece_holds(whole, left) || !piece_holds(whole, right) || left.last >= right.first)
        return "the arithmetic's operands are not written out at its place";
    const char *before =
        arena_format(arena_of(probe), "({ cuvet::Arithmetic cuvet_sum; cuvet_sum.result('%c', ", *operation);
    patch_wrap(&probe->patch, whole, before, "); })");
    bool assigns = piece_find((Piece){whole.tokens, left.last + 1, right.first - 1, false}, "= ") != NO_TOKEN;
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

static const char *place_alignment(Probe *probe)
{
    return observe_access(probe, arena_format(arena_of(probe), "aligned<%d>",
                                              (int)finding_number(&probe->subject->finding, "alignmentBytes", 1)));
}

static const char *wrap_anchor(Probe *probe, const char *role, const char *function)
{
    Piece piece = anchor(probe, role);
    if (!piece.tokens)
        return no_anchor;
    patch_wrap(&probe->patch, piece, arena_format(arena_of(probe), "cuvet::%s(", function), ")");
    return NULL;
}

static const char *place_null(Probe *probe)
{
    return anchor(probe, "access").tokens ? observe_access(probe, "not_null")
                                          : wrap_anchor(probe, "pointer", "not_null");
}

static const char *place_refusal(Probe *probe)
{
    return returns_status(&probe->subject->finding) ? wrap_anchor(probe, "call", "accepted")
                                                    : wrap_anchor(probe, "pointer", "freed_by_host");
}

static const char *place_library(Probe *probe)
{
    return wrap_anchor(probe, "call", "returned");
}

static const char *place_lanes(Probe *probe)
{
    const Finding *finding = &probe->subject->finding;
    const char *function = finding_text(finding, "function");
    Piece call = anchor(probe, "call"), body = kernel_body(probe);
    if (!call.tokens || !body.tokens || !token_is(call.tokens, call.first, function))
        return no_anchor;
    const char *route = !strstr(function, "shfl")    ? "NO_ROUTE"
                        : strstr(function, "_down_") ? "ROUTE_DOWN"
                        : strstr(function, "_up_")   ? "ROUTE_UP"
                        : strstr(function, "_xor_")  ? "ROUTE_XOR"
                                                     : "ROUTE_INDEX";
    patch_insert_after(&probe->patch, body.tokens, body.first, " cuvet::Thread cuvet_thread;");
    patch_replace(&probe->patch, (Piece){body.tokens, body.last, body.last, false}, "cuvet_thread.reach_end(); }");
    patch_wrap(&probe->patch, (Piece){call.tokens, call.first, call.first, false},
               arena_format(arena_of(probe), "cuvet::watch_lanes<cuvet::%s>([](auto... cuvet_all) { return ",
                            strcmp(finding_text(finding, "cause"), "arrival") != 0 ? route : "NO_ROUTE"),
               "(cuvet_all...); })");
    return NULL;
}

static const Method in_library = {"global-bounds", place_library, READ_VISIT, "memcheck", true};

static const Method methods[] = {
    {"api-argument", place_refusal, READ_FAULT, NULL, true},
    {"barrier-divergence", place_barrier, READ_FAULT, "synccheck", false},
    {"copy-bounds", place_copy, READ_FAULT, NULL, true},
    {"device-heap-leak", place_leak, READ_HEAP_LEFT, NULL, false},
    {"device-heap-limit", place_heap_limit, READ_HEAP_DEMAND, NULL, false},
    {"dynamic-shared-limit", place_opt_in, READ_FAULT, NULL, false},
    {"global-bounds", place_bounds, READ_FAULT, "memcheck", false},
    {"global-race", place_race, READ_FAULT, NULL, false},
    {"global-uninit", place_unfilled, READ_POISON_READ, NULL, true},
    {"index-overflow", place_overflow, READ_FAULT, NULL, false},
    {"launch-config", place_launch, READ_FAULT, NULL, false},
    {"local-bounds", place_bounds, READ_FAULT, "memcheck", false},
    {"local-memory-limit", place_launch, READ_FAULT, NULL, false},
    {"memory-space", place_space, READ_FAULT, "memcheck", false},
    {"misaligned-access", place_alignment, READ_FAULT, "memcheck", false},
    {"null-pointer", place_null, READ_FAULT, "memcheck", true},
    {"shared-block-index", place_bounds, READ_FAULT, "memcheck", false},
    {"shared-bounds", place_bounds, READ_FAULT, "memcheck", false},
    {"shared-race", place_race, READ_FAULT, "racecheck", false},
    {"shared-uninit", place_unwritten, READ_POISON_READ, NULL, false},
    {"sizeof-misuse", place_sizeof, READ_FAULT, "memcheck", true},
    {"stream-race", place_stream_race, READ_FAULT, NULL, true},
    {"tensor-layout", place_bounds, READ_FAULT, NULL, true},
    {"unchecked-launch", place_launch, READ_FAULT, NULL, true},
    {"uninit-index", place_unset, READ_POISON_INDEX, NULL, false},
    {"use-after-free", place_freed, READ_FAULT, "memcheck", true},
    {"warp-mask", place_lanes, READ_FAULT, NULL, false},
    {"wrong-device", place_launch, READ_VISIT, "memcheck", true},
};

const Method *method_find(const char *rule)
{
    for (size_t i = 0; i < COUNT(methods); i++)
        if (!strcmp(methods[i].rule, rule))
            return &methods[i];
    return NULL;
}

const Method *method_for(const Finding *finding)
{
    return !strcmp(finding->rule, in_library.rule) && *finding_text(finding, "function") ? &in_library
                                                                                         : method_find(finding->rule);
}
