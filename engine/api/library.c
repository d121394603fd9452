// The C and C++ libraries: where inputs come from, and calls that change nothing.
#include "engine/api/api.h"
#include "engine/exec/access.h"
#include "engine/exec/call.h"
#include "engine/exec/havoc.h"
#include "engine/exec/operator.h"
#include "engine/memory/content.h"
#include "engine/memory/memory.h"
#include "engine/memory/object.h"
#include "engine/memory/state.h"
#include "engine/trace/value.h"

#include <stdlib.h>
#include <string.h>

enum { DECIMAL = 10, FROM_STRING_OBJECT = 1, FILLS_BUFFER = 1, OF_STREAM = 2 };

Value input_argument(Machine *machine, Term *offset)
{
    Terms *terms = machine->terms;
    Term *position = term_div(terms, offset, term_constant(terms, TYPE_POINTER.size_bytes));
    Object *text = map_get(&machine->inputs.argument_texts, position);
    if (!text) {
        text = object_new(machine->world, SPACE_HOST, NULL, machine_site(machine, NULL));
        text->storage->argument = position;
        text->storage->is_ancient = text->storage->is_const = true;
        content_start(machine->world, text, content_behind(machine->world, position));
        map_put(machine->arena, &machine->inputs.argument_texts, position, text);
    }
    return value_address(machine->terms, text);
}

// Numbers that a loop reads are the program's data, not its parameters.
static Value new_input(Machine *machine, const IrNode *node, IrType type)
{
    if (!type_is_integer(type) || machine->world->iterations.count || machine->loops.unrolled > 1)
        return value_unknown(machine->world, type, machine->world->iterations.count ? SYMBOL_DATA : SYMBOL_OPEN,
                             "a value read from a file or stream");
    const char *name = arena_format(machine->arena, "the number read at line %u", machine_site(machine, node).at.line);
    return value_unknown(machine->world, type, SYMBOL_INPUT, name);
}

static Value parse_number(Machine *machine, const ApiCall *call)
{
    Value pointer = api_argument(machine, call, 0);
    if (call->model->code == FROM_STRING_OBJECT)
        pointer = memory_load(machine->world, pointer, TYPE_POINTER);
    if (call->count > 1 && call->model->code != FROM_STRING_OBJECT)
        memory_forget_at(machine->world, call->arguments[1], term_constant(machine->terms, TYPE_POINTER.size_bytes));
    const Object *object = term_is_false(pointer.bits) ? pointer_object(machine->world, pointer) : NULL;
    const Storage *text = object ? object->storage : NULL;
    if (text && text->text && call->count == 1)
        return value_of(
            machine->terms,
            operator_fit(machine, term_constant(machine->terms, strtoll(text->text, NULL, DECIMAL)), call->node->type));
    if (!text || !text->argument || !term_is_constant(text->argument))
        return new_input(machine, call->node, call->node->type);
    Term *number = map_get(&machine->world->known_objects, text);
    if (!number) {
        const int position = (int)text->argument->constant;
        number = term_variable(machine->terms, SYMBOL_INPUT, type_range(call->node->type),
                               arena_format(machine->arena, "argv[%d]", position));
        number->symbol->argument = position;
        map_put(machine->arena, &machine->world->known_objects, text, number);
    }
    return value_of(machine->terms, operator_fit(machine, number, call->node->type));
}

// The type that a conversion such as "%lu" stores; TYPE_NONE for one that is not a whole number. NULL at the end.
static const char *next_conversion(const char *format, IrType *type)
{
    while ((format = strchr(format, '%')) && (format[1] == '%' || format[1] == '*'))
        format += 2;
    if (!format)
        return NULL;
    format += 1 + strspn(format + 1, "0123456789");
    const size_t modifiers = strspn(format, "lzhj");
    const char letter = format[modifiers];
    const bool is_whole = letter && strchr("diu", letter) && *format != 'h';
    *type = is_whole ? (IrType){letter == 'u' ? IR_UNSIGNED : IR_SIGNED, modifiers ? 8 : 4} : TYPE_NONE;
    return format + modifiers;
}

// `code` is the position of the format.
static Value scan(Machine *machine, const ApiCall *call)
{
    const size_t first = (size_t)call->model->code + 1;
    const Object *literal = pointer_object(machine->world, api_argument(machine, call, first - 1));
    const char *format = literal ? literal->storage->text : NULL;
    for (size_t i = first; i < call->count; i++) {
        IrType type = TYPE_NONE;
        format = format ? next_conversion(format, &type) : NULL;
        if (type.kind != IR_VOID)
            api_put(machine, call, call->arguments[i], type, new_input(machine, call->node, type));
        else
            memory_forget_at(machine->world, call->arguments[i],
                             format && *format && strchr("fgec", *format)
                                 ? term_constant(machine->terms, format[-1] == 'l' ? 8 : 4)
                                 : NULL);
    }
    return value_unknown(machine->world, call->node->type, SYMBOL_OPEN, "a library function's result");
}

// stream >> number. The mangled name ends in the number's type.
static Value extract(Machine *machine, const ApiCall *call)
{
    const IrFunction *function = call->routine->function;
    const char *ending = strstr(function->symbol, "rsER"), *letter = ending ? ending + strlen("rsER") : "";
    if (call->count != 2 || function->parameter_count != 2 || strlen(letter) != 1 || !strchr("ilxjmy", *letter))
        return havoc_unseen(machine, call->node, call->routine, call->arguments, call->count);
    const IrType type = {strchr("ilx", *letter) ? IR_SIGNED : IR_UNSIGNED, (uint8_t)function->slots[1].element_bytes};
    api_put(machine, call, call->arguments[1], type, new_input(machine, call->node, type));
    return call->arguments[0];
}

