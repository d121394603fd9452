#include "ir/names.h"
#include "ir/text.h"
#include "ir/validate.h"

#include <string.h>

// After the first failure the parser sits at the end of its input, so that callers need not test each step.
typedef struct {
    Arena *arena;
    Arena scratch;
    IrPool *pool;
    bool skips_bodies;
    const char *start, *next, *end;
    const char *file;             // of the last range
    LIST(const IrNode *) pending; // operands of the nodes that are still open
    LIST(IrSlot) slots;           // of the function that is open
    Error *error;
    bool failed;
} Parser;

static void fail(Parser *parser, const char *expected)
{
    if (!parser->failed) {
        size_t line = 1;
        for (const char *c = parser->start; c < parser->next; c++)
            line += *c == '\n';
        error_set(parser->error, "line %zu of the IR: expected %s", line, expected);
    }
    parser->failed = true;
    parser->next = parser->end;
}

static bool is_digit(int c)
{
    return c >= '0' && c <= '9';
}

static bool is_letter(int c)
{
    return (c >= 'a' && c <= 'z') || c == '-';
}

static int peek(Parser *parser)
{
    while (parser->next < parser->end && (*parser->next == ' ' || *parser->next == '\n'))
        parser->next++;
    return parser->next < parser->end ? (unsigned char)*parser->next : EOF;
}

static bool take(Parser *parser, char c)
{
    if (peek(parser) != c)
        return false;
    parser->next++;
    return true;
}

static void expect(Parser *parser, char c)
{
    if (!take(parser, c))
        fail(parser, (const char[]){'\'', c, '\'', 0});
}

static bool take_word(Parser *parser, const char *word)
{
    if (peek(parser) != *word)
        return false;
    const size_t length = strlen(word), left = (size_t)(parser->end - parser->next);
    if (length > left || memcmp(parser->next, word, length) != 0 || (length < left && is_letter(parser->next[length])))
        return false;
    parser->next += length;
    return true;
}

static bool take_opening(Parser *parser, const char *word)
{
    const char *before = parser->next;
    if (take(parser, '(') && take_word(parser, word))
        return true;
    parser->next = before;
    return false;
}

static unsigned parse_choice(Parser *parser, const char *const *names, const char *what)
{
    for (unsigned i = 0; names[i]; i++)
        if (take_word(parser, names[i]))
            return i;
    fail(parser, what);
    return 0;
}

static int64_t parse_number(Parser *parser, int64_t least, int64_t most)
{
    const int sign = take(parser, '-') ? -1 : 1;
    bool ok = is_digit(peek(parser));
    int64_t number = 0;
    for (; ok && parser->next < parser->end && is_digit(*parser->next); parser->next++)
        ok = !__builtin_mul_overflow(number, 10, &number) &&
             !__builtin_add_overflow(number, sign * (*parser->next - '0'), &number);
    if (ok && number >= least && number <= most)
        return number;
    fail(parser, "a number in range");
    return least;
}

static int hex_digit(char c)
{
    if (is_digit(c))
        return c - '0';
    return c >= 'a' && c <= 'f' ? c - 'a' + 10 : -256;
}

static const char *parse_text(Parser *parser)
{
    expect(parser, '"');
    const char *close = memchr(parser->next, '"', (size_t)(parser->end - parser->next));
    if (!close) {
        fail(parser, "a closing quote");
        return "";
    }
    const char *start = parser->next;
    const size_t size_bytes = (size_t)(close - start);
    if (!memchr(start, '\\', size_bytes) && !memchr(start, 0, size_bytes)) {
        parser->next = close + 1;
        return ir_pool_text(parser->pool, start, size_bytes);
    }
    char *text = arena_alloc(&parser->scratch, size_bytes + 1);
    for (char *out = text; parser->next < close; out++) {
        int byte = (unsigned char)*parser->next++;
        if (byte == '\\') {
            byte = close - parser->next < 2 ? 0 : (16 * hex_digit(parser->next[0])) + hex_digit(parser->next[1]);
            parser->next += byte > 0 ? 2 : 0;
        }
        if (byte <= 0) {
            fail(parser, "a byte other than zero, or its two hexadecimal digits after a backslash");
            return "";
        }
        *out = (char)byte;
    }
    parser->next++;
    return ir_pool_text(parser->pool, text, strlen(text));
}

static const char *parse_path(Parser *parser)
{
    IrPool *pool = parser->pool;
    const char *path = parse_text(parser), *moved = pool->move_file ? pool->move_file(pool->context, path) : path;
    return moved == path ? path : ir_pool_text(pool, moved, strlen(moved));
}

