// C++ source as tokens: enough to find the brackets and names around a finding's anchors without a compiler.
#ifndef CUVET_RUNTIME_VERIFY_TOKENS_H
#define CUVET_RUNTIME_VERIFY_TOKENS_H

#include "report/source.h"

#define NO_TOKEN ((size_t)-1)

// Punctuation is one character each, but for `::` and `->`.
typedef struct {
    size_t from, to;
    size_t directive; // which preprocessor line holds it, from 1; 0 for none
    bool is_name;
} Token;

typedef struct {
    const SourceFile *file;
    LIST(Token) list;
} Tokens;

// The tokens from `first` to `last`, both included.
typedef struct {
    const Tokens *tokens; // NULL when there is no such piece
    size_t first, last;
    bool in_macro;
} Piece;

Tokens *tokens_read(Arena *arena, const SourceFile *file);
Piece tokens_piece(const Tokens *tokens, Range at);
Range piece_range(Piece piece);
bool piece_holds(Piece outer, Piece inner);

// These take any index; one that is out of range is no token.
bool token_is(const Tokens *tokens, size_t index, const char *text);
// `texts` is a list with a space after each item.
bool token_is_one_of(const Tokens *tokens, size_t index, const char *texts);
bool token_is_name(const Tokens *tokens, size_t index);
const char *token_text(Arena *arena, const Tokens *tokens, size_t index);
// 1 for an opening bracket, -1 for a closing one, and else 0.
int token_nesting(const Tokens *tokens, size_t index);
// The bracket that pairs with this one, or NO_TOKEN.
size_t token_partner(const Tokens *tokens, size_t index);
// The innermost bracket that is open at this token, or NO_TOKEN.
size_t token_enclosing(const Tokens *tokens, size_t index);
// From `index` on and outside brackets, the first token among `texts` or that closes an enclosing bracket.
size_t token_find_end(const Tokens *tokens, size_t index, const char *texts);

#endif
