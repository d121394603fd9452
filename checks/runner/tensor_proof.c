// Proves accesses whose bounds depend on the tensors that an entry is given, and states what that takes for granted.
#include "checks/runner/pass.h"
#include "engine/term/shape.h"

static const char *and_also(Pass *pass, const char *need, const char *more)
{
    return need ? pass_format(pass, "%s and %s", need, more) : more;
}

// The extent of an argument's memory is its count only when it is contiguous.
static const char *needs_of_memory(Pass *pass, const Event *event, const Settled *accessed)
{
    Terms *terms = pass_terms(pass);
    const Tensor *owner = event->region.object->tensor;
    const char *need = NULL;
    if (accessed && accessed->layout_is_assumed)
        need = pass_format(pass, "'%s' is contiguous", owner->name);
    if (owner && !pass_excludes(pass, event, term_ne(terms, owner->device, term_constant(terms, TENSOR_ON_GPU))) &&
        event->region.object->space == SPACE_MANAGED)
        need = and_also(pass, need, pass_format(pass, "'%s' is on the GPU", region_name(pass, &event->region)));
    return need;
}

// One leading dimension stands for any number of them, unless the program counts from the front.
static const char *needs_of_shapes(Pass *pass, const Event *event, const Shapes *shapes, Term *escapes,
                                   const char *need)
{
    for (size_t i = 0; i < shapes->tensors.count; i++) {
        const Settled *settled = &shapes->tensors.items[i];
        const Tensor *tensor = settled->tensor;
        if (!tensor_bears_on(pass, tensor, event, escapes))
            continue;
        if (settled->rank_is_assumed && (tensor->use.front_count || tensor->use.rank))
            need = and_also(pass, need,
                            pass_format(pass, "'%s' has %d dimension%s", tensor->name, settled->rank,
                                        settled->rank == 1 ? "" : "s"));
        if (settled->layout_is_assumed && !settled->is_strided && tensor != event->region.object->tensor &&
            (tensor->use.strides || term_mentions(pass_terms(pass), event->path, tensor->is_contiguous)))
            need = and_also(pass, need, pass_format(pass, "'%s' is contiguous", tensor->name));
    }
    return need;
}

static bool refutes(Pass *pass, Term *path, Term *escapes)
{
    Terms *terms = pass_terms(pass);
    return solver_refutes(pass->solver, path, escapes) ||
           solver_refutes_hard(
               pass->solver, term_and(terms, path, shapes_digit_facts(terms, term_and(terms, path, escapes))), escapes);
}

// Returns whether the access rests on a value that may wrap. Both terms then say what holds when none does.
static bool remove_wraps(Terms *terms, const Shapes *shapes, Term **path, Term **escapes)
{
    bool has_any = false;
    for (;;) {
        TermList wraps = {0};
        Bindings plain = {0};
        term_collect(terms, term_and(terms, *path, *escapes), TERM_WRAP, SYMBOL_INPUT, &wraps);
        // A negative number that is made unsigned, or a narrow type, wraps on purpose.
        for (size_t i = 0; i < wraps.count; i++)
            if (wrap_type(wraps.items[i]).high >= INT32_MAX &&
                (wrap_type(wraps.items[i]).low < 0 || wraps.items[i]->operands[0]->range.low >= 0))
                LIST_PUSH(terms->arena, plain, (Binding){wraps.items[i], wraps.items[i]->operands[0]});
        if (!plain.count)
            return has_any;
        has_any = true;
        term_substitute_each(terms, (Term * *[]){path, escapes}, 2, plain.items, plain.count);
        *path = shapes_apply(terms, shapes, *path);
        *escapes = shapes_apply(terms, shapes, *escapes);
    }
}

bool tensors_prove(Pass *pass, const Event *event, const char **need)
{
    Terms *terms = pass_terms(pass);
    Term *escapes = region_escapes(pass, &event->region);
    const Shapes *shapes = pass_shapes(pass, event, SHAPES_PLAIN);
    const Tensor *owner = event->region.object->tensor;
    const Settled *accessed = shapes_find(shapes, owner);
    *need = NULL;
    if (owner && owner->name && (!accessed || accessed->is_strided))
        return pass_excludes(pass, event, terms->one);
    *need = needs_of_memory(pass, event, accessed);
    if (event->region.marks->doubt)
        *need = and_also(pass, *need, "no size or index overflows its type");
    Term *bytes = owner ? shapes_apply(terms, shapes, owner->element_bytes) : terms->one;
    if (owner && owner->element_bytes->kind == TERM_SYMBOL)
        escapes = term_replace(terms, escapes, owner->element_bytes, bytes);
    if (pass_excludes(pass, event, escapes))
        return true;
    *need = needs_of_shapes(pass, event, shapes, escapes, *need);
    Term *path =
        term_and(terms, shapes_apply(terms, shapes, event->path),
                 pass->options->max_tensor_elements ? tensors_fit(pass, shapes, pass->options->max_tensor_elements)
                                                    : shapes->facts);
    escapes = shapes_apply(terms, shapes, escapes);
    const int64_t used = region_element_bytes(&event->region);
    if (bytes->kind == TERM_SYMBOL && !term_mentions(terms, path, bytes)) {
        escapes = term_replace(terms, escapes, bytes, term_constant(terms, used));
        if (used > 1)
            *need = and_also(
                pass, *need,
                pass_format(pass, "'%s' has elements of %" PRId64 " bytes", region_name(pass, &event->region), used));
    }
    if (refutes(pass, path, escapes))
        return true;
    if (!remove_wraps(terms, shapes, &path, &escapes))
        return false;
    if (!event->region.marks->doubt)
        *need = and_also(pass, *need, "no size or index overflows its type");
    return refutes(pass, path, escapes);
}
