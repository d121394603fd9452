#include "cli/command.h"

#include <getopt.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

// What getopt_long returns: for an operand, and for options[i] by its long name, FIRST_OPTION + i.
enum { OPERAND = 1, FIRST_OPTION = 256, HELP_COLUMN = 26 };
enum { MAX_SHARDS = 100000 };

int command_fail(const char *format, ...)
{
    Arena scratch = {0};
    va_list arguments;
    va_start(arguments, format);
    const char *message = arena_vformat(&scratch, format, arguments);
    va_end(arguments);
    fflush(stdout);
    fprintf(stderr, "cuvet: error: %s\n", message);
    arena_release(&scratch);
    return EXIT_TROUBLE;
}

bool shard_parse(const char *text, int *shard, int *shard_count, Error *error)
{
    char *end;
    long index = strtol(text, &end, 10), count = *end == '/' ? strtol(end + 1, &end, 10) : 0;
    if (*end || index < 1 || index > count || count > MAX_SHARDS)
        return error_set(error, "--shard needs I/N with I from 1 to N, such as 2/4, not '%s'", text);
    *shard = (int)index;
    *shard_count = (int)count;
    return true;
}

void options_add(Arena *arena, Options *options, const Option *added, size_t count)
{
    for (size_t i = 0; i < count; i++)
        LIST_PUSH(arena, *options, added[i]);
}

static void print_help(const Command *command, Options options)
{
    printf("usage: cuvet %s%s%s\n\n%s\n\n", command->name, *command->usage ? " " : "", command->usage,
           command->summary);
    for (size_t i = 0; i < options.count; i++) {
        const Option *option = &options.items[i];
        int width = option->letter ? printf("  -%c, ", option->letter) : printf("      ");
        width += printf("--%s %s", option->name, option->value ? option->value : "");
        printf("%*s %s\n", width < HELP_COLUMN ? HELP_COLUMN - width : 0, "", option->help);
    }
}

static bool store(Arena *arena, const Option *option, const char *value, Error *error)
{
    if (option->flag) {
        *option->flag = true;
    } else if (!*value) {
        return error_set(error, "--%s needs a value", option->name);
    } else if (option->text) {
        *option->text = value;
    } else if (option->words) {
        LIST_PUSH(arena, *option->words, value);
    } else {
        char *end;
        long number = strtol(value, &end, 10);
        if (*end || number < 1 || number > INT_MAX)
            return error_set(error, "--%s needs a whole number from 1 up, not '%s'", option->name, value);
        *option->number = (int)number;
    }
    return true;
}

static const Option *find_option(Options options, int code)
{
    for (size_t i = 0; code && i < options.count; i++)
        if (code == FIRST_OPTION + (int)i || code == options.items[i].letter)
            return &options.items[i];
    return NULL;
}

static bool refuse(const Invocation *invocation, const Option *option, Error *error)
{
    if (option)
        return error_set(error, "--%s %s", option->name, option->flag ? "takes no value" : "needs a value");
    const char *given = optopt ? arena_format(invocation->arena, "-%c", optopt) : invocation->argv[optind - 1];
    bool takes_flags = strstr(invocation->command->usage, "[-- ");
    return error_set(error, "unknown option '%s'%s", given, takes_flags ? " (compiler flags go after '--')" : "");
}

static bool read_arguments(const Invocation *invocation, Options options, Words *operands, Error *error)
{
    struct option *names = ARENA_ARRAY(invocation->arena, struct option, options.count + 1);
    const char *letters = "-:";
    for (size_t i = 0; i < options.count; i++) {
        const Option *option = &options.items[i];
        names[i] =
            (struct option){option->name, option->flag ? no_argument : required_argument, NULL, FIRST_OPTION + (int)i};
        if (option->letter)
            letters = arena_format(invocation->arena, "%s%c%s", letters, option->letter, option->flag ? "" : ":");
    }
    for (int code; (code = getopt_long(invocation->argc, invocation->argv, letters, names, NULL)) != -1;) {
        const Option *option = find_option(options, code);
        if (code == OPERAND)
            LIST_PUSH(invocation->arena, *operands, optarg);
        else if (!option)
            return refuse(invocation, find_option(options, optopt), error);
        else if (!store(invocation->arena, option, optarg, error))
            return false;
    }
    return true;
}

bool options_parse(const Invocation *invocation, Options options, Words *operands, Words *flags, int *status)
{
    bool help = false;
    LIST_PUSH(invocation->arena, options, (Option){"help", 'h', NULL, "print this help", .flag = &help});
    Error error;
    if (!read_arguments(invocation, options, operands, &error)) {
        *status = command_fail("%s; see 'cuvet %s --help'", error.message, invocation->command->name);
        return false;
    }
    Words *rest = flags ? flags : operands;
    for (int i = optind; i < invocation->argc; i++)
        LIST_PUSH(invocation->arena, *rest, invocation->argv[i]);
    if (help)
        print_help(invocation->command, options);
    *status = EXIT_CLEAN;
    return !help;
}
