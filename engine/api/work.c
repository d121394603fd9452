// What the models of host libraries say of the work that they give the device. models/work.h describes it.
#include "engine/api/refusals.h"
#include "engine/exec/access.h"
#include "engine/exec/order.h"
#include "engine/memory/memory.h"

#include <string.h>

enum { WRITES = 1, ON_HOST = 2, ON_EITHER = 4 };

// The call that the user's code made.
static const Frame *library_frame(const Machine *machine)
{
    const Frame *frame = machine->frame;
    while (frame->caller && frame->caller->routine->function->is_system &&
           !strncmp(frame->routine->function->name, "cuvet::", strlen("cuvet::")))
        frame = frame->caller;
    return frame;
}

// A function that takes a cuBLAS handle or a cuFFT plan runs on the stream in it; see Context in models/cublas.h.
static Term *library_stream(Machine *machine)
{
    enum { STREAM_OFFSET = 8 };
    const Frame *frame = library_frame(machine);
    const IrFunction *function = frame->routine->function;
    const bool has_handle = strstr(function->symbol, "13cublasContext") ||
                            (!strncmp(function->name, "cufftExec", strlen("cufftExec")) &&
                             pointer_object(machine->world, frame->slots[0])) ||
                            (strstr(function->name, "_v2") && !strncmp(function->name, "cublas", strlen("cublas")));
    return order_stream(
        machine,
        has_handle && frame->routine->slot_uses[0] == SLOT_FIXED
            ? memory_load(machine->world, value_offset(machine->terms, frame->slots[0], STREAM_OFFSET), TYPE_POINTER)
            : value_unknown(machine->world, TYPE_POINTER, SYMBOL_UNKNOWN, "a library's stream"),
        NULL);
}

// Without the suffix of its version.
static const char *library_function(Machine *machine)
{
    const char *name = library_frame(machine)->routine->function->name, *suffix = strstr(name, "_v2");
    return suffix ? arena_format(machine->arena, "%.*s%s", (int)(suffix - name), name, suffix + strlen("_v2")) : name;
}

static const char *text_of(Machine *machine, const ApiCall *call, size_t index)
{
    const Object *literal = pointer_object(machine->world, api_argument(machine, call, index));
    return literal && literal->storage->text ? literal->storage->text : "";
}

// `how` is a row's code.
static void use_bytes(Machine *machine, const ApiCall *call, int64_t how, Value pointer, Term *bytes,
                      const char *operand)
{
    Targets targets;
    pointer_targets(machine->world, pointer, &targets);
    const size_t first_event = machine->events.count;
    for (size_t i = 0; i < targets.count && !machine->world->probing && !machine->thread; i++) {
        Event *event = access_event(machine, EVENT_TRANSFER, call->node, &targets.items[i], pointer, bytes);
        event->writes = how & WRITES;
        event->reads = !event->writes;
        event->side = how & ON_HOST ? SIDE_HOST : how & ON_EITHER ? SIDE_ANY : SIDE_DEVICE;
        event->api = library_function(machine);
        event->operand = operand;
        event->size = value_of(machine->terms, bytes);
        event->other = access_region(machine, &(Target){NULL, machine->terms->one, machine->terms->zero},
                                     value_nothing(machine->terms), bytes);
    }
    if (first_event < machine->events.count && !(how & ON_HOST)) {
        Term *stream = library_stream(machine);
        order_enqueue(machine, first_event, stream, NULL);
        // A result for the host is waited for.
        if (how & ON_EITHER)
            order_emit(machine, call->node, (Order){ORDER_AWAIT_STREAM, stream, NULL, NULL});
    }
    if (how & WRITES)
        memory_forget_at(machine->world, pointer, bytes);
}

static Value use_buffer(Machine *machine, const ApiCall *call)
{
    use_bytes(machine, call, call->model->code, api_argument(machine, call, 0), api_argument(machine, call, 1).bits,
              text_of(machine, call, 2));
    return value_nothing(machine->terms);
}

