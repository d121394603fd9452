// Writes the witness of a finding in an extension as the arguments of a call from Python.
#include "checks/runner/pass.h"

#include <string.h>

// Elements to spare in a tensor whose size is its caller's duty.
enum { SPARE_ELEMENTS = 1 << 20 };

typedef struct {
    Pass *pass;
    const Event *event;
    int64_t room; // the elements behind such a tensor
    bool is_guess;
} PythonCall;

// NULL for a c10::ScalarType that Python cannot fill with zeros.
static const char *type_name(int64_t type)
{
    static const char *const names[] = {"uint8",           "int8",       "int16",   "int32",
                                        "int64",           "float16",    "float32", "float64",
                                        [9] = "complex64", "complex128", "bool",    [15] = "bfloat16"};
    return type >= 0 && type < (int64_t)COUNT(names) ? names[type] : NULL;
}

// An unchecked type is one as wide as the kernel takes it to be.
static const char *element_type(const PythonCall *call, const Tensor *tensor)
{
    static const char *const by_bytes[] = {[1] = "uint8", [2] = "float16", [4] = "float32", [8] = "float64"};
    Pass *pass = call->pass;
    if (term_mentions(pass_terms(pass), call->event->path, tensor->type))
        return type_name(witness_int(pass, pass->witness, tensor->type));
    const int64_t bytes = witness_int(pass, pass->witness, tensor->element_bytes);
    return bytes >= 0 && bytes < (int64_t)COUNT(by_bytes) ? by_bytes[bytes] : NULL;
}

static int64_t element_count(Pass *pass, const Tensor *tensor)
{
    Wide count = 1;
    for (int64_t i = 0; i < witness_int(pass, pass->witness, tensor->rank) && i < TENSOR_MAX_RANK; i++)
        count = wide_min(count * witness_int(pass, pass->witness, tensor->sizes.front[i]), TENSOR_MAX_COUNT);
    return (int64_t)count;
}

// A loop that compares two shapes leaves no trace in the path. So a tensor whose sizes nothing mentions takes those of
// one that bears on the fault, which such a check would demand.
static const Tensor *shape_giver(const PythonCall *call, const Tensor *tensor)
{
    Pass *pass = call->pass;
    const int64_t rank = witness_int(pass, pass->witness, tensor->rank);
    if (tensor_bears_on(pass, tensor, call->event, pass->fault) ||
        (call->event->region.object && call->event->region.object->tensor == tensor))
        return tensor;
    for (int64_t i = 0; i < rank && i < TENSOR_MAX_RANK; i++)
        if (term_mentions(pass_terms(pass), call->event->path, tensor->sizes.front[i]))
            return tensor;
    for (size_t i = 0; i < pass->trace->tensors.count; i++) {
        const Tensor *other = pass->trace->tensors.items[i];
        if (other->name && witness_int(pass, pass->witness, other->rank) == rank &&
            tensor_bears_on(pass, other, call->event, pass->fault))
            return other;
    }
    return tensor;
}

static const char *tensor_text(PythonCall *call, const Tensor *tensor)
{
    Pass *pass = call->pass;
    const Witness *witness = pass->witness;
    const char *type = element_type(call, tensor), *shape = "";
    if (!type)
        return NULL;
    const Tensor *shaped = shape_giver(call, tensor);
    const int64_t rank = witness_int(pass, witness, tensor->rank), count = element_count(pass, shaped);
    for (int64_t i = 0; i < rank && i < TENSOR_MAX_RANK; i++)
        shape =
            pass_format(pass, "%s%s%" PRId64, shape, i ? ", " : "", witness_int(pass, witness, shaped->sizes.front[i]));
    const char *options = pass_format(pass, "dtype=torch.%s, device=\"%s\"", type,
                                      witness_int(pass, witness, tensor->device) == TENSOR_ON_GPU ? "cuda" : "cpu");
    if (pass->fault_kind == FAULT_LAYOUT && !witness_int(pass, witness, tensor->is_contiguous) && rank > 1)
        return pass_format(pass, "torch.randint(100, [%s], %s)%s", shape, options,
                           witness_int(pass, witness, tensor->is_channels_last)
                               ? ".contiguous(memory_format=torch.channels_last)"
                               : ".transpose(0, 1).contiguous().transpose(0, 1)");
    const TermList loaded = term_symbols(pass_terms(pass), pass->fault, SYMBOL_DATA);
    const Object *object = call->event->region.object;
    if (pass->fault_kind == FAULT_TABLE_LIMIT && loaded.count == 1 && !strncmp(type, "int", strlen("int")))
        return pass_format(pass, "torch.full([%s], %" PRId64 ", %s)", shape,
                           witness_int(pass, witness, loaded.items[0]), options);
    if ((object && object->tensor == tensor && pass->fault_kind != FAULT_LIMIT) || !count ||
        tensor_bears_on(pass, tensor, call->event, pass->fault))
        return pass_format(pass, "torch.zeros([%s], %s)", shape, options);
    return pass_format(pass, "torch.zeros(%" PRId64 ", %s)[:%" PRId64 "].view([%s])", call->room, options, count,
                       shape);
}

