#include "cli/lsp/server.h"

static int lsp(const Invocation *invocation)
{
    Settings settings = {0};
    Options options = {0};
    bool uses_stdio;
    settings_add_options(invocation->arena, &settings, &options);
    LIST_PUSH(invocation->arena, options,
              (Option){"stdio", 0, NULL, "talk on standard input and output, as it always does", .flag = &uses_stdio});
    int status;
    if (!options_parse(invocation, options, &settings.request.files, &settings.request.flags, &status))
        return status;
    if (settings.request.files.count)
        return command_fail("the editor names the files, so 'cuvet lsp' takes none");
    return server_run(&settings);
}

const Command command_lsp = {"lsp", "[-p BUILD] [OPTION...] [-- COMPILER-FLAG...]",
                             "Serve an editor, by the Language Server Protocol.", lsp};
