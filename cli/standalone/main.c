// cuvet-verify: `cuvet verify BUNDLE` as a program of its own, which needs neither Clang nor Z3.
#include "cli/verify_options.h"
#include "support/process.h"

static int verify(const Invocation *invocation)
{
    VerifySettings settings = {0};
    Options options = {0};
    Words operands = {0};
    verify_add_options(invocation->arena, &settings, &options);
    int jobs = process_default_jobs();
    LIST_PUSH(invocation->arena, options, (Option){"jobs", 'j', "N", "build and run N at a time", .number = &jobs});
    int status;
    if (!options_parse(invocation, options, &operands, NULL, &status))
        return status;
    if (operands.count != 1)
        return command_fail("name one bundle; 'cuvet bundle' makes them");
    return verify_bundle(invocation->arena, &settings, operands.items[0], jobs);
}

int main(int argc, char **argv)
{
    static const Command command = {"verify", "BUNDLE [OPTION...]", "Verify a bundle's findings on a GPU.", verify};
    Arena arena = {0};
    int status = verify(&(Invocation){&arena, &command, argc, argv});
    arena_release(&arena);
    return status;
}
