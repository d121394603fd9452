#include "cli/analysis.h"
#include "cli/output.h"

static int check(const Invocation *invocation)
{
    Arena *arena = invocation->arena;
    Settings settings = {0};
    Output output = {0};
    Options options = {0};
    output_add_options(arena, &output, &settings, &options);
    settings_add_options(arena, &settings, &options);
    const Option own[] = {
        {"shard", 0, "I/N", "do part I of N; 'cuvet merge' joins the logs", .text = &settings.shard},
        {"save-ir", 0, "DIR", "keep each file's IR, which can be checked in its place", .text = &settings.ir_folder},
    };
    OPTIONS_ADD(arena, &options, own);
    int status;
    if (!options_parse(invocation, options, &settings.request.files, &settings.request.flags, &status))
        return status;
    Analysis analysis;
    Error error;
    if (analysis_plan(arena, &settings, &analysis, &error) && output_prepare(&output, analysis.config.root, &error)) {
        analysis_run(&analysis);
        status = output_send(&output, &analysis.log, &analysis.sources);
    } else {
        status = command_fail("%s", error.message);
    }
    analysis_release(&analysis);
    output_release(&output);
    return status;
}

const Command command_check = {"check", "FILE... | -p BUILD [OPTION...] [-- COMPILER-FLAG...]",
                               "Analyse CUDA files, or a whole build.", check};
