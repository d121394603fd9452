#include "report/review.h"
#include "report/baseline.h"
#include "report/patch.h"
#include "report/totals.h"
#include "tests/unit/rules.h"
#include "tests/unit/unit.h"

static Arena arena;
static Log logs[2];

static int tear_down(void **state __attribute__((unused)))
{
    arena_release(&arena);
    for (size_t i = 0; i < COUNT(logs); i++) {
        arena_release(&logs[i].results.arena);
        logs[i] = (Log){0};
    }
    return 0;
}

static Config configured(const char *text)
{
    Config config;
    Error error;
    assert_true(config_parse(&arena, SAMPLE_RULES, text, strlen(text), &config, &error));
    config.root = "/top";
    config.path = "/top/.cuvet.json";
    return config;
}

// Reviews `text` as if each "bad[i]" in it were a finding of the rule `bounds`.
static Log *reviewed(size_t which, const char *path, const char *text)
{
    Log *out = &logs[which];
    arena_release(&out->results.arena);
    *out = (Log){0};
    Sources sources = {.arena = &arena};
    sources_add(&sources, path, text, strlen(text));
    LIST_PUSH(&arena, out->files, path);
    for (uint32_t line = 1; sources_line(&sources, path, line); line++) {
        const char *start = sources_line(&sources, path, line), *bad = strstr(start, "bad[i]");
        uint32_t column = bad ? (uint32_t)(bad - start) + 1 : 0;
        if (bad)
            LIST_PUSH(&arena, out->results.findings,
                      (Finding){"bounds", GRADE_CERTAIN, {path, line, column, line, column + 6, false}, .message = ""});
    }
    Config config = configured("{\"version\": 1}");
    review_log(out, &config, &sources, (ReviewOptions){.report_unused = true});
    return out;
}

static const char *shown_lines(const Log *result)
{
    const char *lines = "";
    for (size_t i = 0; i < result->results.findings.count; i++)
        if (finding_is_shown(&result->results.findings.items[i]))
            lines = arena_format(&arena, "%s%u", lines, result->results.findings.items[i].at.line);
    return lines;
}

