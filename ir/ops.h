// The operations of the IR. A function's body is one tree; statements are nodes with no value.
// Operands run left to right unless stated. Only scalars are values: an aggregate is always handled by its address,
// and a reference is a pointer.
#ifndef CUVET_IR_OPS_H
#define CUVET_IR_OPS_H

#define IR_MANY 0x7fffffff

// Columns: id, printed name, fewest operands, most operands.
// clang-format off
#define IR_OPS(X)                                                                                                      \
    /* `number` is the value (an unsigned one as its bits); 0 with pointer type is null. */                            \
    X(INT,        "int",        0, 0)                                                                                  \
    /* `number` holds the bits of a double. */                                                                         \
    X(REAL,       "real",       0, 0)                                                                                  \
    /* A value that is not modelled, with no side effect. */                                                           \
    X(UNKNOWN,    "unknown",    0, 0)                                                                                  \
    /* `number` is the result and `text` the measured type; IR_OF_* flags say what was measured. With IR_OF_INTEGER,   \
       an operand free of side effects is kept. It is never folded into a constant around it. */                       \
    X(SIZEOF,     "sizeof",     0, 1)                                                                                  \
    /* `number` is an IrRegister. */                                                                                   \
    X(REGISTER,   "register",   0, 0)                                                                                  \
    /* Addresses: of slot `number`; of the symbol `text`; of the literal `text`, `number` bytes long. */               \
    X(LOCAL,      "local",      0, 0)                                                                                  \
    X(GLOBAL,     "global",     0, 0)                                                                                  \
    X(FUNCTION,   "function",   0, 0)                                                                                  \
    X(STRING,     "string",     0, 0)                                                                                  \
    /* (pointer): `number` bytes further on; `text` names the member. */                                               \
    X(FIELD,      "field",      1, 1)                                                                                  \
    /* (pointer, integer): steps of `number` bytes, negative for `p - i`. The integer keeps its own type.              \
       `text` spells the pointer as the user did. */                                                                   \
    X(INDEX,      "index",      2, 2)                                                                                  \
    /* (pointer): the member array `text` of `number` bytes decays. Not for a flexible or a union's array. */          \
    X(WINDOW,     "window",     1, 1)                                                                                  \
    /* (pointer): T* becomes void*, or T** becomes void**. `number` is sizeof(T), `text` spells T, and IR_OF_POINTER   \
       or IR_OF_CONTAINER say what T is. Other pointer casts leave no node. */                                         \
    X(ERASE,      "erase",      1, 1)                                                                                  \
    /* (address): code that is not followed reads `number` bytes there, or with IR_WRITES may write them too.          \
       The result is the address. */                                                                                   \
    X(TOUCH,      "touch",      1, 1)                                                                                  \
    /* (address, function...): whoever gets the object there may call the functions. The result is the address. */     \
    X(CALLABLE,   "callable",   1, IR_MANY)                                                                            \
    /* (function): an entry of a virtual table, where it is stored or loaded. `text` names the method that it          \
       overrides. */                                                                                                   \
    X(VIRTUAL,    "virtual",    1, 1)                                                                                  \
    /* (pointer, pointer): their distance in steps of `number` bytes. */                                               \
    X(DISTANCE,   "distance",   2, 2)                                                                                  \
    /* The memory ops' range is that of the lvalue they touch (the target, for a store), and `text` its spelling. */   \
    X(LOAD,       "load",       1, 1)                                                                                  \
    /* (address, value): the value runs first, and is the result. */                                                   \
    X(STORE,      "store",      2, 2)                                                                                  \
    /* (address, new value): a compound assignment or increment. OLD, inside the new value, is what was loaded.        \
       The result is the new value, or the old one with IR_YIELDS_OLD. */                                              \
    X(UPDATE,     "update",     2, 2)                                                                                  \
    X(OLD,        "old",        0, 0)                                                                                  \
    /* (target, source) and (target): `number` bytes; the result is the target. COPY's source runs first. */           \
    X(COPY,       "copy",       2, 2)                                                                                  \
    X(ZERO,       "zero",       1, 1)                                                                                  \
    /* Operands have the node's type, but for a shift's count. */                                                      \
    X(ADD,        "add",        2, 2)                                                                                  \
    X(SUB,        "sub",        2, 2)                                                                                  \
    X(MUL,        "mul",        2, 2)                                                                                  \
    X(DIV,        "div",        2, 2)                                                                                  \
    X(REM,        "rem",        2, 2)                                                                                  \
    X(SHL,        "shl",        2, 2)                                                                                  \
    X(SHR,        "shr",        2, 2)                                                                                  \
    X(AND,        "and",        2, 2)                                                                                  \
    X(OR,         "or",         2, 2)                                                                                  \
    X(XOR,        "xor",        2, 2)                                                                                  \
    X(NEG,        "neg",        1, 1)                                                                                  \
    X(COMPLEMENT, "complement", 1, 1)                                                                                  \
    /* From the operand's type to the node's, between any two scalar types. */                                         \
    X(CONVERT,    "convert",    1, 1)                                                                                  \
    /* Results are bool. A condition may have any scalar type. */                                                      \
    X(EQ,         "eq",         2, 2)                                                                                  \
    X(NE,         "ne",         2, 2)                                                                                  \
    X(LT,         "lt",         2, 2)                                                                                  \
    X(LE,         "le",         2, 2)                                                                                  \
    X(GT,         "gt",         2, 2)                                                                                  \
    X(GE,         "ge",         2, 2)                                                                                  \
    X(NOT,        "not",        1, 1)                                                                                  \
    X(AND_THEN,   "and-then",   2, 2)                                                                                  \
    X(OR_ELSE,    "or-else",    2, 2)                                                                                  \
    /* (condition, then[, else]): a statement, or `?:` when it has a type. */                                          \
    X(IF,         "if",         2, 3)                                                                                  \
    /* The result is the last operand's. Each statement of the source keeps its own range, with IR_STATEMENT. */       \
    X(SEQUENCE,   "sequence",   0, IR_MANY)                                                                            \
    /* Slot `number` starts a new life, not yet set. A slot that is used without it starts one at its first use. */    \
    X(DECLARE,    "declare",    0, 0)                                                                                  \
    /* (body): LEAVE with the same `number` goes on after it. break, continue, switch and forward goto are these. */   \
    X(BLOCK,      "block",      1, 1)                                                                                  \
    X(LEAVE,      "leave",      0, 0)                                                                                  \
    /* (condition, body, step): with IR_BODY_FIRST the condition is tested after the step, not before the body. */     \
    X(LOOP,       "loop",       3, 3)                                                                                  \
    X(RETURN,     "return",     0, 1)                                                                                  \
    /* Control never goes on: the point after a noreturn call, or with IR_THROWS a throw. */                           \
    X(HALT,       "halt",       0, 0)                                                                                  \
    /* (body, cleanup): the cleanup runs on each way out of the body, a throw too. The result is the body's. */        \
    X(CLEANUP,    "cleanup",    2, 2)                                                                                  \
    /* (body, handler...) */                                                                                           \
    X(TRY,        "try",        1, IR_MANY)                                                                            \
    /* (body): any number of host threads run it at once. */                                                           \
    X(PARALLEL,   "parallel",   1, 1)                                                                                  \
    /* (callee, argument...): first the address for an aggregate result, then `this`, then the parameters. The result  \
       of such a call is that address. An aggregate argument is the address of a copy that the caller made. new and    \
       delete are calls of the functions named "operator new" and "operator delete", with a size built on SIZEOF.      \
       The callee of an unresolved virtual call is UNKNOWN. */                                                         \
    X(CALL,       "call",       1, IR_MANY)                                                                            \
    /* (kernel, address of grid dim3, address of block dim3, dynamic shared bytes, stream, argument...) */             \
    X(LAUNCH,     "launch",     5, IR_MANY)                                                                            \
    /* (operand...): a construct named by `text` that is not understood. What its pointer operands reach is forgotten; \
       the kernels that its FUNCTION operands reach cannot be proved. */                                               \
    X(OPAQUE,     "opaque",     0, IR_MANY)                                                                            \
    /* std::vector and Thrust's vectors, with elements of `number` bytes. The first operand is the vector's address.   \
       A vector is taken to be a pointer at byte 0 and a count at byte 8, so ZERO of 16 bytes constructs an empty one  \
       and COPY with ZERO moves one. IR_ON_DEVICE and IR_MANAGED say where the elements live. */                       \
    X(VECTOR_DATA,    "vector-data",    1, 1)                                                                          \
    X(VECTOR_SIZE,    "vector-size",    1, 1)                                                                          \
    /* (vector, count[, address of the elements to copy]): without a source, the elements are not modelled. */         \
    X(VECTOR_ASSIGN,  "vector-assign",  2, 3)                                                                          \
    /* (vector, count[, address of the value for new elements]): without a value, they are not modelled. */            \
    X(VECTOR_RESIZE,  "vector-resize",  2, 3)                                                                          \
    X(VECTOR_RESERVE, "vector-reserve", 2, 2)                                                                          \
    X(VECTOR_DESTROY, "vector-destroy", 1, 1)
// clang-format on

#define IR_OP_ENUM(id, text, fewest, most) IR_##id,
typedef enum { IR_OPS(IR_OP_ENUM) } IrOp;
#undef IR_OP_ENUM

#endif
