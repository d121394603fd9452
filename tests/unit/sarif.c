#include "report/sarif.h"
#include "report/fingerprint.h"
#include "report/utf8.h"
#include "tests/unit/rules.h"
#include "tests/unit/unit.h"

#define SOURCE "/top/a dir/caf\xE9.cu"
#define AT(line, from, to) ((Range){SOURCE, line, from, line, to, false})

// A byte order mark, a character outside the basic plane, a Latin-1 byte and CRLF.
static const char source[] = "\xEF\xBB\xBFx[0];\r\n/*\xF0\x9F\x98\x80\xE9*/ data[i] = 1;\r\n";

static Log sample, copy;
static Sources sources;

static Finding full_finding(Arena *arena)
{
    Finding finding = {.rule = "bounds",
                       .grade = GRADE_POSSIBLE,
                       .at = AT(2, 11, 18),
                       .function = "fill<float>",
                       .message = "int{1} is {{odd}}",
                       .advice = "guard it",
                       .architecture = "sm_90",
                       .architecture_bound = true,
                       .from_main = true,
                       .launch = {"fill", SOURCE, {4, 5, 6}, {7, 8, 9}, 10, {1, 2, 3}, {3, 2, 1}, {0}},
                       .picture = {PICTURE_BUFFER, "data", 4000, {0}},
                       .review = {.level = LEVEL_ERROR,
                                  .suppression = "why",
                                  .baseline = BASELINE_UNCHANGED,
                                  .verification = {VERDICT_CONFIRMED, "index 1000", "GPU", "580", "13.0", true}}};
    LIST_PUSH(arena, finding.flow, (Note){AT(1, 4, 8), "a {step}"});
    LIST_PUSH(arena, finding.related, (Note){{"/elsewhere/b.h", 3, 1, 4, 2, true}, "again"});
    LIST_PUSH(arena, finding.anchors, (Anchor){"index", {SOURCE, 2, 16, 2, 17, true}});
    LIST_PUSH(arena, finding.facts, (Fact){"sizeBytes", INT64_MIN, NULL});
    LIST_PUSH(arena, finding.facts, (Fact){"object", 0, "data"});
    LIST_PUSH(arena, finding.inputs, (Input){1, "argv[1]", -5});
    LIST_PUSH(arena, finding.launch.arguments, (KernelArgument){"data", "float *", ARGUMENT_BUFFER, 4000, 16});
    LIST_PUSH(arena, finding.picture.spans, (Span){"block 3", 3072, 4096});
    LIST_PUSH(arena, finding.fix, (Edit){AT(2, 11, 11), "if (i < n)\n    "});
    return finding;
}

static int set_up(void **state __attribute__((unused)))
{
    sample = (Log){.root = "/top", .latent = true, .effort = 0.25, .suppressed_count = 3, .shard = 2, .shard_count = 5};
    copy = (Log){0};
    Arena *arena = &sample.results.arena;
    sources = (Sources){.arena = arena};
    sources_add(&sources, SOURCE, source, sizeof source - 1);
    log_set_rules(&sample, SAMPLE_RULES, 5);
    LIST_PUSH(arena, sample.results.findings, full_finding(arena));
    LIST_PUSH(arena, sample.results.accesses,
              (AccessResult){AT(1, 4, 8), ACCESS_UNDECIDED, "loaded from memory", true, AT(2, 1, 3)});
    LIST_PUSH(arena, sample.results.accesses, (AccessResult){AT(2, 11, 18), ACCESS_FAULTY, NULL, false, {0}});
    LIST_PUSH(arena, sample.results.accesses, (AccessResult){AT(2, 12, 18), ACCESS_CONDITIONAL, "n <= 4", false, {0}});
    LIST_PUSH(arena, sample.results.launches, (LaunchResult){AT(2, 1, 3), LAUNCH_CUT});
    LIST_PUSH(arena, sample.results.assumptions, AT(1, 4, 5));
    LIST_PUSH(arena, sample.results.notices, (Note){{0}, "notice"});
    LIST_PUSH(arena, sample.files, SOURCE);
    LIST_PUSH(arena, sample.failures, (Note){{.file = "/top/broken.cu"}, "failure"});
    LIST_PUSH(arena, sample.omissions, (Note){AT(1, 4, 5), "omission"});
    LIST_PUSH(arena, sample.comments, (Note){AT(2, 1, 3), "comment"});
    LIST_PUSH(arena, sample.units, (SavedUnit){SOURCE, "sm_80", "(module)", "app", "0123", NULL, true});
    LIST_PUSH(arena, sample.programs, (SavedProgram){"key", "{}"});
    fingerprint_findings(&sample, &sources);
    return 0;
}