// What a refused call was meant to write is not held against the code after it.
static void forget_results(Machine *machine, const ApiCall *call)
{
    const Frame *frame = library_frame(machine);
    const IrFunction *function = frame->routine->function;
    for (size_t i = 0; i < function->parameter_count; i++) {
        const Object *object = frame->routine->slot_uses[i] == SLOT_FIXED && !function->slots[i].read_only
                                   ? pointer_object(machine->world, frame->slots[i])
                                   : NULL;
        if (object && object->size && object->space != SPACE_HOST)
            use_bytes(machine, call, WRITES, value_address(machine->terms, object), object->size, "a result");
    }
}

static Value refuse_if(Machine *machine, const ApiCall *call)
{
    enum { CONDITION, WHY, FIRST, SECOND, ADVICE };
    const Refusal refusal = {term_truth(machine->terms, api_argument(machine, call, CONDITION).bits),
                             text_of(machine, call, WHY),
                             {api_argument(machine, call, FIRST).bits, api_argument(machine, call, SECOND).bits},
                             .advice = text_of(machine, call, ADVICE)};
    Term *is_noticed = refusals_emit(machine, call->node, library_function(machine), refusal);
    if (term_is_true(refusal.happens))
        forget_results(machine, call);
    return value_of(machine->terms, is_noticed);
}

static Value is_constant(Machine *machine, const ApiCall *call)
{
    return value_constant(machine->terms, term_is_constant(api_argument(machine, call, 0).bits));
}

// The record is no allocation of the program's, so no rule hears of it.
static Value new_record(Machine *machine, const ApiCall *call)
{
    return value_address(machine->terms, object_new(machine->world, SPACE_HOST, api_argument(machine, call, 0).bits,
                                                    machine_site(machine, NULL)));
}

static Value number_of(Machine *machine, const ApiCall *call)
{
    return api_argument(machine, call, 0);
}

static Value record_of_number(Machine *machine, const ApiCall *call)
{
    const Value number = api_argument(machine, call, 0);
    return pointer_object(machine->world, number)
               ? number
               : value_unknown(machine->world, TYPE_POINTER, SYMBOL_UNKNOWN, "a handle that is not followed");
}

static Value is_nonzero(Machine *machine, const ApiCall *call)
{
    const Term *bytes = api_argument(machine, call, 1).bits;
    if (!term_is_constant(bytes) || (bytes->constant != sizeof(float) && bytes->constant != sizeof(double)))
        return value_nothing(machine->terms);
    const Value real =
        memory_load(machine->world, api_argument(machine, call, 0), (IrType){IR_FLOAT, (uint8_t)bytes->constant});
    return value_constant(machine->terms, term_is_true(real.bits));
}

static Value pointer_in(Machine *machine, const ApiCall *call)
{
    Terms *terms = machine->terms;
    Value element = api_argument(machine, call, 0);
    element.bits =
        term_add(terms, element.bits, term_times(terms, api_argument(machine, call, 1).bits, TYPE_POINTER.size_bytes));
    return memory_load(machine->world, element, TYPE_POINTER);
}

const ApiModel api_work[] = {
    API_ROW_WITH("__cuvet_device_read", use_buffer, 0, WRITES_NOTHING | GIVES_WORK),
    API_ROW_WITH("__cuvet_device_write", use_buffer, WRITES, GIVES_WORK),
    API_ROW_WITH("__cuvet_host_read", use_buffer, ON_HOST, WRITES_NOTHING),
    API_ROW_WITH("__cuvet_either_read", use_buffer, ON_EITHER, WRITES_NOTHING),
    API_ROW("__cuvet_either_write", use_buffer, ON_EITHER | WRITES),
    API_ROW_WITH("__cuvet_is_nonzero", is_nonzero, 0, WRITES_NOTHING),
    API_ROW_WITH("__cuvet_pointer_in", pointer_in, 0, WRITES_NOTHING | FOLLOWS_POINTERS),
    API_ROW_WITH("__cuvet_refuse_if", refuse_if, 0, WRITES_NOTHING),
    API_ROW("__cuvet_is_constant", is_constant, 0),
    API_ROW("__cuvet_new_record", new_record, 0),
    API_ROW("__cuvet_number_of", number_of, 0),
    API_ROW("__cuvet_record_of", record_of_number, 0),
    {0},
};
