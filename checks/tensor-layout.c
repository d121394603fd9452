#include "checks/check.h"
#include "engine/trace/tensor.h"

static void explain(Pass *pass, const Event *event, const Tensor *tensor, const char *what)
{
    pass_note(pass, tensor->made.at, "%s", what);
    explain_way(pass, event);
    explain_anchors(pass, event);
    pass_anchor(pass, "object", tensor->made.at);
    pass_fact_text(pass, "object", region_name(pass, &event->region));
}

// A kernel that treats all its tensors alike, element by element, may be right for any one layout.
static bool meets_another_layout(const Event *event, const Tensor *tensor)
{
    const Launch *launch = event->launch;
    for (const Event *other = launch->events; other < launch->events + launch->event_count; other++) {
        const Tensor *used = other->kind == EVENT_ACCESS ? other->region.marks->tensor : NULL;
        if (used && used->layout_origin != tensor->layout_origin)
            return true;
    }
    return false;
}

// Whether the function has made this layout itself, or shows that it means to take any.
static bool answers_for_layout(Pass *pass, const Event *event, const Tensor *tensor)
{
    const Tensor *origin = tensor->layout_origin;
    if (origin->use.strides || tensor->use.strides)
        return false;
    if (!origin->is_free)
        return !origin->is_permuted || meets_another_layout(event, tensor);
    const bool is_named = origin->use.names_layout &&
                          pass_excludes(pass, event,
                                        term_and(pass_terms(pass), term_not(pass_terms(pass), origin->is_contiguous),
                                                 term_not(pass_terms(pass), origin->is_channels_last)));
    return (origin->use.handles_any_layout || is_named) && meets_another_layout(event, tensor);
}

static bool check_order(Pass *pass, const Event *event, const Tensor *tensor)
{
    Terms *terms = pass_terms(pass);
    const Tensor *origin = tensor->layout_origin;
    if (term_is_true(tensor->is_contiguous) || !answers_for_layout(pass, event, tensor))
        return false;
    // The order of the elements makes a difference only with two rows and two columns.
    Term *fault = term_not(terms, tensor->is_contiguous);
    if (origin->is_free)
        fault = term_all(terms,
                         (Term *[]){fault, term_lt(terms, terms->one, origin->rank),
                                    term_lt(terms, terms->one, origin->sizes.front[0]),
                                    term_lt(terms, terms->one, origin->sizes.front[1])},
                         4);
    const Witness *witness = pass_witness(pass, event, fault, FAULT_LAYOUT);
    if (!witness)
        return false;
    const char *name = region_name(pass, &event->region);
    pass_report(pass, event, witness, event->site.at, subject_at(ABOUT_ORDER, tensor->made.at, 0),
                "the kernel %s '%s' as contiguous, but %s", describe_verb(event), name,
                !origin->is_free   ? "it is a view with other strides"
                : origin == tensor ? pass_format(pass, "'%s' need not be", origin->name)
                                   : pass_format(pass, "it has the strides of '%s', which need not be", origin->name));
    explain(pass, event, tensor,
            !origin->is_free   ? "the view is made here"
            : origin == tensor ? "the function's checks let this be transposed, or channels-last"
                               : "this keeps the strides of a tensor that is transposed, or channels-last");
    pass_fact_text(pass, "cause", "strides");
    pass_advise(pass, origin->is_free && origin != tensor
                          ? "make it like the contiguous copy, or ask for at::MemoryFormat::Contiguous"
                          : "take the pointer from what contiguous() returns, or pass the strides to the kernel");
    return true;
}

// The checks name several element types, and the access would fit if the tensor had the one that the kernel uses.
static void check_type(Pass *pass, const Event *event, const Tensor *tensor)
{
    Terms *terms = pass_terms(pass);
    const Region *region = &event->region;
    if (tensor->element_bytes->kind != TERM_SYMBOL || !term_is_constant(region->bytes))
        return;
    Term *bytes = tensor_type_bytes(terms, tensor->type), *escapes = region_escapes(pass, region);
    if (pass_excludes(pass, event, term_lt(terms, bytes, region->bytes)) ||
        pass_excludes(pass, event, term_eq(terms, bytes, region->bytes)))
        return;
    Term *fits = term_not(terms, term_replace(terms, escapes, tensor->element_bytes, region->bytes));
    const Witness *witness = pass_witness(pass, event, term_and(terms, escapes, fits), FAULT_BUFFER_BOUNDS);
    if (!witness)
        return;
    const char *name = region_name(pass, region);
    pass_report(pass, event, witness, event->site.at, subject_at(ABOUT_SIZE, tensor->made.at, 0),
                "the kernel %s '%s' in elements of %" PRId64 " bytes, but the checks also accept a type of %" PRId64,
                describe_verb(event), name, (int64_t)region->bytes->constant,
                witness_int(pass, witness, tensor->element_bytes));
    explain(pass, event, tensor, "the tensor's element type is not settled");
    pass_fact_text(pass, "cause", "type");
    pass_advise(pass, "dispatch on scalar_type(), or use data_ptr<T>(), which checks the type");
}

static void on_access(Pass *pass, const Event *event)
{
    const Tensor *tensor = event->region.marks->tensor;
    if (event->on_device && tensor && event->region.object && !check_order(pass, event, tensor))
        check_type(pass, event, tensor);
}

const Check check_tensor_layout = {
    .rule = {.id = "tensor-layout",
             .summary = "A kernel takes a tensor as contiguous, or as one element type, when it need not be.",
             .help = "data_ptr() gives the first element and says nothing of strides. A transposed or sliced tensor, "
                     "and one that empty_like makes from it, has its elements elsewhere than a plain index expects. "
                     "Call contiguous() and use its result, pass the strides, or check is_contiguous().",
             .cwe = 843},
    .on_access = on_access,
};
