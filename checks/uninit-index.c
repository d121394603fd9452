#include "checks/check.h"

#include <string.h>

// The unset part as the user spells it, when that starts with the variable's name, as "from.v" does.
static const char *unset_name(const Marks *marks)
{
    const char *name = marks->variable->name, *spelling = marks->unset_load ? marks->unset_load->text : NULL;
    if (!name || !marks->variable->is_variable)
        return spelling ? spelling : "a member";
    const size_t length = strlen(name);
    return spelling && !strncmp(spelling, name, length) && spelling[length] == '.' && !strchr(spelling, '[') ? spelling
                                                                                                             : name;
}

static const Witness *unset_witness(Pass *pass, const Event *event, const Marks *marks)
{
    // Where the host sets a variable and where it uses it, its tests of unknown values may agree by contract.
    const Term *host_path = event->on_device ? event->launch->path : event->path;
    const bool has_contract = marks->variable->space == SPACE_HOST && marks->unset->depends & ~SYMBOLS_KNOWN &&
                              host_path->depends & SYMBOL_DATA;
    return has_contract ? NULL : pass_witness(pass, event, marks->unset, FAULT_UNSET);
}

static void explain_origin(Pass *pass, const Marks *marks)
{
    if (marks->variable->is_variable)
        pass_note(pass, marks->variable->made.at, "'%s' is declared here without a value", marks->variable->name);
    else
        pass_note(pass, marks->variable->made.at, "the object is made here, and its constructor does not set '%s'",
                  unset_name(marks));
    pass_anchor(pass, "variable", marks->variable->made.at);
    pass_fact_text(pass, "variable", unset_name(marks));
    if (marks->variable->space == SPACE_HOST)
        pass_fact(pass, "hostVariable", 1);
}

static bool check_size(Pass *pass, const Event *event, Value size, const char *user)
{
    const Marks *marks = size.marks;
    if (!marks || !marks->unset || !marks->variable || event->on_device)
        return false;
    // The size of a copy is not taken to be other than zero here, as it has no value.
    Event asked = *event;
    asked.kind = EVENT_ALLOCATION;
    asked.region.object = NULL;
    const Witness *witness = unset_witness(pass, &asked, marks);
    if (!witness)
        return false;
    const char *name = unset_name(marks);
    pass_report(pass, event, witness, event->site.at, subject_of(ABOUT_VALUE, marks->variable),
                "%s gets its size from '%s', which has not been set", user, name);
    if (event->region.object)
        pass_also_about(pass, subject_of(ABOUT_SIZE, event->region.object));
    explain_origin(pass, marks);
    explain_way(pass, &asked);
    pass_note(pass, event->site.at, "nothing has set '%s' on the way here", name);
    pass_anchor(pass, "call", node_range(event->site.node));
    pass_anchor(pass, "size", node_range(event->size_node));
    pass_advise(pass, "give '%s' a value before it is used", name);
    return true;
}

static void on_allocation(Pass *pass, const Event *event)
{
    if (event->region.object->space != SPACE_HOST)
        check_size(pass, event, event->size, event->api);
}

static void on_launch(Pass *pass, const Event *event)
{
    const Launch *launch = event->launch;
    const char *user = pass_format(pass, "the launch of '%s'", launch->kernel->name);
    for (size_t axis = 0; axis < 3; axis++)
        if (check_size(pass, event, launch->grid[axis], user) || check_size(pass, event, launch->block[axis], user))
            return;
    check_size(pass, event, launch->shared_bytes, user);
}

static void on_use(Pass *pass, const Event *event)
{
    const Marks *marks = event->region.marks;
    if ((!event->on_device && event->side == SIDE_HOST) || check_size(pass, event, event->size, event->api) ||
        !marks->unset || !marks->variable)
        return;
    const Witness *witness = unset_witness(pass, event, marks);
    const char *who = event->api ? event->api : witness ? describe_thread(pass, witness, event) : "a thread";
    // A variable that no way here sets is wrong whichever thread comes.
    if (!witness && event->on_device && term_is_true(marks->unset))
        witness = pass_unless_excluded(pass, event);
    if (!witness)
        return;
    const char *name = unset_name(marks);
    const bool is_pointer = !event->region.object || event->region.object->space == SPACE_UNKNOWN;
    const char *when = marks->unset->depends & SYMBOL_DATA ? "which some data leaves unset" : "which has not been set";
    if (is_pointer && !(event->region.offset->depends & SYMBOL_DATA))
        pass_report(pass, event, witness, event->site.at, subject_of(ABOUT_VALUE, marks->variable),
                    "%s %s through '%s', %s", who, describe_verb(event), name, when);
    else
        pass_report(pass, event, witness, event->site.at, subject_of(ABOUT_VALUE, marks->variable),
                    "%s indexes '%s' with '%s', %s", who, region_name(pass, &event->region), name, when);
    explain_origin(pass, marks);
    explain_way(pass, event);
    explain_anchors(pass, event);
    pass_note(pass, event->site.at, "nothing has set '%s' on the way here", name);
    pass_advise(pass, "give '%s' a value on every path, or skip the access when it has none", name);
}

const Check check_uninit_index = {
    .rule = {.id = "uninit-index",
             .summary = "An index, a pointer or a size is used before it is set.",
             .help = "An unset variable holds whatever was in its register, so the access goes to a different place in "
                     "each build, and "
                     "often faults only in a debug build. Look for a search that finds nothing, a switch with a case "
                     "missing, or a "
                     "helper that sets its result on some paths only.",
             .cwe = 457},
    .on_allocation = on_allocation,
    .on_launch = on_launch,
    .on_access = on_use,
    .on_transfer = on_use,
};
