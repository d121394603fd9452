#include "checks/run.h"
#include "cli/command.h"
#include "cli/cuda_errors.h"

#include <string.h>

enum { PAGE_COLUMNS = 80 };

static int list_rules(const Invocation *invocation)
{
    Words operands = {0};
    int status;
    if (!options_parse(invocation, (Options){0}, &operands, NULL, &status))
        return status;
    if (operands.count)
        return command_fail("'cuvet rules' takes no argument; 'cuvet explain %s' describes one", operands.items[0]);
    for (size_t i = 0; i < checks_rule_count(); i++) {
        const Rule *rule = checks_rule(i);
        printf("%-21s %s%s\n", rule->id, rule->summary, rule->off_by_default ? " (off by default)" : "");
    }
    return EXIT_CLEAN;
}

static void print_paragraph(const char *text)
{
    putchar('\n');
    for (int width = 0; *text; text += strspn(text, " ")) {
        int length = (int)strcspn(text, " ");
        if (width && width + 1 + length > PAGE_COLUMNS) {
            putchar('\n');
            width = 0;
        }
        width += printf("%s%.*s", width ? " " : "", length, text);
        text += length;
    }
    putchar('\n');
}

static int explain_error(const CudaError *error)
{
    printf("%s (%d): %s\n\nRules that find its causes:\n", error->name, error->code, error->text);
    for (const char *const *id = error->rules; *id; id++)
        if (checks_find_rule(*id) >= 0)
            printf("  %-21s %s\n", *id, checks_rule((size_t)checks_find_rule(*id))->summary);
    if (error->remark)
        print_paragraph(error->remark);
    return EXIT_CLEAN;
}

static int explain_rule(const Invocation *invocation)
{
    Words operands = {0};
    int status;
    if (!options_parse(invocation, (Options){0}, &operands, NULL, &status))
        return status;
    if (operands.count != 1)
        return command_fail("name one rule to explain, or quote one CUDA error; 'cuvet rules' lists the rules");
    int index = checks_find_rule(operands.items[0]);
    const CudaError *error = index < 0 ? cuda_error_find(operands.items[0]) : NULL;
    if (error)
        return explain_error(error);
    if (index < 0)
        return command_fail("unknown rule '%s', and no CUDA error that a rule explains; 'cuvet rules' lists the rules",
                            operands.items[0]);
    const Rule *rule = checks_rule((size_t)index);
    printf("%s (CWE-%d, %s by default)\n", rule->id, rule->cwe, rule->off_by_default ? "off" : "on");
    print_paragraph(rule->summary);
    print_paragraph(rule->help);
    printf("\nTo accept one finding:  // cuvet-ignore(%s): reason\nExamples:               docs/rules/%s.md\n",
           rule->id, rule->id);
    return EXIT_CLEAN;
}

const Command command_rules = {"rules", "", "List the rules.", list_rules};
const Command command_explain = {
    "explain", "RULE | ERROR", "Say what a rule finds, or which rules find the causes of a CUDA error.", explain_rule};