static int tear_down(void **state __attribute__((unused)))
{
    arena_release(&sample.results.arena);
    arena_release(&copy.results.arena);
    return 0;
}

static char *written(const Log *which)
{
    return sarif_format(&sample.results.arena, which, &sources);
}

TEST(a_round_trip_loses_nothing)
{
    Error error;
    const char *text = written(&sample);
    assert_true(sarif_parse(text, strlen(text), &copy, &error));
    assert_string_equal(written(&copy), text);
    const Finding *before = sample.results.findings.items, *after = copy.results.findings.items;
    assert_int_equal(range_order(after->at, before->at), 0);
    assert_string_equal(after->message, before->message);
    assert_string_equal(after->flow.items[0].text, "a {step}");
    assert_string_equal(after->related.items[0].at.file, "/elsewhere/b.h");
    assert_true(after->anchors.items[0].at.in_macro && after->architecture_bound && after->from_main);
    assert_true(after->facts.items[0].number == INT64_MIN);
    assert_int_equal(after->inputs.items[0].value, -5);
    assert_memory_equal(after->launch.grid, before->launch.grid,
                        offsetof(WitnessLaunch, arguments) - offsetof(WitnessLaunch, grid));
    assert_int_equal(after->launch.arguments.items[0].offset_bytes, 16);
    assert_int_equal(after->picture.spans.items[0].to, 4096);
    assert_string_equal(after->fix.items[0].text, before->fix.items[0].text);
    assert_int_equal(after->review.level, LEVEL_ERROR);
    assert_string_equal(after->review.verification.toolkit, "13.0");
    assert_string_equal(copy.results.accesses.items[0].reason, "loaded from memory");
    assert_true(copy.results.accesses.items[0].is_global);
    assert_int_equal(copy.results.accesses.items[0].lost_at.line, 2);
    assert_int_equal(copy.results.launches.items[0].verdict, LAUNCH_CUT);
    assert_int_equal(copy.results.assumptions.items[0].column, 4);
    assert_string_equal(copy.units.items[0].root, "/top");
}

TEST(the_text_is_what_other_tools_expect)
{
    const char *text = written(&sample);
    assert_contains(text, "\"uri\": \"a%20dir/caf%E9.cu\"");
    assert_contains(text, "\"uri\": \"file:///elsewhere/b.h\"");
    assert_contains(text, "int{{1}} is {{{{odd}}}} (confirmed on GPU, with a reproducer).\\nFix: guard it.");
    assert_contains(text, "if (i < n)\\r\\n    ");
    assert_int_equal(sources_utf16_column(&sources, SOURCE, 1, 4), 1);
    assert_int_equal(sources_utf16_column(&sources, SOURCE, 2, 11), 9);
}

TEST(a_log_can_be_read_into_another_checkout)
{
    Error error;
    const char *text = written(&sample);
    copy.root = "/other";
    assert_true(sarif_parse(text, strlen(text), &copy, &error));
    assert_string_equal(copy.results.findings.items[0].at.file, "/other/a dir/caf\xE9.cu");
}

