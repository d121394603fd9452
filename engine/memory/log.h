// The entries of a content's log, for the files that read them.
#ifndef CUVET_ENGINE_MEMORY_LOG_H
#define CUVET_ENGINE_MEMORY_LOG_H

#include "engine/memory/content.h"

typedef enum { UNKNOWN, UNSET, STORE, FILL, COPY, REPEAT, CHOICE, MAP, KEPT } ContentKind;

typedef struct Datum {
    IrType type;
    Symbol *symbol;
    struct Datum *next;
} Datum;

struct Content {
    ContentKind kind : 8;
    // The unknown values in it are of this kind, and functions of their offset and of `operands`.
    SymbolKind integer_kind : 8;
    bool is_parameter;
    bool may_alias;
    IrType type;     // STORE, MAP
    uint32_t stores; // about how many the log has, with those of what it has copied
    IrType loaded_type;
    Content *before;      // CHOICE: when the condition is false
    Term *offset, *bytes; // MAP, KEPT: a symbol for any offset, and when `value` or `source` is there
    struct Tabulated *tables;
    Datum *data;
    union {
        Value value; // STORE, MAP
        struct {
            Content *source; // COPY; REPEAT: one round; CHOICE: when it is true
            Term *term;      // FILL: the byte; COPY: the source's offset; REPEAT: the iteration; CHOICE: the condition
            int64_t stride;  // KEPT: the widest load that it answers
        };
        const Object *variable; // UNSET
        struct {                // UNKNOWN
            Term **operands;
            size_t operand_count;
            const char *why;
            const void *origin;
            const Object *holder;
            Content *earlier;            // see content_recall
            int32_t period, first, last; // see Stripe
        };
    };
    Term *loaded_offset;
    Value loaded;
};

// As content_load, but it only reads the log, and loses track of a long one.
Value content_read_log(World *world, Content *content, Term *offset, IrType type);
// The integer at `offset`, where the log is a table of constants; else NULL.
Term *content_look_up(World *world, Content *content, Term *offset, IrType type);

#endif
