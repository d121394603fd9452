// Says which of the things that cuvet uses are there, and what to do about the others.
#include "cli/analysis.h"
#include "support/file.h"
#include "support/process.h"

#include <stdlib.h>
#include <string.h>

static const char sample[] = "__global__ void fill(int *data) { data[threadIdx.x] = 0; }\n"
                             "int main() { int *data; cudaMalloc(&data, 124); fill<<<1, 32>>>(data); }\n";

static void say(const char *state, const char *what, const char *text)
{
    printf("%-8s %-18s %s\n", state, what, text);
}

// The first line that the program prints with `word` in it; NULL when it does not run.
static const char *answer_of(Arena *arena, const char *const *argv, const char *word)
{
    Process query = {.argv = argv, .limit_seconds = 20};
    char *rest = process_run(arena, &query) ? arena_string(arena, query.output) : NULL;
    for (const char *line; (line = strsep(&rest, "\n"));)
        if (*line && strstr(line, word))
            return line;
    return NULL;
}

// Only a parse shows that Clang, the plugin, the toolkit and the host's C++ headers fit together.
static bool try_sample(Arena *arena, const Analysis *planned)
{
    Error error;
    const char *folder = folder_make_temporary(arena, &error), *file = path_join(arena, folder ? folder : "", "a.cu");
    Settings settings = {.jobs = 1, .clang = planned->toolchain.clang, .cuda = planned->toolchain.cuda};
    settings.cache_folder = planned->settings->cache_folder;
    settings.no_cache = planned->settings->no_cache;
    LIST_PUSH(arena, settings.request.files, file);
    Analysis trial;
    const char *problem = error.message;
    if (folder && file_write(file, sample, strlen(sample), &error)) {
        if (analysis_plan(arena, &settings, &trial, &error)) {
            analysis_run(&trial);
            problem = trial.log.failures.count           ? arena_string(arena, trial.log.failures.items[0].text)
                      : trial.log.results.findings.count ? NULL
                                                         : "its overrun was not found";
        }
        analysis_release(&trial);
    }
    if (folder)
        folder_remove(folder);
    say(problem ? "broken" : "works", "A sample program", problem ? problem : "was analysed, and its overrun found");
    return !problem;
}

static bool check_toolchain(Arena *arena, Analysis *analysis)
{
    Error error;
    const Toolchain *found = &analysis->toolchain;
    const bool is_whole = toolchain_find(arena, analysis_tools(analysis), &analysis->toolchain, &error);
    const char *version =
        found->clang ? answer_of(arena, (const char *const[]){found->clang, "--version", NULL}, "version") : NULL;
    if (found->clang)
        say("found", "Clang", arena_format(arena, "%s: %s", found->clang, version ? version : "it does not run"));
    if (found->cuda)
        say("found", "CUDA toolkit",
            arena_format(arena, "%s: %d.%d, from %s", found->cuda, found->cuda_version / 1000,
                         found->cuda_version % 1000 / 10, found->cuda_source));
    if (!is_whole)
        say("missing", found->clang ? "CUDA toolkit" : "Clang", error.message);
    return is_whole && try_sample(arena, analysis);
}

static void check_extras(Arena *arena)
{
    const char *named = getenv("PYTHON"), *python = named && *named ? named : "python3";
    const struct {
        const char *what, *argv[4], *word, *use;
    } extras[] = {
        {"nvcc", {"nvcc", "--version"}, "release", "'cuvet verify'"},
        {"Compute Sanitizer", {"compute-sanitizer", "--version"}, "Version", "'cuvet verify'"},
        {"A GPU", {"nvidia-smi", "--query-gpu=name", "--format=csv,noheader"}, "", "'cuvet verify'"},
        {"PyTorch", {python, "-c", "import importlib.util as u; print(u.find_spec('torch').origin)"}, "", "--torch"},
        {"Ninja", {"ninja", "--version"}, "", "-p on a build.ninja"},
        {"Bear", {"bear", "--version"}, "", "a compile database of a Make build"},
    };
    for (size_t i = 0; i < COUNT(extras); i++) {
        const char *answer = answer_of(arena, extras[i].argv, extras[i].word);
        say(answer ? "found" : "absent", extras[i].what,
            answer ? answer : arena_format(arena, "needed only for %s", extras[i].use));
    }
}

static int doctor(const Invocation *invocation)
{
    Arena *arena = invocation->arena;
    Settings settings = {0};
    Options options = {0};
    settings_add_options(arena, &settings, &options);
    int status;
    if (!options_parse(invocation, options, &settings.request.files, &settings.request.flags, &status))
        return status;
    Error error;
    Analysis analysis = {.arena = arena, .settings = &settings};
    const bool has_build = !settings.request.build || front_plan(arena, &settings.request, &analysis.units, &error);
    if (settings.request.build)
        say(has_build ? "found" : "missing", "Compile database",
            has_build ? arena_format(arena, "%zu compiles in %s", analysis.units.count, settings.request.build)
                      : error.message);
    const bool works = check_toolchain(arena, &analysis);
    check_extras(arena);
    return works && has_build ? EXIT_CLEAN : EXIT_TROUBLE;
}

const Command command_doctor = {"doctor", "[-p BUILD] [OPTION...]", "Say what cuvet has found, and what is missing.",
                                doctor};
