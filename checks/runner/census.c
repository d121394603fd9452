// Counts the launches and the annotations in users' code, and which launches were checked for races.
#include "checks/runner/pass.h"
#include "engine/program/program.h"

static void add_launch(Pass *pass, Range at, LaunchVerdict verdict)
{
    Findings *out = pass->out;
    const LaunchResult *last = out->launches.count ? &out->launches.items[out->launches.count - 1] : NULL;
    if (at.file && !(last && last->verdict >= verdict && range_equal(last->at, at)))
        LIST_PUSH(&out->arena, out->launches, (LaunchResult){pass_keep_range(pass, at), verdict});
}

static void count_in(Pass *pass, const IrNode *node)
{
    if (node->op == IR_LAUNCH)
        add_launch(pass, node->at, LAUNCH_UNCHECKED);
    else if (node->at.file && ir_is_annotation(node))
        LIST_PUSH(&pass->out->arena, pass->out->assumptions, pass_keep_range(pass, node->at));
    for (size_t i = 0; i < node->count; i++)
        count_in(pass, node->operands[i]);
}

void census_add_program(Pass *pass, const IrProgram *program)
{
    for (size_t i = 0; i < program->modules.count; i++) {
        const IrModule *module = program->modules.items[i];
        for (size_t k = 0; k < module->functions.count; k++)
            if (module->functions.items[k]->body && !module->functions.items[k]->is_system)
                count_in(pass, module->functions.items[k]->body);
    }
}

void census_add_launch(Pass *pass, const Event *event)
{
    const int rule = checks_find_rule("shared-race");
    if (pass->seeks_latent || !event->site.node)
        return;
    const Launch *launch = event->launch;
    // A launch that was not begun is handed to a job of its own, which speaks for it.
    if (!(pass->options->rules >> rule & 1) || (!launch->is_complete && !launch->event_count))
        add_launch(pass, event->site.at, LAUNCH_UNCHECKED);
    else if (!launch->is_complete || pass->solver->exhausted || pass->cut_rules >> rule & 1)
        add_launch(pass, event->site.at, LAUNCH_CUT);
    else
        add_launch(pass, event->site.at, LAUNCH_CHECKED);
}
