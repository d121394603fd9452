// Writes the witness of a launch or a copy as C++ statements, over the helpers of runtime-verify/reproducer.c.
#include "checks/runner/pass.h"
#include "engine/term/real.h"

#include <math.h>
#include <string.h>

typedef struct {
    const Object *object;
    const char *address; // an expression of type char *
} Buffer;

typedef struct {
    Pass *pass;
    LIST(Buffer) buffers;
    const char *text;
    bool is_guess;
} Setup;

static void add_line(Setup *setup, const char *line)
{
    setup->text = pass_format(setup->pass, "%s%s\n", setup->text, line);
}

static int64_t value_in(const Setup *setup, Term *term)
{
    return witness_int(setup->pass, setup->pass->witness, term);
}

static const char *known_address(const Setup *setup, const Object *object)
{
    for (size_t i = 0; i < setup->buffers.count; i++)
        if (setup->buffers.items[i].object == object)
            return setup->buffers.items[i].address;
    return NULL;
}

static const char *remember(Setup *setup, const Object *object, const char *address)
{
    LIST_PUSH(pass_terms(setup->pass)->arena, setup->buffers, (Buffer){object, address});
    return address;
}

static const char *declare_buffer(Setup *setup, const Object *object, const char *name)
{
    const char *maker = object->space == SPACE_HOST      ? "host"
                        : object->space == SPACE_PINNED  ? "pinned"
                        : object->space == SPACE_MANAGED ? "managed"
                                                         : "device";
    const char *size = object->size ? pass_format(setup->pass, "%" PRId64, value_in(setup, object->size)) : "";
    add_line(setup, pass_format(setup->pass, "char *%s = witness::%s_buffer(%s);", name, maker, size));
    return remember(setup, object, name);
}

static bool is_device_variable(const Object *object)
{
    return object->is_variable && object->name &&
           (object->space == SPACE_GLOBAL || object->space == SPACE_CONSTANT || object->space == SPACE_MANAGED);
}

static const char *buffer_address(Setup *setup, const Object *object)
{
    const char *known = known_address(setup, object);
    if (known)
        return known;
    return is_device_variable(object)
               ? remember(setup, object, pass_format(setup->pass, "witness::symbol(%s)", object->name))
               : declare_buffer(setup, object, pass_format(setup->pass, "buffer_%zu", setup->buffers.count));
}

// NULL for zero, which all memory starts as.
static const char *scalar_text(Setup *setup, IrType type, Term *bits, const Object *target)
{
    Pass *pass = setup->pass;
    const int64_t value = value_in(setup, bits);
    if (type.kind == IR_POINTER)
        return target ? pass_format(pass, "%s + %" PRId64, buffer_address(setup, target), value) : NULL;
    if (!value || type.size_bytes > sizeof value)
        return NULL;
    if (type.kind != IR_FLOAT)
        return pass_format(pass, "(int%d_t)%" PRId64 "ll", type.size_bytes * 8, value);
    const double real = real_of_key(value);
    return type.size_bytes < sizeof(float) || !isfinite(real)
               ? NULL
               : pass_format(pass, "(%s)%.17g", type.size_bytes == sizeof(float) ? "float" : "double", real);
}

static void add_given(Setup *setup, const Given *given)
{
    const Object *holder = given->holder;
    const int64_t offset = value_in(setup, given->offset);
    // A constant of the host's is compiled into the kernel, and a buffer that nothing points to is out of its reach.
    if ((!known_address(setup, holder) && !is_device_variable(holder)) || offset < 0 ||
        (holder->size && offset > value_in(setup, holder->size) - given->type.size_bytes))
        return;
    const char *address = buffer_address(setup, holder),
               *value = scalar_text(setup, given->type, given->bits, given->target);
    if (!value)
        return;
    // The other threads need a pointer in their own rows of a table.
    if (given->target && holder->size && holder->element_bytes == given->type.size_bytes &&
        !term_is_constant(given->offset))
        add_line(setup, pass_format(setup->pass, "witness::fill(%s, %" PRId64 ", %s);", address,
                                    value_in(setup, holder->size), value));
    else
        add_line(setup, pass_format(setup->pass, "witness::put(%s + %" PRId64 ", %s);", address, offset, value));
}

