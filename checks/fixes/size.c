// Corrects the size of an allocation, copy or fill.
#include "checks/fixes/edit.h"

#include <string.h>

// In a template the type's name is that of one instantiation. Pointers have one size in all of them.
static bool can_name(const IrNode *element, const Call *call)
{
    return element && element->text && call && (!is_template(call->function) || element->flags & IR_OF_POINTER);
}

void fix_count_of_bytes(Pass *pass, const Object *object)
{
    const Trace *trace = pass_trace(pass);
    const char *size = pass_source(pass, node_range(object->size_node));
    if (!pass_is_new(pass) || !size || !can_name(object->element, object->made.call))
        return;
    // A copy with the same count would stay short, and nothing would tell any more.
    for (const Event *event = trace->events; event < trace->events + trace->count; event++)
        if (event->kind == EVENT_TRANSFER && event->region.object == object && event->region.bytes == object->size)
            return;
    edit_replace(pass, object->size_node->at, "%s * sizeof(%s)", edit_operand(pass, size), object->element->text);
}

// The sizeof may be in a variable or a helper, and size other memory too.
static bool suits_every_use(Pass *pass, const IrNode *size_of, const IrNode *element, const Object *whole)
{
    const Trace *trace = pass_trace(pass);
    for (const Event *event = trace->events; event < trace->events + trace->count; event++) {
        if ((event->kind != EVENT_TRANSFER && event->kind != EVENT_ALLOCATION) ||
            !range_equal(node_range(event->size.marks->size_of.node), size_of->at))
            continue;
        const Object *object = event->region.object;
        const IrNode *held = event->kind == EVENT_ALLOCATION ? object->element : event->region.marks->element;
        if (held && held->number != element->number && event->kind == EVENT_TRANSFER)
            return false;
        if (held && held->number > element->number)
            return false;
        if (whole && (!object || !term_is_false(event->region.offset) || (object->size && object->size != whole->size)))
            return false;
    }
    return true;
}

void fix_sizeof(Pass *pass, Site size_of, const IrNode *element, SizeofRepair repair, const Object *whole)
{
    const IrNode *node = size_of.node;
    const char *text = pass_source(pass, node->at);
    if (!text || strncmp(text, "sizeof", strlen("sizeof")) != 0 || !can_name(element, size_of.call) ||
        !suits_every_use(pass, node, element, repair == SIZEOF_WHOLE ? whole : NULL))
        return;
    const char *operand = text + strlen("sizeof") + strspn(text + strlen("sizeof"), " ");
    // Outside a sizeof the operand runs. It is in the IR only when that has no effect.
    const bool is_harmless = node->count || !strpbrk(operand + 1, "(=+");
    if (repair == SIZEOF_DROP && is_harmless)
        edit_replace(pass, node->at, "%s", operand);
    else if (repair == SIZEOF_COUNT && is_harmless)
        edit_replace(pass, node->at, "sizeof(%s) * %s", element->text, operand);
    else if (repair == SIZEOF_ELEMENT)
        edit_replace(pass, node->at, "sizeof(%s)", element->text);
    else if (repair == SIZEOF_CONTAINER && is_harmless && node->flags & IR_OF_EXPRESSION)
        edit_replace(pass, node->at, "sizeof(%s) * %s.size()", element->text, operand);
    else if (repair == SIZEOF_WHOLE && whole && term_is_constant(whole->size) && element->number > 0 &&
             whole->size->constant % element->number == 0)
        edit_replace(pass, node->at, "%" PRId64 " * sizeof(%s)", (int64_t)whole->size->constant / element->number,
                     element->text);
}
