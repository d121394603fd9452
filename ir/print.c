#include "ir/names.h"
#include "ir/text.h"

#include <inttypes.h>
#include <string.h>

enum { MAX_INDENT = 60 };

typedef struct {
    FILE *stream;
    const char *file; // of the last range; the next one names its file only when it differs
} Printer;

#define PUT(printer, ...) ((void)fprintf((printer)->stream, __VA_ARGS__))

static void print_quoted(Printer *printer, const char *text)
{
    PUT(printer, "\"");
    while (*text) {
        size_t plain = 0;
        while (text[plain] >= ' ' && text[plain] <= '~' && text[plain] != '"' && text[plain] != '\\')
            plain++;
        PUT(printer, "%.*s", (int)plain, text);
        text += plain;
        if (*text)
            PUT(printer, "\\%02x", (unsigned char)*text++);
    }
    PUT(printer, "\"");
}

static void print_text(Printer *printer, const char *text)
{
    PUT(printer, text ? " " : " _");
    if (text)
        print_quoted(printer, text);
}

static void print_range(Printer *printer, Range at)
{
    if (!at.file)
        return;
    PUT(printer, " @");
    if (!printer->file || strcmp(printer->file, at.file) != 0)
        print_quoted(printer, at.file);
    printer->file = at.file;
    PUT(printer, "%u:%u-%u:%u%s", at.line, at.column, at.end_line, at.end_column, at.in_macro ? "!" : "");
}

static void print_type(Printer *printer, IrType type)
{
    PUT(printer, " %s", ir_kind_names[type.kind]);
    if (type.kind == IR_SIGNED || type.kind == IR_UNSIGNED || type.kind == IR_FLOAT)
        PUT(printer, "%d", 8 * type.size_bytes);
}

static void print_multiple(Printer *printer, uint32_t multiple)
{
    if (multiple)
        PUT(printer, " ^%" PRIu32, multiple);
}

static void print_switches(Printer *printer, const IrSwitch *switches, const void *owner)
{
    for (; switches->name; switches++)
        if (*(const bool *)((const char *)owner + switches->offset))
            PUT(printer, " %s", switches->name);
}

static void print_node(Printer *printer, const IrNode *node, int indent)
{
    PUT(printer, "\n%*s(%s", indent < MAX_INDENT ? indent : MAX_INDENT, "", ir_ops[node->op].name);
    print_type(printer, node->type);
    if (node->number || node->op == IR_INT || node->op == IR_LOCAL)
        PUT(printer, " %" PRId64, node->number);
    if (node->text)
        print_text(printer, node->text);
    print_range(printer, node->at);
    print_multiple(printer, node->alignment_bytes);
    for (unsigned bit = 0; ir_flag_names[bit]; bit++)
        if (node->flags & (1U << bit))
            PUT(printer, " %s", ir_flag_names[bit]);
    for (uint32_t i = 0; i < node->count; i++)
        print_node(printer, node->operands[i], indent + 1);
    PUT(printer, ")");
}

static void print_function(Printer *printer, const IrFunction *function)
{
    PUT(printer, "\n(function");
    print_text(printer, function->symbol);
    print_text(printer, function->name);
    print_text(printer, function->display);
    PUT(printer, " %" PRId64, function->max_block_threads);
    print_range(printer, function->at);
    for (size_t axis = 0; axis < COUNT(function->cluster_blocks); axis++)
        print_multiple(printer, function->cluster_blocks[axis]);
    print_switches(printer, ir_function_switches, function);
    for (uint32_t i = 0; i < function->slot_count; i++) {
        const IrSlot *slot = &function->slots[i];
        PUT(printer, "\n (%s %u", i < function->parameter_count ? "parameter" : "slot", i);
        print_text(printer, slot->name);
        print_text(printer, slot->type_text);
        print_type(printer, slot->type);
        PUT(printer, " %" PRId64 " %" PRId64, slot->size_bytes, slot->element_bytes);
        print_range(printer, slot->at);
        print_switches(printer, ir_slot_switches, slot);
        PUT(printer, ")");
    }
    if (function->body)
        print_node(printer, function->body, 1);
    PUT(printer, ")");
}

static void print_global(Printer *printer, const IrGlobal *global)
{
    PUT(printer, "\n(variable");
    print_text(printer, global->symbol);
    print_text(printer, global->name);
    PUT(printer, " %s %" PRId64 " %" PRId64, ir_storage_names[global->storage], global->size_bytes,
        global->element_bytes);
    print_range(printer, global->at);
    print_multiple(printer, global->alignment_bytes);
    print_switches(printer, ir_global_switches, global);
    if (global->initialiser)
        print_function(printer, global->initialiser);
    PUT(printer, ")");
}

void ir_print(FILE *stream, const IrUnit *unit)
{
    Printer printer = {.stream = stream};
    PUT(&printer, "(cuvet-ir %d", IR_TEXT_VERSION);
    print_text(&printer, unit->module.file);
    for (size_t i = 0; i < unit->omissions.count; i++) {
        const IrOmission *omission = &unit->omissions.items[i];
        PUT(&printer, "\n(left-out");
        print_text(&printer, omission->function);
        print_text(&printer, omission->reason);
        print_range(&printer, omission->at);
        PUT(&printer, ")");
    }
    for (size_t i = 0; i < unit->module.globals.count; i++)
        print_global(&printer, unit->module.globals.items[i]);
    for (size_t i = 0; i < unit->module.functions.count; i++)
        print_function(&printer, unit->module.functions.items[i]);
    PUT(&printer, ")\n");
}