static const char *parse_optional_text(Parser *parser)
{
    return take(parser, '_') ? NULL : parse_text(parser);
}

static void parse_position(Parser *parser, uint32_t *line, uint32_t *column)
{
    *line = (uint32_t)parse_number(parser, 1, INT32_MAX);
    expect(parser, ':');
    *column = (uint32_t)parse_number(parser, 1, INT32_MAX);
}

static Range parse_range(Parser *parser)
{
    Range at = {0};
    if (!take(parser, '@'))
        return at;
    if (peek(parser) == '"' || !parser->file)
        parser->file = parse_path(parser);
    at.file = parser->file;
    parse_position(parser, &at.line, &at.column);
    expect(parser, '-');
    parse_position(parser, &at.end_line, &at.end_column);
    at.in_macro = take(parser, '!');
    return at;
}

static IrType parse_type(Parser *parser)
{
    IrType type = {.kind = (uint8_t)parse_choice(parser, ir_kind_names, "a type")};
    if (type.kind == IR_BOOL)
        type.size_bytes = 1;
    else if (type.kind == IR_POINTER)
        type.size_bytes = 8;
    else if (type.kind != IR_VOID)
        type.size_bytes = (uint8_t)(parse_number(parser, 8, 128) / 8);
    return type;
}

// An alignment, or one side of a cluster. 0 when there is none.
static uint32_t parse_multiple(Parser *parser)
{
    return take(parser, '^') ? (uint32_t)parse_number(parser, 1, INT32_MAX) : 0;
}

static void parse_switches(Parser *parser, const IrSwitch *switches, void *owner)
{
    for (; switches->name; switches++)
        *(bool *)((char *)owner + switches->offset) = take_word(parser, switches->name);
}

static IrOp parse_op(Parser *parser)
{
    for (unsigned op = 0; ir_ops[op].name; op++)
        if (take_word(parser, ir_ops[op].name))
            return (IrOp)op;
    fail(parser, "an operation");
    return IR_UNKNOWN;
}

static const IrNode *parse_node(Parser *parser, int depth)
{
    if (depth > IR_MAX_DEPTH)
        fail(parser, "a tree that is less deep");
    IrNode *node = &(IrNode){0};
    expect(parser, '(');
    node->op = parse_op(parser);
    node->type = parse_type(parser);
    if (peek(parser) == '-' || is_digit(peek(parser)))
        node->number = parse_number(parser, INT64_MIN, INT64_MAX);
    if (peek(parser) == '"')
        node->text = parse_text(parser);
    node->at = parse_range(parser);
    node->alignment_bytes = parse_multiple(parser);
    while (is_letter(peek(parser)))
        node->flags |= 1U << parse_choice(parser, ir_flag_names, "a flag");

    const size_t first = parser->pending.count;
    while (peek(parser) == '(') {
        const IrNode *operand = parse_node(parser, depth + 1);
        LIST_PUSH(&parser->scratch, parser->pending, operand);
    }
    node->count = (uint32_t)(parser->pending.count - first);
    if (node->count)
        node->operands = parser->pending.items + first;
    parser->pending.count = first;
    expect(parser, ')');
    return ir_pool_node(parser->pool, node);
}

static IrSlot parse_slot(Parser *parser, size_t index)
{
    IrSlot slot = {0};
    parse_number(parser, (int64_t)index, (int64_t)index);
    slot.name = parse_optional_text(parser);
    slot.type_text = parse_optional_text(parser);
    slot.type = parse_type(parser);
    slot.size_bytes = parse_number(parser, 0, INT64_MAX);
    slot.element_bytes = parse_number(parser, 0, INT64_MAX);
    slot.at = parse_range(parser);
    parse_switches(parser, ir_slot_switches, &slot);
    expect(parser, ')');
    return slot;
}

// Passes over what is left of a function, but for the files that it names, on which later ranges rely.
static void skip_to_close(Parser *parser)
{
    for (size_t depth = 0; parser->next < parser->end;) {
        const char c = *parser->next;
        if (c == ')' && !depth)
            return;
        if (c == '"' && parser->next[-1] == '@') {
            parser->file = parse_path(parser);
        } else if (c == '"') {
            const char *close = memchr(parser->next + 1, '"', (size_t)(parser->end - parser->next - 1));
            parser->next = close ? close + 1 : parser->end;
        } else {
            depth += (size_t)((c == '(') - (c == ')'));
            parser->next++;
        }
    }
}

static void outline_body(Parser *parser, IrFunction *function)
{
    static const IrNode empty = {.op = IR_SEQUENCE};
    while (take_opening(parser, "parameter") || take_opening(parser, "slot")) {
        skip_to_close(parser);
        expect(parser, ')');
    }
    function->body = peek(parser) == '(' ? &empty : NULL;
    skip_to_close(parser);
}

