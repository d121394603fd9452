#include "checks/check.h"

static void on_launch(Pass *pass, const Event *event)
{
    const Launch *launch = event->launch;
    // A launch with a result is checked by whoever takes it, and a library may leave the check to its caller.
    if (launch->is_checked || !launch->site.node || !pass_trace(pass)->from_main ||
        (launch->site.node->op == IR_LAUNCH && launch->site.node->type.kind != IR_VOID))
        return;
    const Witness *witness = pass_witness(pass, event, pass_terms(pass)->one, FAULT_OMISSION);
    if (!witness)
        return;
    pass_report(pass, event, witness, event->site.at, subject_at(ABOUT_ORDER, event->site.at, 0),
                "nothing checks whether the launch of '%s' failed", launch->kernel->name);
    explain_way(pass, event);
    pass_advise(pass, "test the result of cudaGetLastError() after the launch");
}

const Check check_unchecked_launch = {
    .rule = {.id = "unchecked-launch",
             .summary = "No error check follows a kernel launch.",
             .help = "A launch with <<<>>> returns nothing, so one that the device refuses goes unnoticed, and the "
                     "program carries on "
                     "with stale results. Test cudaGetLastError() after it.",
             .cwe = 252,
             .off_by_default = true},
    .on_launch = on_launch,
};