TEST(a_suppression_covers_its_own_line_or_the_next)
{
    static const struct {
        const char *text, *shown, *complaint;
    } cases[] = {
        {"bad[i]; // cuvet-ignore(bounds): why\nbad[i];", "2", NULL},
        {"// cuvet-ignore(bounds): why\r\n// more\r\nbad[i];\r\nbad[i];", "4", NULL},
        {"\xEF\xBB\xBF// cuvet-ignore( style , bounds ) : why\nbad[i];", "", NULL},
        {"/* cuvet-ignore(bounds): why */ bad[i];\nbad[i];", "2", NULL},
        {"/*\n * cuvet-ignore(bounds): why\n */\nbad[i];", "", NULL},
        {"n = 1'000; c = '\"'; bad[i]; // cuvet-ignore(bounds): why", "", NULL},
        {"puts(\"\\\"// cuvet-ignore(bounds): why\"); bad[i];", "1", NULL},
        {"s = u8R\"x(\n// cuvet-ignore(bounds): why\n)x\"; bad[i];", "3", NULL},
        {"// write cuvet-ignore to accept it\nbad[i];", "2", NULL},
        {"f(); // cuvet-ignore(bounds): why\nbad[i];", "2", "unused suppression"},
        {"bad[i]; // cuvet-ignore(race): why", "1", "no race finding"},
        {"bad[i]; // cuvet-ignore(bonds): why", "1", "unknown rule 'bonds'"},
        {"bad[i]; // cuvet-ignore(bounds)", "1", "suppresses nothing"},
        {"bad[i]; // cuvet-ignore(bounds): ", "1", "suppresses nothing"},
        {"bad[i]; // cuvet-ignore bounds: why", "1", "suppresses nothing"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        const Log *result = reviewed(0, "/top/a.cu", cases[i].text);
        assert_string_equal(shown_lines(result), cases[i].shown);
        assert_int_equal(result->comments.count, cases[i].complaint != NULL);
        if (cases[i].complaint)
            assert_contains(result->comments.items[0].text, cases[i].complaint);
    }
    assert_int_equal(reviewed(0, "/top/a.cu", cases[0].text)->suppressed_count, 1);
}

TEST(a_baseline_excuses_old_findings_and_no_copies)
{
    static const char old[] = "a();\nx = bad[i];\nb();\n";
    static const struct {
        const char *path, *text, *shown;
    } cases[] = {
        {"/top/a.cu", "\r\n\r\n\ta();\r\n\tx=bad[i];\r\n\tb();", ""},
        {"/top/a.cu", "y = 2 * bad[i]; // edited\n", ""},
        {"/top/a.cu", "x = bad[i];\nc();\na();\nx = bad[i];\nb();\n", "1"},
        {"/top/a.cu", "y = bad[i];\nx = bad[i];\nz = bad[i];\n", "13"},
        {"/top/renamed.cu", old, ""},
        {"/top/other.cu", "y = bad[i];\n", "1"},
    };
    const Log *baseline = reviewed(0, "/top/a.cu", old);
    for (size_t i = 0; i < COUNT(cases); i++) {
        Log *result = reviewed(1, cases[i].path, cases[i].text);
        baseline_compare(result, baseline);
        assert_string_equal(shown_lines(result), cases[i].shown);
    }
}

TEST(repeats_are_joined_whatever_their_order)
{
    const Range at = {"/top/a.cu", 1, 1, 1, 2, false};
    const Finding findings[] = {{"bounds", GRADE_POSSIBLE, at, .message = "a"},
                                {"bounds", GRADE_CERTAIN, at, .message = "c"},
                                {"bounds", GRADE_CERTAIN, at, .message = "b"}};
    for (size_t first = 0; first < COUNT(findings); first++) {
        Log joined = {0};
        for (size_t i = 0; i < COUNT(findings); i++) {
            LIST_PUSH(&arena, joined.results.findings, findings[(first + i) % 3]);
            LIST_PUSH(&arena, joined.results.accesses, (AccessResult){.at = at, .verdict = 1 + (first + i) % 3});
        }
        LIST_PUSH(&arena, joined.results.findings, (Finding){"race", GRADE_LATENT, at, .message = "d"});
        log_normalise(&joined);
        assert_int_equal(joined.results.findings.count, 2);
        assert_string_equal(joined.results.findings.items[0].message, "b");
        assert_int_equal(joined.results.accesses.count, 1);
        assert_int_equal(log_totals(&joined).accesses.faulty, 1);
    }
}

TEST(a_configuration_sets_rules_levels_and_exclusions)
{
    Config config = configured("\xEF\xBB\xBF{\"version\": 1, \"rules\": {\"race\": \"off\", \"style\": \"note\"},"
                               "\"exclude\": [\"./vendor/\", \"**/*.gen.cu\"], \"architectures\": [\"sm_90a\"]}");
    assert_int_equal(config.rules, 5);
    assert_int_equal(config.levels[2], LEVEL_NOTE);
    assert_string_equal(config.architectures.items[0], "sm_90a");
    assert_true(config_excludes(&config, "/top/vendor/x/a.cu"));
    assert_true(config_excludes(&config, "/top/a.gen.cu"));
    assert_true(config_excludes(&config, "/top/x/y/a.gen.cu"));
    assert_false(config_excludes(&config, "/top/vendored/a.cu"));
    assert_false(config_excludes(&config, "/topmost/vendor/a.cu"));
    Error error;
    assert_true(config_switch_rules(&config, "all", false, &error) &&
                config_switch_rules(&config, "race", true, &error));
    assert_int_equal(config.rules, 2);
    assert_false(config_switch_rules(&config, "race,rice", true, &error));
    assert_contains(error.message, "'rice'; the rules are bounds, race, style");
}

TEST(a_wrong_configuration_names_its_fault)
{
    static const char *const cases[][2] = {
        {"", "line 1"},
        {"[]", "'version' is missing"},
        {"{\"version\": 2}", "'version' must be the number 1"},
        {"{\"version\": 1, \"exlude\": []}", "unknown key 'exlude'"},
        {"{\"version\": 1, \"version\": 1}", "duplicate"},
        {"{\"version\": 1,\n\"rules\": {},\n}", "line 3"},
        {"{\"version\": 1, \"rules\": []}", "'rules' must be an object"},
        {"{\"version\": 1, \"rules\": {\"rice\": \"on\"}}", "unknown rule 'rice'"},
        {"{\"version\": 1, \"rules\": {\"race\": true}}", "'race' in 'rules'"},
        {"{\"version\": 1, \"architectures\": [\"sm_9\"]}", "'sm_9'"},
        {"{\"version\": 1, \"exclude\": [\"\"]}", "'exclude' must be a list"},
        {"{\"version\": 1, \"exclude\": [\"/usr\"]}", "must be relative"},
        {"{\"version\": 1, \"latent\": 1}", "'latent'"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        Config config;
        Error error;
        assert_false(config_parse(&arena, SAMPLE_RULES, cases[i][0], strlen(cases[i][0]), &config, &error));
        assert_contains(error.message, cases[i][1]);
    }
}

static bool extend(Sources *sources, Patch *patch, uint32_t line, uint32_t from, uint32_t to, const char *text)
{
    Finding finding = {0};
    LIST_PUSH(&arena, finding.fix, (Edit){{"/a.cu", line, from, line, to, false}, text});
    Patch extended;
    if (!patch_extend(sources, *patch, &finding, &extended))
        return false;
    *patch = extended;
    return true;
}

TEST(a_patch_changes_its_own_bytes_only)
{
    static const char text[] = "one \xE9\r\ntwo\nthree";
    Sources sources = {.arena = &arena};
    const SourceFile *file = sources_add(&sources, "/a.cu", text, strlen(text));
    Patch patch = {0};
    assert_true(extend(&sources, &patch, 3, 1, 6, "3"));
    assert_true(extend(&sources, &patch, 1, 1, 1, "zero\n"));
    assert_true(extend(&sources, &patch, 1, 1, 1, "zero\n"));
    assert_true(extend(&sources, &patch, 3, 1, 1, "half\n"));
    assert_false(extend(&sources, &patch, 3, 2, 2, "inside"));
    assert_false(extend(&sources, &patch, 2, 1, 9, "past the line"));
    size_t size_bytes;
    const char *patched = patch_file_bytes(&arena, patch, file, &size_bytes);
    assert_string_equal(patched, "zero\r\none \xE9\r\ntwo\nhalf\n3");
    assert_int_equal(patch_original_line(patch, file, (size_t)(strstr(patched, "one") - patched)), 1);
    assert_int_equal(patch_original_line(patch, file, (size_t)(strstr(patched, "two") - patched)), 2);
    assert_int_equal(patch_original_line(patch, file, size_bytes - 1), 3);
}

#define CLEANED(test) cmocka_unit_test_teardown(test, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        CLEANED(a_suppression_covers_its_own_line_or_the_next),
        CLEANED(a_baseline_excuses_old_findings_and_no_copies),
        CLEANED(repeats_are_joined_whatever_their_order),
        CLEANED(a_configuration_sets_rules_levels_and_exclusions),
        CLEANED(a_wrong_configuration_names_its_fault),
        CLEANED(a_patch_changes_its_own_bytes_only),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
