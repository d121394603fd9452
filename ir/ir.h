// The IR: plain data in an arena, with no pointer into Clang. ir/ops.h gives each operation's meaning.
#ifndef CUVET_IR_IR_H
#define CUVET_IR_IR_H

#include "ir/arena.h"
#include "ir/ops.h"
#include "ir/range.h"

typedef enum { IR_VOID, IR_BOOL, IR_SIGNED, IR_UNSIGNED, IR_FLOAT, IR_POINTER } IrKind;

typedef struct {
    uint8_t kind;       // IrKind; an aggregate's is IR_VOID
    uint8_t size_bytes; // 1, 2, 4 or 8; 16 for __int128 and long double, whose values are not modelled
} IrType;

// x, y and z of each follow one another.
typedef enum {
    IR_THREAD_INDEX = 0,
    IR_BLOCK_INDEX = 3,
    IR_BLOCK_SIZE = 6,
    IR_GRID_SIZE = 9,
    IR_REGISTERS = 12
} IrRegister;

typedef enum {
    IR_ACCESS = 1 << 0, // memory ops: the lvalue is a subscript, `*p`, or `p->m` with p not `this`, or a member of one;
    // CALL, OPAQUE: library code is given a pointer
    IR_VOLATILE = 1 << 1,      // memory ops
    IR_YIELDS_OLD = 1 << 2,    // UPDATE
    IR_BODY_FIRST = 1 << 3,    // LOOP
    IR_STATEMENT = 1 << 4,     // a SEQUENCE that is one whole statement of a `{}` block, its `;` included
    IR_SYNCHRONISES = 1 << 5,  // OPAQUE: may be a barrier, or order or write shared memory
    IR_ON_DEVICE = 1 << 6,     // VECTOR_*
    IR_MANAGED = 1 << 7,       // VECTOR_*
    IR_OF_EXPRESSION = 1 << 8, // SIZEOF: of an expression, not of a type
    IR_OF_POINTER = 1 << 9,    // SIZEOF, ERASE: a pointer, or an array parameter
    IR_OF_CONTAINER =
        1 << 10, // SIZEOF, ERASE: a class that keeps its elements elsewhere, such as a vector or smart pointer
    IR_OF_INTEGER = 1 << 11,     // SIZEOF: an integer expression that is not an element (`a[0]`, `*p`, `v.front()`)
    IR_OF_RVALUE = 1 << 12,      // SIZEOF: arithmetic, a literal or a call's result, not a variable
    IR_WRITES = 1 << 13,         // TOUCH
    IR_THROWS = 1 << 14,         // HALT
    IR_SOURCE_ALIGNED = 1 << 15, // COPY: the lvalue that has the alignment is the source, and not the target
} IrFlag;

typedef struct IrNode {
    IrOp op;
    IrType type;
    uint16_t flags; // IrFlag
    Range at;
    int64_t number;
    const char *text; // may be NULL
    uint32_t count;
    uint32_t alignment_bytes; // memory ops: the lvalue's address must be a multiple of it; 0 asks for nothing
    const struct IrNode **operands;
} IrNode;

// A parameter, a local variable or a temporary.
typedef struct {
    const char *name;      // NULL for a temporary
    const char *type_text; // as it would be written in a cast
    IrType type;
    int64_t size_bytes;
    int64_t element_bytes; // an array's innermost element, or what a pointer points to; else 0
    bool by_address;       // an aggregate parameter: LOCAL gives the address that the caller passed
    bool read_only;        // a pointer or reference to const, `this` of a const method among them
    Range at;              // the declarator, from the name to the end of its brackets
} IrSlot;

typedef struct {
    const char *symbol;  // mangled, alike in host and device jobs; unique in its module
    const char *name;    // qualified, without template arguments or inline namespaces: "std::min", "cudaMalloc"
    const char *display; // as a caller at file scope would write it: "ns::scale<float, 4>"
    Range at;            // the name
    bool is_kernel;
    bool on_device;             // __device__ alone
    bool is_system;             // declared in a system header, or a builtin
    bool is_internal;           // not visible to other modules
    bool is_inline;             // other modules may hold the same definition
    int64_t max_block_threads;  // __launch_bounds__, or 0
    uint32_t cluster_blocks[3]; // __cluster_dims__, or zeros
    uint32_t parameter_count;   // the first slots
    uint32_t slot_count;
    const IrSlot *slots;
    const IrNode *body; // NULL when it is defined elsewhere or was left out
} IrFunction;

typedef enum { IR_IN_HOST, IR_IN_DEVICE, IR_IN_MANAGED, IR_IN_CONSTANT, IR_IN_SHARED, IR_IN_DYNAMIC_SHARED } IrStorage;

// A variable with static storage, __shared__ ones included. A static local with an initialiser that is not constant is
// set by ordinary code under a guard variable.
typedef struct {
    const char *symbol;
    const char *name;
    Range at; // the declarator
    IrStorage storage;
    int64_t size_bytes;       // -1 when the type is incomplete
    int64_t element_bytes;    // an array's innermost element; else 0
    uint32_t alignment_bytes; // as declared; 0 when it is not known
    bool is_const;
    bool is_internal;
    bool is_defined;               // here; then it starts as zeros
    const IrFunction *initialiser; // without parameters; stores through GLOBAL; may be NULL
} IrGlobal;

// One translation unit. Every symbol that a node names is listed, defined or not.
typedef struct {
    const char *file;
    LIST(const IrFunction *) functions;
    LIST(const IrGlobal *) globals;
} IrModule;

// Modules that are linked together: at most one defines `main`. A symbol means the module's own definition when it has
// one and that is internal, and else the first definition in this order.
typedef struct {
    LIST(const IrModule *) modules;
} IrProgram;

#endif
