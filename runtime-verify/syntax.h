// The few C++ constructs that a probe must recognise among tokens. What is not recognised comes back zeroed.
#ifndef CUVET_RUNTIME_VERIFY_SYNTAX_H
#define CUVET_RUNTIME_VERIFY_SYNTAX_H

#include "runtime-verify/tokens.h"

typedef struct {
    const Tokens *tokens; // NULL when the piece is no declarator
    size_t name, next;    // `next` follows the name and its array bounds
    size_t semicolon;
    size_t scope; // the bracket around it, or NO_TOKEN
    bool is_shared, is_local;
} Declaration;

// The first token among `texts`, or NO_TOKEN.
size_t piece_find(Piece piece, const char *texts);
// What the index is applied to: `tile[i]` for the j of `tile[i][j]`, `s.mean` in `&s.mean[i]`.
Piece syntax_subscripted(Piece whole, Piece index);
// The declaration that holds this declarator.
Declaration syntax_declaration(Piece piece);
// The operand of a `free` or `delete` at this token. A declaration of either has none.
Piece syntax_released(const Tokens *tokens, size_t at);
// The whole `#define` of this name, if one starts at the token.
Piece syntax_definition(const Tokens *tokens, size_t at, const char *name);
// The subscript expression in a definition's body whose last `]` is this token. A declarator is none.
Piece syntax_element(Piece definition, size_t at);

#endif
