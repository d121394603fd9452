// The command's containment of an analysis that crashes, hangs or refuses. checks_run is replaced by one that does what
// the names of the modules say.
#include "cli/programs.h"
#include "checks/run.h"
#include "tests/unit/unit.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

bool checks_run(const IrProgram *program, const RunOptions *options, Findings *out, Error *error)
{
    (void)options;
    for (size_t i = 0; i < program->modules.count; i++) {
        const char *file = program->modules.items[i]->file;
        if (strcmp(file, "/crash.cu") == 0)
            raise(SIGKILL);
        if (strcmp(file, "/hang.cu") == 0)
            pause();
        if (strcmp(file, "/refuse.cu") == 0)
            return error_set(error, "out of luck");
        LIST_PUSH(&out->arena, out->findings, (Finding){"bounds", .at = {file, 1, 1, 1, 2, false}, .message = "found"});
    }
    return true;
}

static SavedUnit unit_named(Arena *arena, const char *file)
{
    IrUnit unit = {.module.file = file};
    char *text = NULL;
    size_t size_bytes = 0;
    FILE *stream = open_memstream(&text, &size_bytes);
    assert_non_null(stream);
    ir_print(stream, &unit);
    assert_int_equal(fclose(stream), 0);
    SavedUnit saved = {.file = file, .architecture = "sm_90", .ir = arena_string(arena, text)};
    free(text);
    return saved;
}

TEST(a_failure_costs_its_own_file)
{
    static const char *const cases[][2] = {{"/crash.cu", "was ended by signal 9"},
                                           {"/hang.cu", "was stopped after 2 s"},
                                           {"/refuse.cu", "out of luck"},
                                           {"/damaged.cu", "damaged IR"}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        Log log = {0};
        Arena arena = {0};
        SavedUnit units[] = {unit_named(&arena, "/a.cu"), unit_named(&arena, cases[i][0]), unit_named(&arena, "/z.cu")};
        if (strcmp(cases[i][0], "/damaged.cu") == 0)
            units[1].ir = "(";
        const ProgramOptions options = {&(Config){.root = "/"}, &(Cache){0}, .jobs = 2,
                                        .time_limit_seconds = strcmp(cases[i][0], "/hang.cu") == 0 ? 2 : 0};
        programs_analyse((SavedUnits){units, COUNT(units), 0}, &options, &log);
        assert_int_equal(log.results.findings.count, 2);
        assert_int_equal(log.files.count, 2);
        assert_false(log_has_file(&log, cases[i][0]));
        const Note *failure = &log.failures.items[log.failures.count - 1];
        assert_string_equal(failure->at.file, cases[i][0]);
        assert_contains(failure->text, cases[i][1]);
        arena_release(&log.results.arena);
        arena_release(&arena);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_failure_costs_its_own_file)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
