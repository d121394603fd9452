#include "cli/verify_options.h"

#include "support/file.h"

#include <string.h>

void verify_add_options(Arena *arena, VerifySettings *settings, Options *options)
{
    VerifyOptions *run = &settings->run;
    run->output = "verified";
    run->limit_seconds = VERIFY_DEFAULT_LIMIT_SECONDS;
    const Option own[] = {
        {"output", 'o', "DIR", "for verified.sarif, junit.xml and reproducers (verified)", .text = &run->output},
        {"shard", 0, "I/N", "verify part I of N of the findings", .text = &settings->shard},
        {"run-timeout", 0, "S", "stop each run of a program after S seconds (60)", .number = &run->limit_seconds},
        {"keep", 0, "DIR", "keep the probed sources, programs and records", .text = &run->keep},
        {"no-probe", 0, NULL, "observe with Compute Sanitizer alone", .flag = &run->no_probe},
        {"no-sanitizer", 0, NULL, "observe with probes alone", .flag = &run->no_sanitizer},
        {"route", 0, "WAY", "run only the `program`, or only a `reproducer`", .text = &settings->route},
        {"build-only", 0, NULL, "compile each probe and run nothing; needs no GPU", .flag = &run->build_only},
    };
    OPTIONS_ADD(arena, options, own);
}

int verify_bundle(Arena *arena, const VerifySettings *settings, const char *bundle, int jobs)
{
    VerifyOptions run = settings->run;
    run.bundle = path_resolve(arena, bundle);
    run.jobs = jobs;
    Error error;
    if (settings->shard && !shard_parse(settings->shard, &run.shard, &run.shard_count, &error))
        return command_fail("%s", error.message);
    run.no_program = settings->route && !strcmp(settings->route, "reproducer");
    run.no_reproducer = settings->route && !strcmp(settings->route, "program");
    if (settings->route && !run.no_program && !run.no_reproducer)
        return command_fail("--route takes 'program' or 'reproducer', not '%s'", settings->route);
    int status = verify_run(&run, &error);
    return *error.message ? command_fail("%s", error.message) : status;
}
