#include "runtime-verify/syntax.h"

size_t piece_find(Piece piece, const char *texts)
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

Piece syntax_subscripted(Piece whole, Piece index)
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

Declaration syntax_declaration(Piece piece)
{
    const Tokens *tokens = piece.tokens;
    if (!tokens || piece.in_macro)
        return (Declaration){0};
    size_t next = piece_find(piece, "[ = ( { ");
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

Piece syntax_released(const Tokens *tokens, size_t at)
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

Piece syntax_definition(const Tokens *tokens, size_t at, const char *name)
{
    if (!token_is(tokens, at, "#") || !token_is(tokens, at + 1, "define") || !token_is(tokens, at + 2, name))
        return (Piece){0};
    size_t last = at;
    while (last + 1 < tokens->list.count && tokens->list.items[last + 1].directive == tokens->list.items[at].directive)
        last++;
    return (Piece){tokens, at, last, false};
}

Piece syntax_element(Piece definition, size_t at)
{
    const Tokens *tokens = definition.tokens;
    size_t name = definition.first + 2, body = name + 1;
    if (!token_is(tokens, at, "]") || token_is(tokens, at + 1, "["))
        return (Piece){0};
    if (token_is(tokens, body, "(") && tokens->list.items[body].from == tokens->list.items[name].to)
        body = token_partner(tokens, body) + 1;
    size_t first = body ? postfix_start(tokens, at, body) : NO_TOKEN;
    bool declared =
        first > body && token_is_name(tokens, first - 1) && !token_is_one_of(tokens, first - 1, "return else do ");
    return first == NO_TOKEN || declared ? (Piece){0} : (Piece){tokens, first, at, false};
}
