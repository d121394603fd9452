#include "checks/check.h"
#include "checks/fixes/fixes.h"

#include <string.h>

typedef enum { SOUND, OF_COUNT, OF_POINTER, OF_CONTAINER, TOO_SMALL } Mistake;

// A size that was computed from a SIZEOF, and the elements that it is meant for.
typedef struct {
    const Marks *marks;
    const IrNode *size_of, *element; // the second may be NULL
    Term *bytes;
    int64_t element_bytes; // 0 when not known
    bool is_alone;         // the SIZEOF is the whole size
} Size;

static bool read_size(Size *size, Value value, const IrNode *element, int64_t element_bytes)
{
    const IrNode *size_of = value.marks->size_of.node;
    if (!size_of || !size_of->at.file || size_of->number < 1)
        return false;
    *size = (Size){value.marks,
                   size_of,
                   element,
                   value.bits,
                   element ? element->number : element_bytes,
                   term_is_constant(value.bits) && value.bits->constant == size_of->number};
    return true;
}

// What the mistake would be if the size turns out to be wrong.
static Mistake suspect(const Size *size)
{
    const unsigned flags = size->size_of->flags, element = size->element ? size->element->flags : 0;
    const bool differs = size->size_of->number != size->element_bytes;
    const Term *count = size->marks->measured;
    if (flags & IR_OF_CONTAINER)
        return differs ? OF_CONTAINER : SOUND;
    if (flags & IR_OF_POINTER && !(element & IR_OF_POINTER) && (size->is_alone || (differs && size->element_bytes > 1)))
        return OF_POINTER;
    if (flags & IR_OF_INTEGER && size->is_alone &&
        (differs || flags & IR_OF_RVALUE || size->marks->measures_a_size ||
         (count && count->range.high > 1 && !(count->depends & SYMBOL_DATA))))
        return OF_COUNT;
    // Buffers of packed pairs, such as __half2, are counted in halves.
    const char *pair = size->element && size->element->text && size->size_of->text && size->size_of->number == 2
                           ? strstr(size->element->text, size->size_of->text)
                           : NULL;
    if (pair && !strcmp(pair + strlen(size->size_of->text), "2"))
        return SOUND;
    return size->size_of->number < size->element_bytes ? TOO_SMALL : SOUND;
}

// Whether it is wrong whatever is done with the memory.
static bool is_evident(const Size *size, Mistake mistake)
{
    const bool differs = size->element_bytes && size->size_of->number != size->element_bytes;
    const bool is_rvalue = size->size_of->flags & IR_OF_RVALUE;
    const char *type = size->size_of->text, *element = size->element ? size->element->text : NULL;
    // A number of bytes is measured only by mistake, unless it is the very value that the memory is for.
    if (mistake == OF_COUNT)
        return (differs && is_rvalue) ||
               (size->marks->measures_a_size && (is_rvalue || (type && element && strcmp(type, element) != 0)));
    if (mistake == TOO_SMALL)
        return false;
    return mistake != SOUND && differs && (size->element_bytes > 1 || size->size_of->flags & IR_OF_EXPRESSION);
}

static void advise(Pass *pass, const Size *size, Mistake mistake, const Object *whole)
{
    const char *type = size->element ? size->element->text : NULL;
    const char *element = type ? pass_format(pass, "sizeof(%s)", type) : "the size of an element";
    pass_advise(pass, mistake == OF_COUNT || size->is_alone ? "multiply the number of elements by %s" : "use %s",
                element);
    if (mistake == OF_COUNT && size->marks->measures_a_size)
        pass_advise(pass, "drop the sizeof: its operand is already a number of bytes");
    const SizeofRepair repair = mistake == OF_COUNT       ? (size->marks->measures_a_size ? SIZEOF_DROP : SIZEOF_COUNT)
                                : !size->is_alone         ? SIZEOF_ELEMENT
                                : mistake == OF_CONTAINER ? SIZEOF_CONTAINER
                                                          : SIZEOF_WHOLE;
    fix_sizeof(pass, size->marks->size_of, size->element, repair, mistake == OF_POINTER ? whole : NULL);
}

static void report(Pass *pass, const Event *event, const Witness *witness, const Size *size, Mistake mistake,
                   const char *outcome)
{
    static const char *const measures[] = {
        [OF_COUNT] = "the size of the count's type, not its value",
        [OF_POINTER] = "the size of a pointer, not of what it points to",
        [OF_CONTAINER] = "the size of the container's handle, not of its elements",
    };
    const Range at = size->size_of->at;
    const char *measure = mistake == TOO_SMALL
                              ? pass_format(pass, "but each element has %" PRId64 " bytes", size->element_bytes)
                              : measures[mistake];
    pass_report(pass, event, witness, at, subject_at(ABOUT_VALUE, at, 0), "'%s' is %" PRId64 ", %s; %s",
                pass_spelling(pass, size->size_of, "sizeof"), size->size_of->number, measure, outcome);
    pass_anchor(pass, "sizeof", at);
    pass_fact(pass, "askedBytes", witness_int(pass, witness, size->bytes));
}

