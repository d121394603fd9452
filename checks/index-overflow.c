#include "checks/check.h"
#include "checks/fixes/fixes.h"
#include "engine/trace/tensor.h"
#include "engine/trace/value.h"

static const char *operator_name(const IrNode *node)
{
    return node->op == IR_ADD   ? "+"
           : node->op == IR_SUB ? "-"
           : node->op == IR_MUL ? "*"
           : node->op == IR_SHL ? "<<"
                                : "cast";
}

static void report(Pass *pass, const Event *event, const Wrap *wrap, const Witness *witness, const char *use)
{
    const IrNode *node = wrap->site.node;
    const int64_t exact = witness_int(pass, witness, wrap->exact), wrapped = witness_int(pass, witness, wrap->wrapped);
    const char *what = pass_spelling(pass, node, NULL);
    const bool in_kernel = wrap->exact->depends & (SYMBOL_THREAD | SYMBOL_BLOCK);
    // A kernel often spells one product several times.
    const Subject subject = in_kernel && pass_has_tensors(pass)
                                ? subject_at(ABOUT_VALUE, event->launch->kernel->at, wrap->exact->id)
                                : subject_at(ABOUT_VALUE, wrap->site.at, 0);
    pass_report(pass, event, witness, wrap->site.at, subject,
                "%s is %" PRId64 "%s, which wraps to %" PRId64 " in %d bits before it %s",
                what ? pass_format(pass, "'%s'", what) : "a value", exact,
                in_kernel ? pass_format(pass, " in %s", describe_thread(pass, witness, event)) : "", wrapped,
                8 * node->type.size_bytes, use);
    if (event->kind == EVENT_ALLOCATION) {
        pass_also_about(pass, subject_of(ABOUT_SIZE, event->region.object));
    } else if (event->region.object) {
        pass_also_about(pass, subject_at(ABOUT_EXTENT, event->site.at, 0));
        explain_object(pass, event->region.object);
    }
    explain_way(pass, event);
    if (event->kind != EVENT_LAUNCH)
        explain_anchors(pass, event);
    pass_note(pass, event->site.at, "the wrapped value %s here", use);
    pass_anchor(pass, "arithmetic", node->at);
    pass_anchor(pass, "left", node->operands[0]->at);
    pass_anchor(pass, "right", node->count > 1 ? node->operands[1]->at : (Range){0});
    pass_fact(pass, "exact", exact);
    pass_fact(pass, "wrapped", wrapped);
    pass_fact_text(pass, "operator", operator_name(node));
    pass_advise(pass, node->op == IR_CONVERT
                          ? "keep the value in a 64-bit type"
                          : "widen an operand to 64 bits before the arithmetic, and keep the result in 64 bits");
    fix_by_widening(pass, wrap);
}

// A row's number from a table, times a size or stride of a tensor.
static bool scales_a_datum(Terms *terms, Term *exact)
{
    TermList products = {0};
    term_collect(terms, exact, TERM_PRODUCT, SYMBOL_DATA, &products);
    return products.count && products.items[0]->depends & (SYMBOL_INPUT | SYMBOL_OPEN);
}

// An overflow that only follows from another is not one more fault.
static Term *operands_fit(Terms *terms, Term *exact)
{
    TermList wraps = {0};
    Term *fit = terms->one;
    term_collect(terms, exact, TERM_WRAP, SYMBOL_INPUT, &wraps);
    for (size_t i = 0; i < wraps.count; i++)
        fit = term_and(terms, fit,
                       term_le(terms, wraps.items[i]->operands[0], term_constant(terms, wraps.items[i]->range.high)));
    return fit;
}