static const char *number_text(PythonCall *call, const IrSlot *parameter)
{
    const Witness *witness = call->pass->witness;
    int64_t value = 1;
    bool is_given = false;
    for (size_t i = 0; i < witness->values.count && !is_given && parameter->type.kind != IR_FLOAT; i++) {
        Term *symbol = witness->values.items[i].from;
        is_given = symbol && symbol->kind == TERM_SYMBOL && symbol->symbol->name == parameter->name;
        value = is_given ? witness_int(call->pass, witness, symbol) : value;
    }
    call->is_guess |= !is_given && parameter->type.kind != IR_FLOAT;
    return !strcmp(parameter->type_text, "bool")
               ? value ? "True" : "False"
               : pass_format(call->pass, "%" PRId64 "%s", value, parameter->type.kind == IR_FLOAT ? ".0" : "");
}

// NULL for an argument that cannot be made.
static const char *argument_text(PythonCall *call, const IrSlot *parameter)
{
    const Tensors *tensors = &call->pass->trace->tensors;
    const char *type = parameter->type_text;
    if (!type)
        return NULL;
    call->is_guess |= strstr(type, "optional") != NULL;
    for (size_t i = 0; i < tensors->count; i++)
        if (parameter->name && tensors->items[i]->name == parameter->name)
            return tensor_text(call, tensors->items[i]);
    if (!parameter->by_address && parameter->type.kind != IR_POINTER)
        return number_text(call, parameter);
    return strstr(type, "optional")                       ? "None"
           : strstr(type, "Tensor") && !strchr(type, '<') ? "torch.zeros(1, device=\"cuda\")"
                                                          : NULL;
}

void tensors_record_call(Pass *pass, const Event *event)
{
    const IrFunction *entry = pass->trace->entry;
    PythonCall call = {pass, event, 0, pass->fault_kind == FAULT_TABLE_LIMIT};
    for (size_t i = 0; i < pass->trace->tensors.count; i++)
        if (pass->trace->tensors.items[i]->name)
            call.room = (int64_t)wide_max(call.room, element_count(pass, pass->trace->tensors.items[i]));
    if (event->region.object && event->region.offset && pass->fault_kind == FAULT_LIMIT)
        call.room = (int64_t)wide_max(call.room, INT32_MAX);
    call.room += SPARE_ELEMENTS;
    const char *lines = "";
    const bool has_result_slot = entry->parameter_count && entry->slots[0].by_address && !entry->slots[0].name;
    for (size_t i = has_result_slot; i < entry->parameter_count; i++) {
        const char *text = argument_text(&call, &entry->slots[i]);
        if (!text)
            return;
        lines = pass_format(pass, "%s%s,  # %s\n", lines, text, entry->slots[i].name ? entry->slots[i].name : "unused");
    }
    pass_anchor(pass, "entry", entry->at);
    pass_fact_text(pass, "entry", entry->display);
    pass_fact_text(pass, "pythonArguments", lines);
    if (call.is_guess)
        pass_fact(pass, "argumentsGuessed", 1);
}