// `event` is the allocation itself, or what overruns it.
static void report_allocation(Pass *pass, const Event *event, const Witness *witness, const Size *size, Mistake mistake)
{
    Terms *terms = pass_terms(pass);
    const Object *object = event->region.object;
    const Marks *marks = size->marks;
    Term *end = term_add(terms, event->region.offset, event->region.bytes);
    if (event->kind == EVENT_ALLOCATION)
        end = term_times(terms,
                         mistake == OF_COUNT && marks->measured
                             ? marks->measured
                             : term_div(terms, size->bytes, term_constant(terms, size->size_of->number)),
                         size->element_bytes);
    const int64_t asked = witness_int(pass, witness, object->size), needed = witness_int(pass, witness, end);
    report(pass, event, witness, size, mistake,
           pass_format(pass, "%s gets %" PRId64 " bytes",
                       object->name ? pass_format(pass, "'%s'", object->name) : "the buffer", asked));
    pass_also_about(pass, subject_of(ABOUT_SIZE, object));
    pass_anchor(pass, "call", node_range(object->made.node));
    pass_anchor(pass, "size", node_range(object->size_node));
    pass_fact_text(pass, "operation", "allocation");
    pass_fact(pass, "neededBytes", needed);
    explain_object(pass, object);
    advise(pass, size, mistake, NULL);
    if (event->kind == EVENT_ALLOCATION)
        return;
    explain_way(pass, event);
    if (event->kind == EVENT_ACCESS)
        explain_anchors(pass, event);
    else
        pass_anchor(pass, "use", event->site.node->at);
    pass_note(pass, event->site.at, "%s %s up to byte %" PRId64 " of it",
              event->api ? event->api : describe_thread(pass, witness, event), describe_verb(event), needed);
    pass_picture(pass, PICTURE_BUFFER, region_name(pass, &event->region), asked);
    pass_span(pass, event->api ? event->api : describe_thread(pass, witness, event),
              witness_int(pass, witness, event->region.offset), needed);
}

static bool check_overrun(Pass *pass, const Event *event)
{
    Terms *terms = pass_terms(pass);
    const Region *region = &event->region;
    const Object *object = region->object;
    const int64_t scalar_bytes = event->kind == EVENT_ACCESS ? region_element_bytes(region) : 0;
    Size size;
    if (!object || !read_size(&size, object->size_argument, object->element ? object->element : region->marks->element,
                              scalar_bytes))
        return false;
    const Mistake mistake = suspect(&size);
    if (mistake == SOUND || (!event->on_device && event->kind == EVENT_ACCESS))
        return false;
    Term *fault = region_escapes(pass, region);
    // A type that is too small is to blame for an overrun by a large part of the buffer, not for one by an element.
    if (mistake == TOO_SMALL) {
        Term *end = term_times(terms, term_add(terms, region->offset, region->bytes), 2 * (Wide)size.size_of->number);
        fault =
            term_and(terms, fault,
                     term_lt(terms, term_times(terms, object->size, size.size_of->number + size.element_bytes), end));
    }
    const Witness *witness = pass_witness(pass, event, fault, FAULT_IN_CODE);
    if (witness)
        report_allocation(pass, event, witness, &size, mistake);
    return witness;
}

static void on_access(Pass *pass, const Event *event)
{
    check_overrun(pass, event);
}

static bool is_overrun_later(Pass *pass, const Event *allocation)
{
    const Trace *trace = pass_trace(pass);
    for (const Event *event = allocation + 1; event < trace->events + trace->count; event++)
        if (event->region.object == allocation->region.object &&
            (event->kind == EVENT_TRANSFER || (event->kind == EVENT_ACCESS && event->on_device)) &&
            pass_witness(pass, event, region_escapes(pass, &event->region), FAULT_IN_CODE))
            return true;
    return false;
}

