// Writes a witness into a finding, so that a GPU can be asked to repeat it.
#include "checks/runner/pass.h"

static KernelArgument argument_of(Pass *pass, const Argument *argument)
{
    const IrSlot *parameter = argument->parameter;
    const Object *object = argument->object;
    KernelArgument result = {.name = pass_keep(pass, parameter->name),
                             .type = pass_keep(pass, parameter->type_text),
                             .kind = ARGUMENT_OTHER};
    if (parameter->by_address || parameter->type.kind == IR_FLOAT)
        return result;
    const int64_t number = witness_int(pass, pass->witness, argument->value.bits);
    if (parameter->type.kind != IR_POINTER) {
        result.kind = ARGUMENT_INTEGER;
        result.value = number;
    } else if (object) {
        result.kind = object->space == SPACE_HOST ? ARGUMENT_HOST_BUFFER : ARGUMENT_BUFFER;
        result.value = object->size ? witness_int(pass, pass->witness, object->size) : -1;
        result.offset_bytes = number;
    }
    return result;
}

static void record_launch(Pass *pass, const Launch *launch)
{
    WitnessLaunch *out = &pass->finding->launch;
    out->kernel = pass_keep(pass, launch->kernel->display);
    out->file = pass_keep(pass, launch->file);
    out->shared_bytes = witness_int(pass, pass->witness, launch->shared_bytes.bits);
    for (size_t axis = 0; axis < 3; axis++) {
        out->grid[axis] = witness_int(pass, pass->witness, launch->grid[axis].bits);
        out->block[axis] = witness_int(pass, pass->witness, launch->block[axis].bits);
        out->block_index[axis] = witness_int(pass, pass->witness, launch->block_index[axis]);
        out->thread_index[axis] = witness_int(pass, pass->witness, launch->thread[axis]);
    }
    for (size_t i = 0; i < launch->arguments.count; i++)
        LIST_PUSH(&pass->out->arena, out->arguments, argument_of(pass, &launch->arguments.items[i]));
    pass_anchor(pass, "launch", node_range(launch->site.node));
    pass_anchor(pass, "kernel", launch->kernel->at);
    if (!pass_has_tensors(pass))
        reproduction_record_launch(pass, launch);
}

static bool has_input(const Finding *finding, const Symbol *symbol, const Symbol *const *seen)
{
    for (size_t i = 0; i < finding->inputs.count; i++)
        if (seen[i] == symbol)
            return true;
    return false;
}

// Whether the input has a part in the fault itself, and not only in the host's way to it.
static bool is_at_fault(Pass *pass, const Event *event, Term *input)
{
    Terms *terms = pass_terms(pass);
    return term_mentions(terms, pass->fault, input) ||
           (event->on_device &&
            term_mentions(terms, term_without(terms, event->path, event->launch->path, SYMBOL_ANY), input));
}

// The message leaves out numbers that are read only to pass the host's checks, when others are at fault.
static void record_inputs(Pass *pass, const Event *event)
{
    const Witness *witness = pass->witness;
    Finding *finding = pass->finding;
    Term *argument_count = pass->trace->argument_count;
    const int64_t given =
        argument_count && !term_is_constant(argument_count) ? witness_int(pass, witness, argument_count) : INT64_MAX;
    bool count_matters = false, has_cause = false, has_named = false;
    for (size_t i = 0; i < witness->values.count; i++) {
        Term *term = witness->values.items[i].from;
        count_matters |= term == argument_count;
        has_cause |= term && term != argument_count && term->depends == SYMBOL_INPUT && is_at_fault(pass, event, term);
    }
    const Symbol **seen = ARENA_ARRAY(pass_terms(pass)->arena, const Symbol *, witness->values.count);
    for (size_t i = 0; i < witness->values.count; i++) {
        Term *term = witness->values.items[i].from;
        const Symbol *symbol = term && term->kind == TERM_SYMBOL ? term->symbol : NULL;
        if (!symbol || symbol->kind != SYMBOL_INPUT || term == argument_count || symbol->ordinary == &tensor_sizes ||
            has_input(finding, symbol, seen) || (count_matters && symbol->argument >= given))
            continue;
        const Input input = {symbol->argument, pass_keep(pass, symbol->name), witness_int(pass, witness, term)};
        if (symbol->argument || !has_cause || is_at_fault(pass, event, term)) {
            finding->message = arena_format(&pass->out->arena, "%s%s %s is %" PRId64, finding->message,
                                            has_named ? " and" : ", when", input.name, input.value);
            has_named = true;
        }
        seen[finding->inputs.count] = symbol;
        LIST_PUSH(&pass->out->arena, finding->inputs, input);
    }
}

void pass_record_witness(Pass *pass, const Event *event)
{
    if (event->launch && !launch_is_modelled(event->launch))
        record_launch(pass, event->launch);
    else
        reproduction_record_copy(pass, event);
    record_inputs(pass, event);
    tensors_record(pass, event);
    if (pass_has_tensors(pass))
        tensors_record_call(pass, event);
}
