#include "cli/command.h"

#include <errno.h>
#include <locale.h>
#include <signal.h>
#include <string.h>

static const Command *const commands[] = {
    &command_check, &command_fix,     &command_verify, &command_bundle, &command_merge,
    &command_rules, &command_explain, &command_lsp,    &command_doctor,
};

static void print_usage(FILE *stream)
{
    fputs("usage: cuvet COMMAND [OPTION...]\n\n"
          "cuvet finds faults in CUDA programs by following values from host code into kernels.\n\n",
          stream);
    for (size_t i = 0; i < COUNT(commands); i++)
        fprintf(stream, "  %-9s %s\n", commands[i]->name, commands[i]->summary);
    fputs("\n'cuvet COMMAND --help' lists a command's options; 'cuvet --version' prints the version.\n"
          "Exit status: 0 with no findings, 1 with findings, 2 when something could not be done.\n",
          stream);
}

static int dispatch(Arena *arena, int argc, char **argv)
{
    if (argc < 2) {
        print_usage(stderr);
        return EXIT_TROUBLE;
    }
    const char *name = argv[1];
    if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0 || strcmp(name, "help") == 0) {
        print_usage(stdout);
        return EXIT_CLEAN;
    }
    if (strcmp(name, "--version") == 0) {
        puts("cuvet " CUVET_VERSION);
        return EXIT_CLEAN;
    }
    for (size_t i = 0; i < COUNT(commands); i++)
        if (strcmp(name, commands[i]->name) == 0)
            return commands[i]->run(&(Invocation){arena, commands[i], argc - 1, argv + 1});
    return command_fail("unknown command '%s'; see 'cuvet --help'", name);
}

int main(int argc, char **argv)
{
    // Only for the widths of characters under a caret: output is UTF-8 and English in any locale.
    setlocale(LC_CTYPE, "C.UTF-8");
    // A file-size limit then fails a write, like a full disk, in place of ending the run.
    signal(SIGXFSZ, SIG_IGN);
    Arena arena = {0};
    int status = dispatch(&arena, argc, argv);
    arena_release(&arena);
    if (fflush(stdout) != 0 || ferror(stdout))
        return command_fail("cannot write the output: %s", strerror(errno));
    return status;
}
