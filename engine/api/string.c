// std::string, as far as its length and whether it came from argv or a literal.
#include "engine/api/api.h"
#include "engine/exec/havoc.h"
#include "engine/memory/memory.h"
#include "engine/memory/object.h"
#include "engine/trace/value.h"

enum { LENGTH_OFFSET = 8 };
typedef enum { CONSTRUCT, APPEND, RESIZE } Change;

static Value length_address(Machine *machine, Value string)
{
    return value_offset(machine->terms, string, LENGTH_OFFSET);
}

static Value length(Machine *machine, const ApiCall *call)
{
    return memory_load(machine->world, length_address(machine, api_argument(machine, call, 0)), TYPE_SIZE);
}

// The length of the text that the arguments after `this` stand for; NULL when it is not known.
static Term *given_length(Machine *machine, const ApiCall *call)
{
    const IrFunction *function = call->routine->function;
    if (call->count == 1 || function->parameter_count != call->count)
        return call->count == 1 ? machine->terms->zero : NULL;
    const IrSlot *first = &function->slots[1];
    const Object *object = pointer_object(machine->world, call->arguments[1]);
    if (first->type.size_bytes == 1 && call->count == 2)
        return machine->terms->one;
    if (type_equal(first->type, TYPE_SIZE))
        return call->arguments[1].bits;
    const bool is_alone = call->count == 2 || (call->count == 3 && function->slots[2].type.kind == IR_POINTER &&
                                               function->slots[2].read_only);
    if (is_alone && object && object->storage->text && object->size && term_is_false(call->arguments[1].bits))
        return term_plus(machine->terms, object->size, -1);
    if (call->count == 2 && first->element_bytes == function->slots[0].element_bytes)
        return memory_load(machine->world, length_address(machine, call->arguments[1]), TYPE_SIZE).bits;
    return NULL;
}

static Value change(Machine *machine, const ApiCall *call)
{
    const IrFunction *function = call->routine->function;
    if (!call->count || !function->parameter_count)
        return havoc_unseen(machine, call->node, call->routine, call->arguments, call->count);
    const Value string = call->arguments[0];
    Term *given = given_length(machine, call);
    if (given && call->model->code == APPEND)
        given = term_add(machine->terms, given, length(machine, call).bits);
    const Object *text =
        call->count > 1 && call->model->code == CONSTRUCT ? pointer_object(machine->world, call->arguments[1]) : NULL;
    memory_forget_at(machine->world, string,
                     term_constant(machine->terms, given && call->model->code != CONSTRUCT
                                                       ? LENGTH_OFFSET
                                                       : function->slots[0].element_bytes));
    if (given)
        memory_store(machine->world, length_address(machine, string), TYPE_SIZE, value_of(machine->terms, given));
    // std::stoi and c_str look here.
    if (text && (text->storage->argument ||
                 (text->storage->text && given && call->count <= 3 && term_is_false(call->arguments[1].bits))))
        memory_store(machine->world, string, TYPE_POINTER, call->arguments[1]);
    return string;
}

// What is handed out for writing is no longer the literal.
static void forget_literal(Machine *machine, const ApiCall *call, size_t self)
{
    const IrFunction *function = call->routine->function;
    const Value string = api_argument(machine, call, self);
    const Object *text = pointer_object(machine->world, memory_load(machine->world, string, TYPE_POINTER));
    if (self < function->parameter_count && !function->slots[self].read_only && !(text && text->storage->argument))
        memory_forget_at(machine->world, string, term_constant(machine->terms, LENGTH_OFFSET));
}

static Value characters(Machine *machine, const ApiCall *call)
{
    forget_literal(machine, call, 0);
    const Value stored = memory_load(machine->world, api_argument(machine, call, 0), TYPE_POINTER);
    const Object *text = pointer_object(machine->world, stored);
    return text && (text->storage->argument || text->storage->text) && call->count == 1
               ? stored
               : value_unknown(machine->world, call->node->type, SYMBOL_OPEN, "the text of a string");
}

static Value iterator(Machine *machine, const ApiCall *call)
{
    const Value result = api_argument(machine, call, 0);
    forget_literal(machine, call, 1);
    memory_store(machine->world, result, TYPE_POINTER,
                 value_unknown(machine->world, TYPE_POINTER, SYMBOL_OPEN, "the text of a string"));
    return result;
}

const ApiModel api_string[] = {
    API_ROW("std::basic_string::basic_string", change, CONSTRUCT),
    API_ROW("std::basic_string::operator=", change, CONSTRUCT),
    API_ROW("std::basic_string::operator+=", change, APPEND),
    API_ROW("std::basic_string::append", change, APPEND),
    API_ROW("std::basic_string::push_back", change, APPEND),
    API_ROW("std::basic_string::resize", change, RESIZE),
    API_ROW("std::basic_string::size", length, 0),
    API_ROW("std::basic_string::length", length, 0),
    API_ROW("std::basic_string::c_str", characters, 0),
    API_ROW("std::basic_string::data", characters, 0),
    API_ROW("std::basic_string::operator[]", characters, 0),
    API_ROW("std::basic_string::begin", iterator, 0),
    API_ROW("std::basic_string::end", iterator, 0),
    {0},
};