static void parse_body(Parser *parser, IrFunction *function)
{
    parser->pool->function++;
    parser->slots.count = 0;
    while (take_opening(parser, "parameter"))
        LIST_PUSH(&parser->scratch, parser->slots, parse_slot(parser, parser->slots.count));
    function->parameter_count = (uint32_t)parser->slots.count;
    while (take_opening(parser, "slot"))
        LIST_PUSH(&parser->scratch, parser->slots, parse_slot(parser, parser->slots.count));
    function->slot_count = (uint32_t)parser->slots.count;
    function->slots = ir_pool_slots(parser->pool, parser->slots.items, parser->slots.count);
    if (peek(parser) == '(')
        function->body = parse_node(parser, 1);
}

static const IrFunction *parse_function(Parser *parser)
{
    IrFunction *function = ARENA_NEW(parser->arena, IrFunction);
    function->symbol = parse_text(parser);
    function->name = parse_text(parser);
    function->display = parse_text(parser);
    function->max_block_threads = parse_number(parser, 0, INT64_MAX);
    function->at = parse_range(parser);
    for (size_t axis = 0; axis < COUNT(function->cluster_blocks); axis++)
        function->cluster_blocks[axis] = parse_multiple(parser);
    parse_switches(parser, ir_function_switches, function);
    if (parser->skips_bodies)
        outline_body(parser, function);
    else
        parse_body(parser, function);
    expect(parser, ')');
    return function;
}

static const IrGlobal *parse_global(Parser *parser)
{
    IrGlobal *global = ARENA_NEW(parser->arena, IrGlobal);
    global->symbol = parse_text(parser);
    global->name = parse_text(parser);
    global->storage = (IrStorage)parse_choice(parser, ir_storage_names, "a storage");
    global->size_bytes = parse_number(parser, -1, INT64_MAX);
    global->element_bytes = parse_number(parser, 0, INT64_MAX);
    global->at = parse_range(parser);
    global->alignment_bytes = parse_multiple(parser);
    parse_switches(parser, ir_global_switches, global);
    if (take_opening(parser, "function"))
        global->initialiser = parse_function(parser);
    expect(parser, ')');
    return global;
}

static IrOmission parse_omission(Parser *parser)
{
    IrOmission omission = {0};
    omission.function = parse_text(parser);
    omission.reason = parse_text(parser);
    omission.at = parse_range(parser);
    expect(parser, ')');
    return omission;
}

static const IrUnit *parse_unit(Parser *parser)
{
    Arena *arena = parser->arena;
    if (!take_opening(parser, "cuvet-ir"))
        fail(parser, "'(cuvet-ir'");
    const int version = (int)parse_number(parser, 0, INT32_MAX);
    if (!parser->failed && (version < 1 || version > IR_TEXT_VERSION)) {
        error_set(parser->error, "the IR has version %d; this cuvet reads versions up to %d", version, IR_TEXT_VERSION);
        return NULL;
    }
    IrUnit *unit = ARENA_NEW(arena, IrUnit);
    unit->module.file = parse_path(parser);
    while (!parser->failed && !take(parser, ')')) {
        if (take_opening(parser, "function"))
            LIST_PUSH(arena, unit->module.functions, parse_function(parser));
        else if (take_opening(parser, "variable"))
            LIST_PUSH(arena, unit->module.globals, parse_global(parser));
        else if (take_opening(parser, "left-out"))
            LIST_PUSH(arena, unit->omissions, parse_omission(parser));
        else
            fail(parser, "a function, a variable or ')'");
    }
    if (peek(parser) != EOF)
        fail(parser, "the end");
    return !parser->failed && (parser->skips_bodies || ir_validate(&unit->module, parser->error)) ? unit : NULL;
}

const IrUnit *ir_parse_into(IrPool *pool, IrDetail detail, const char *text, size_t size_bytes, Error *error)
{
    Parser parser = {.arena = pool->arena,
                     .pool = pool,
                     .skips_bodies = detail == IR_OUTLINE,
                     .start = text,
                     .next = text,
                     .end = text + size_bytes,
                     .error = error};
    pool->unit++;
    const IrUnit *unit = parse_unit(&parser);
    arena_release(&parser.scratch);
    return unit;
}

const IrUnit *ir_parse(Arena *arena, const char *text, size_t size_bytes, Error *error)
{
    IrPool pool = {.arena = arena};
    const IrUnit *unit = ir_parse_into(&pool, IR_WHOLE, text, size_bytes, error);
    ir_pool_close(&pool);
    return unit;
}