static void on_allocation(Pass *pass, const Event *event)
{
    Size size;
    if (!read_size(&size, event->size, event->region.object->element, 0))
        return;
    const Mistake mistake = suspect(&size);
    // Device memory of no type is not meant for one number that nothing can copy to it.
    const bool is_for_nothing = mistake == OF_COUNT && !size.element && event->region.object->space != SPACE_HOST &&
                                (size.size_of->flags & IR_OF_RVALUE || size.marks->measures_a_value);
    // The overrun makes the better story, when there is one.
    const Witness *witness = (is_for_nothing || is_evident(&size, mistake)) && !is_overrun_later(pass, event)
                                 ? pass_witness(pass, event, pass_terms(pass)->one, FAULT_IN_CODE)
                                 : NULL;
    if (witness)
        report_allocation(pass, event, witness, &size, mistake);
}

static Term *bytes_left(Terms *terms, const Region *region)
{
    return region->object && region->object->size ? term_sub(terms, region->object->size, region->offset) : NULL;
}

// Whether the size that was presumably meant is exactly what is left of this end.
static bool was_meant(Terms *terms, const Size *size, Mistake mistake, Term *left)
{
    Term *count = size->marks->measured;
    if (!left || left == size->bytes)
        return false;
    if (mistake == TOO_SMALL)
        return term_times(terms, size->bytes, size->element_bytes) == term_times(terms, left, size->size_of->number);
    return mistake != OF_COUNT || (count ? left == count || left == term_times(terms, count, size->element_bytes)
                                         : size->size_of->flags & IR_OF_RVALUE);
}

static void on_transfer(Pass *pass, const Event *event)
{
    Terms *terms = pass_terms(pass);
    const Region *target = &event->region, *source = &event->other;
    const IrNode *element = target->marks->element ? target->marks->element : source->marks->element;
    Size size;
    if (check_overrun(pass, event) || !event->writes || event->side == SIDE_HOST ||
        !read_size(&size, event->size, element, 0) ||
        (source->marks->element && source->marks->element->flags & IR_OF_POINTER &&
         size.size_of->flags & IR_OF_POINTER))
        return;
    const Mistake mistake = suspect(&size);
    Term *const left[] = {bytes_left(terms, target), bytes_left(terms, source)};
    const Region *meant = was_meant(terms, &size, mistake, left[0])   ? target
                          : was_meant(terms, &size, mistake, left[1]) ? source
                                                                      : NULL;
    // One value is rightly copied with the size of the variable that holds it.
    const bool is_one_value = size.is_alone && (left[0] == size.bytes || left[1] == size.bytes);
    const bool is_field = mistake == TOO_SMALL && (size.is_alone || target->bytes != size.bytes);
    if (mistake == SOUND || is_one_value || is_field || !(meant || is_evident(&size, mistake)))
        return;
    const Witness *witness = pass_witness(pass, event, terms->one, FAULT_IN_CODE);
    if (!witness)
        return;
    const int64_t asked = witness_int(pass, witness, size.bytes),
                  needed = meant ? witness_int(pass, witness, bytes_left(terms, meant)) : asked;
    const char *verb = source->node ? "copies" : "fills";
    report(pass, event, witness, &size, mistake,
           asked < needed ? pass_format(pass, "%s %s %" PRId64 " of the %" PRId64 " bytes of '%s'", event->api, verb,
                                        asked, needed, region_name(pass, meant))
                          : pass_format(pass, "%s %s %" PRId64 " bytes", event->api, verb, asked));
    if (meant) {
        explain_object(pass, meant->object);
        pass_anchor(pass, "pointer", node_range(meant->node));
        pass_picture(pass, PICTURE_BUFFER, region_name(pass, meant), needed);
        pass_span(pass, event->api, 0, asked);
    }
    if (asked > needed)
        pass_also_about(pass, subject_at(ABOUT_EXTENT, event->site.at, 0));
    explain_way(pass, event);
    explain_anchors(pass, event);
    pass_note(pass, event->site.at, "%s %s %" PRId64 " bytes here", event->api, verb, asked);
    pass_fact_text(pass, "operation", source->node ? "copy" : "fill");
    pass_fact(pass, "neededBytes", needed);
    const bool is_unambiguous = meant && term_is_false(meant->offset) && (!left[0] || !left[1] || left[0] == left[1]);
    advise(pass, &size, mistake, is_unambiguous ? meant->object : NULL);
}

const Check check_sizeof_misuse = {
    .rule = {.id = "sizeof-misuse",
             .summary =
                 "sizeof of a count, a pointer, a container or a too-small type sizes an allocation, copy or fill.",
             .help =
                 "sizeof measures a type. sizeof(n * m) is 4, sizeof of a pointer or an array parameter is 8, and "
                 "sizeof of a "
                 "vector does not include its elements. Multiply the number of elements by the size of one element.",
             .cwe = 131},
    .on_allocation = on_allocation,
    .on_access = on_access,
    .on_transfer = on_transfer,
};