TEST(a_damaged_log_is_refused_with_the_cause)
{
    static const struct {
        const char *old, *new, *cause;
    } damages[] = {
        {"\"results\"", "\"resultz\"", "'results'"},
        {"\"cuvet\"", "\"other\"", "written by 'other'"},
        {"Version\": 2", "Version\": 7", "version 7"},
        {"\"possible\"", "\"probable\"", "'grade'"},
        {"\"gss\"", "\"gs\" ", "'spaces'"},
        {"\"place\": 0", "\"place\": 3", "'place'"},
        {"%20", "%2x", "'uri'"},
        {"\"2.1.0\"", "\"1.0.0\"", "'version'"},
        {"\"endLine\"", "\"endLane\"", "'endLine'"},
        {"\"runs\": [", "\"runs\": ]", "not JSON"},
    };
    for (size_t i = 0; i < COUNT(damages); i++) {
        Error error;
        char *text = written(&sample);
        memcpy(strstr(text, damages[i].old), damages[i].new, strlen(damages[i].new));
        copy = (Log){.results.arena = copy.results.arena};
        assert_false(sarif_parse(text, strlen(text), &copy, &error));
        assert_contains(error.message, damages[i].cause);
    }
}

TEST(a_fix_that_json_would_alter_is_left_out)
{
    sample.results.findings.items[0].fix.items[0].text = "/* caf\xE9 */";
    assert_null(strstr(written(&sample), "\"fixes\""));
}

TEST(bytes_that_are_not_utf8_are_replaced_one_by_one)
{
    Arena *arena = &sample.results.arena;
    assert_string_equal(utf8_clean(arena, "\xE6\x97\xA5\xEF\xBF\xBD"), "\xE6\x97\xA5\xEF\xBF\xBD");
    assert_string_equal(utf8_clean(arena, "\xC0\x80z"), "\xEF\xBF\xBD\xEF\xBF\xBDz");
    assert_string_equal(utf8_clean(arena, "\xED\xA0"), "\xEF\xBF\xBD\xEF\xBF\xBD");
}

static const char *line_hash(const char *path, uint32_t line)
{
    sample.results.findings.items[0] =
        (Finding){.rule = "bounds", .message = "", .at = {path, line, 1, line, 1, false}};
    fingerprint_findings(&sample, &sources);
    return sample.results.findings.items[0].review.context_print;
}

TEST(the_line_hash_is_that_of_github)
{
    static const char *const hashes[] = {"271789c17abda88f:1", "54703d4cd895b18:1", "180aee12dab6264:1",
                                         "a23a3dc5e078b07b:1"};
    Arena *arena = &sample.results.arena;
    sources_add(&sources, "/empty", "", 0);
    sources_add(&sources, "/lf", " a\nb\n  \t\tc\n d", 13);
    sources_add(&sources, "/cr", " a\r\nb\r  \t\tc\r\n d", 15);
    assert_string_equal(line_hash("/empty", 1), "c129715d7a2bc9a3:1");
    for (uint32_t line = 1; line <= COUNT(hashes); line++) {
        assert_string_equal(line_hash("/lf", line), hashes[line - 1]);
        assert_string_equal(line_hash("/cr", line), hashes[line - 1]);
    }
    sources_add(&sources, "/same", memset(arena_alloc(arena, 201), '\n', 200), 200);
    assert_contains(line_hash("/same", 3), ":3");
}

#define WITH_LOG(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_LOG(a_round_trip_loses_nothing),
        WITH_LOG(the_text_is_what_other_tools_expect),
        WITH_LOG(a_log_can_be_read_into_another_checkout),
        WITH_LOG(a_damaged_log_is_refused_with_the_cause),
        WITH_LOG(a_fix_that_json_would_alter_is_left_out),
        WITH_LOG(bytes_that_are_not_utf8_are_replaced_one_by_one),
        WITH_LOG(the_line_hash_is_that_of_github),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
