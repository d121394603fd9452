#include "checks/check.h"

#include <string.h>

// The unset part as the user spells it, when that starts with the variable's name, as "from.v" does.
static const char *unset_name(const Marks *marks)
{
    const char *name = marks->variable->name, *spelling = marks->unset_load ? marks->unset_load->text : NULL;
    const size_t length = strlen(name);
    return spelling && !strncmp(spelling, name, length) && spelling[length] == '.' && !strchr(spelling, '[') ? spelling
                                                                                                             : name;
}

static void on_use(Pass *pass, const Event *event)
{
    const Marks *marks = event->region.marks;
    if (!marks->unset || !marks->variable || (!event->on_device && event->side == SIDE_HOST))
        return;
    // Where the host sets a variable and where it uses it, its tests of unknown values may agree by contract.
    const Term *host_path = event->on_device ? event->launch->path : event->path;
    const bool has_contract = marks->variable->space == SPACE_HOST && marks->unset->depends & ~SYMBOLS_KNOWN &&
                              host_path->depends & SYMBOL_DATA;
    const Witness *witness = has_contract ? NULL : pass_witness(pass, event, marks->unset, FAULT_UNSET);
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
    pass_note(pass, marks->variable->made.at, "'%s' is declared here without a value", marks->variable->name);
    explain_way(pass, event);
    explain_anchors(pass, event);
    pass_note(pass, event->site.at, "nothing has set '%s' on the way here", name);
    pass_anchor(pass, "variable", marks->variable->made.at);
    pass_fact_text(pass, "variable", name);
    pass_advise(pass, "give '%s' a value on every path, or skip the access when it has none", name);
}

const Check check_uninit_index = {
    .rule = {.id = "uninit-index",
             .summary = "An index or pointer offset is used before it is set.",
             .help = "An unset variable holds whatever was in its register, so the access goes to a different place in "
                     "each build, and "
                     "often faults only in a debug build. Look for a search that finds nothing, a switch with a case "
                     "missing, or a "
                     "helper that sets its result on some paths only.",
             .cwe = 457},
    .on_access = on_use,
    .on_transfer = on_use,
};