// The reproducer has declared argument_N: a buffer, or the zeroed bytes of anything but an integer.
static void add_argument(Setup *setup, const Argument *argument, size_t index)
{
    Pass *pass = setup->pass;
    const char *name = pass_format(pass, "argument_%zu", index), *same = known_address(setup, argument->object);
    const IrType type = argument->parameter->type;
    if (argument->parameter->by_address) {
        remember(setup, argument->copy, name);
    } else if (type.kind == IR_FLOAT) {
        const char *value = scalar_text(setup, type, argument->value.bits, NULL);
        if (value)
            add_line(setup, pass_format(pass, "witness::put(%s, %s);", name, value));
    } else if (argument->object && same) {
        add_line(setup, pass_format(pass, "%s = %s;", name, same));
    } else if (argument->object) {
        remember(setup, argument->object, name);
    } else if (type.kind == IR_POINTER) {
        setup->is_guess |= !term_is_constant(argument->value.object);
    }
}

void reproduction_record_launch(Pass *pass, const Launch *launch)
{
    Setup setup = {.pass = pass, .text = "", .is_guess = launch->lacks_some_given};
    for (size_t i = 0; i < launch->arguments.count; i++)
        add_argument(&setup, &launch->arguments.items[i], i);
    for (size_t i = 0; i < launch->given.count; i++) {
        const Given *given = &launch->given.items[i];
        setup.is_guess |= given->type.kind == IR_POINTER && !given->target;
        add_given(&setup, given);
    }
    if (*setup.text)
        pass_fact_text(pass, "setup", setup.text);
    pass_fact(pass, "setupIsWhole", !setup.is_guess);
}

static bool is_on_host(const Object *object)
{
    return object->space == SPACE_HOST || object->space == SPACE_PINNED;
}

// The side that the call is told, where the fault lies in that.
static const char *direction_of(const Event *event)
{
    const bool own = event->side == SIDE_HOST, other = is_on_host(event->other.object);
    if (event->side == SIDE_ANY || (own == is_on_host(event->region.object)))
        return "cudaMemcpyDefault";
    static const char *const kinds[2][2] = {{"cudaMemcpyDeviceToDevice", "cudaMemcpyDeviceToHost"},
                                            {"cudaMemcpyHostToDevice", "cudaMemcpyHostToHost"}};
    return event->writes ? kinds[other][own] : kinds[own][other];
}

void reproduction_record_copy(Pass *pass, const Event *event)
{
    const Region *own = &event->region, *other = &event->other;
    if (event->kind != EVENT_TRANSFER || event->on_device || event->operand || !own->object || own->object->is_shadow)
        return;
    Setup setup = {.pass = pass, .text = ""};
    const int64_t bytes = value_in(&setup, own->bytes);
    const char *here = pass_format(pass, "%s + %" PRId64, declare_buffer(&setup, own->object, "buffer"),
                                   value_in(&setup, own->offset));
    const char *call = pass_format(pass, "cudaMemset(%s, 0, %" PRId64 ")", here, bytes);
    if (other->object) {
        const char *there = pass_format(pass, "%s + %" PRId64, declare_buffer(&setup, other->object, "other"),
                                        value_in(&setup, other->offset));
        call = pass_format(pass, "cudaMemcpy(%s, %s, %" PRId64 ", %s)", event->writes ? here : there,
                           event->writes ? there : here, bytes, direction_of(event));
    } else if (other->node) {
        add_line(&setup, pass_format(pass, "char *other = witness::managed_buffer(%" PRId64 ");", bytes));
        call = pass_format(pass, "cudaMemcpy(%s, %s, %" PRId64 ", cudaMemcpyDefault)", event->writes ? here : "other",
                           event->writes ? "other" : here, bytes);
    }
    pass_fact_text(pass, "setup", setup.text);
    pass_fact_text(pass, "copy", call);
    pass_fact(pass, "setupIsWhole", own->object->size && (other->object ? other->object->size != NULL : !other->node));
}