static Value environment(Machine *machine, const ApiCall *call)
{
    machine->inputs.read_environment = true;
    return machine->inputs.has_defaults
               ? value_nothing(machine->terms)
               : value_unknown(machine->world, call->node->type, SYMBOL_OPEN, "the environment");
}

// A file holds whole records, so its ordinary sizes are multiples of all the common sizes of one.
static Value file_size(Machine *machine, const ApiCall *call)
{
    static const Ordinary sizes = {.unchecked = {1, 1 << 30}, .checked = {1, 1 << 30}, .multiple = 960};
    if (!type_is_integer(call->node->type))
        return value_unknown(machine->world, call->node->type, SYMBOL_OPEN, "a library function's result");
    const char *name =
        arena_format(machine->arena, "the file's size at line %u", machine_site(machine, call->node).at.line);
    Term *size = term_fresh(machine->terms, SYMBOL_INPUT, (Interval){-1, type_range(call->node->type).high}, name);
    size->symbol->ordinary = &sizes;
    return value_of(machine->terms, size);
}

static Value random_number(Machine *machine, const ApiCall *call)
{
    (void)call;
    return value_of(machine->terms,
                    term_fresh(machine->terms, SYMBOL_DATA, (Interval){0, RAND_MAX}, "a random number"));
}

static Value reads_only(Machine *machine, const ApiCall *call)
{
    return value_unknown(machine->world, call->node->type, machine->thread ? SYMBOL_UNKNOWN : SYMBOL_OPEN,
                         "a library function's result");
}

// A block read or write of a file uses the bytes of a buffer that the GPU may be using too.
static Value move_block(Machine *machine, const ApiCall *call)
{
    const bool is_method = call->model->code & OF_STREAM, fills = call->model->code & FILLS_BUFFER;
    Term *bytes = api_argument(machine, call, 2).bits;
    if (!is_method)
        bytes = term_mul(machine->terms, bytes, api_argument(machine, call, 1).bits);
    const Value pointer = api_argument(machine, call, is_method);
    const Object *buffer = pointer_object(machine->world, pointer);
    // The first byte stands for all, since a file may be shorter than the count.
    if (!machine->thread && buffer && (buffer->space == SPACE_PINNED || buffer->space == SPACE_MANAGED))
        access_emit(machine, &(Access){.node = call->node,
                                       .address = api_argument_node(call, is_method),
                                       .pointer = pointer,
                                       .bytes = 1,
                                       .extent = term_truth(machine->terms, bytes),
                                       .reads = !fills,
                                       .writes = fills});
    return havoc_unseen(machine, call->node, call->routine, call->arguments, call->count);
}

static Value text_length(Machine *machine, const ApiCall *call)
{
    enum { MOST_SCANNED = 1024 };
    const Value text = api_argument(machine, call, 0);
    const Object *object = pointer_object(machine->world, text);
    if (object && object->storage->text && term_is_false(text.bits))
        return value_of(machine->terms, term_constant(machine->terms, strlen(object->storage->text)));
    for (int64_t i = 0; object && term_is_constant(text.bits) && i < MOST_SCANNED; i++) {
        const Term *letter =
            memory_load(machine->world, value_offset(machine->terms, text, i), (IrType){IR_SIGNED, 1}).bits;
        if (!term_is_constant(letter))
            break;
        if (!letter->constant)
            return value_of(machine->terms, term_constant(machine->terms, i));
    }
    return havoc_unseen(machine, call->node, call->routine, call->arguments, call->count);
}

const ApiModel api_library[] = {
    API_ROW("strlen", text_length, 0),
    API_ROW("atoi", parse_number, 0),
    API_ROW("atol", parse_number, 0),
    API_ROW("atoll", parse_number, 0),
    API_ROW("strtol", parse_number, 0),
    API_ROW("strtoll", parse_number, 0),
    API_ROW("strtoul*", parse_number, 0),
    API_ROW("std::stoi", parse_number, FROM_STRING_OBJECT),
    API_ROW("std::stol", parse_number, FROM_STRING_OBJECT),
    API_ROW("std::stoll", parse_number, FROM_STRING_OBJECT),
    API_ROW("std::stoul*", parse_number, FROM_STRING_OBJECT),
    API_ROW("scanf", scan, 0),
    API_ROW("fscanf", scan, 1),
    API_ROW("sscanf", scan, 1),
    API_ROW("std::basic_istream::operator>>", extract, 0),
    API_ROW("fread", move_block, FILLS_BUFFER),
    API_ROW_WITH("fwrite", move_block, 0, WRITES_NOTHING),
    API_ROW("std::basic_istream::read", move_block, FILLS_BUFFER | OF_STREAM),
    API_ROW("std::basic_ostream::write", move_block, OF_STREAM),
    API_ROW("ftell", file_size, 0),
    API_ROW("getenv", environment, 0),
    API_ROW("rand", random_number, 0),
    API_ROW("random", random_number, 0),
    API_ROW_WITH("printf", reads_only, 0, WRITES_NOTHING),
    API_ROW_WITH("fprintf", reads_only, 0, WRITES_NOTHING),
    API_ROW_WITH("puts", reads_only, 0, WRITES_NOTHING),
    API_ROW_WITH("fputs", reads_only, 0, WRITES_NOTHING),
    API_ROW_WITH("fflush", reads_only, 0, WRITES_NOTHING),
    API_ROW_WITH("perror", reads_only, 0, WRITES_NOTHING),
    {0},
};