// Unsigned arithmetic and conversions wrap on purpose too. They count where the true value would have made sense.
static bool check_wraps(Pass *pass, const Event *event, const Wrap *wrap, bool is_size, const char *use)
{
    Terms *terms = pass_terms(pass);
    if (!wrap)
        return false;
    if (check_wraps(pass, event, wrap->earlier, is_size, use))
        return true;
    const IrNode *node = wrap->site.node;
    const Object *object = event->region.object;
    Term *fault = wrap->happens;
    const bool is_undefined = node->type.kind == IR_SIGNED && node->op != IR_CONVERT;
    if (node->op == IR_CONVERT && (node->type.size_bytes < 4 || (is_size && node->operands[0]->type.size_bytes < 8)))
        return false;
    const Tensor *tensor = !is_size && object && object->size ? object->tensor : NULL;
    const bool is_from_table = tensor && scales_a_datum(terms, wrap->exact);
    if (!node->at.file || (!is_undefined && !is_size && (!object || !object->size)))
        return false;
    if (pass_has_tensors(pass))
        fault = term_and(terms, fault, operands_fit(terms, wrap->exact));
    Term *is_element =
        tensor ? term_and(terms, term_le(terms, terms->zero, wrap->exact), term_lt(terms, wrap->exact, tensor->count))
               : terms->zero;
    const Witness *witness = NULL;
    if (!is_from_table && !(tensor && wrap->exact->depends & SYMBOL_OPEN && !pass_wants_latent(pass))) {
        Term *makes_sense = is_undefined || is_size ? terms->one : term_lt(terms, wrap->exact, object->size);
        witness = pass_witness(pass, event, term_and(terms, fault, makes_sense), FAULT_LIMIT);
        // The bytes of an element may be the caller's to choose, but their count is not.
        is_element = is_undefined || !tensor || term_is_constant(tensor->element_bytes) ? terms->zero : is_element;
    }
    if (!witness)
        witness = pass_witness(pass, event, term_and(terms, fault, is_element),
                               is_from_table ? FAULT_TABLE_LIMIT : FAULT_LIMIT);
    if (witness)
        report(pass, event, wrap, witness, use);
    return witness;
}

static void on_access(Pass *pass, const Event *event)
{
    if (event->region.marks->wrap && event->on_device)
        check_wraps(pass, event, event->region.marks->wrap, false,
                    pass_format(pass, "indexes '%s'", region_name(pass, &event->region)));
}

static void on_allocation(Pass *pass, const Event *event)
{
    if (event->region.object->space != SPACE_HOST)
        check_wraps(pass, event, event->size.marks->wrap, true, "sizes an allocation");
}

static void on_transfer(Pass *pass, const Event *event)
{
    if (event->side != SIDE_HOST && !check_wraps(pass, event, event->size.marks->wrap, true, "sizes a copy or fill"))
        check_wraps(pass, event, event->region.marks->wrap, false, "places a copy or fill");
}

// A number that is cut short on its way to a kernel counts something when one of the kernel's buffers is as large.
static bool check_count(Pass *pass, const Event *event, const Argument *count)
{
    Terms *terms = pass_terms(pass);
    const Launch *launch = event->launch;
    for (const Wrap *wrap = count->object ? NULL : count->value.marks->wrap; wrap; wrap = wrap->earlier) {
        const IrNode *node = wrap->site.node;
        if (node->op != IR_CONVERT || node->operands[0]->type.size_bytes < 8 || !node->at.file ||
            term_wrap(terms, wrap->wrapped, type_range(count->parameter->type)) != count->value.bits)
            continue;
        Term *is_count = terms->zero;
        for (size_t i = 0; i < launch->arguments.count; i++) {
            const Object *buffer = launch->arguments.items[i].object;
            if (buffer && buffer->size && !buffer->tensor)
                is_count = term_or(terms, is_count, term_le(terms, wrap->exact, buffer->size));
        }
        const Witness *witness = pass_witness(pass, event, term_and(terms, wrap->happens, is_count), FAULT_LIMIT);
        if (witness) {
            report(pass, event, wrap, witness, pass_format(pass, "is passed to '%s'", launch->kernel->name));
            for (const Event *inner = launch->events; inner < launch->events + launch->event_count; inner++)
                if (inner->kind == EVENT_ACCESS && witness_int(pass, witness, wrap->wrapped) < 0)
                    pass_also_about(pass, subject_at(ABOUT_EXTENT, inner->site.at, 0));
            return true;
        }
    }
    return false;
}

static void on_launch(Pass *pass, const Event *event)
{
    for (size_t i = 0; i < event->launch->arguments.count; i++)
        if (check_count(pass, event, &event->launch->arguments.items[i]))
            return;
    for (size_t axis = 0; axis < 3; axis++)
        check_wraps(pass, event, event->launch->grid[axis].marks->wrap, true, "sizes a grid");
}

const Check check_index_overflow = {
    .rule = {.id = "index-overflow",
             .summary = "Index or size arithmetic wraps around before it is widened.",
             .help = "A product of two 32-bit values is computed in 32 bits, even when it is then stored in a size_t "
                     "or used as an "
                     "index. Past 2^31 elements the index turns negative or starts again at 0. Cast an operand to a "
                     "64-bit type "
                     "first.",
             .cwe = 190},
    .on_allocation = on_allocation,
    .on_access = on_access,
    .on_transfer = on_transfer,
    .on_launch = on_launch,
};
