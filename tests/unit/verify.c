// The harness's parts that need no GPU. Recorded output is only ever parsed and matched here.
#include "tests/unit/unit.h"

#include "runtime-verify/device.h"
#include "runtime-verify/probe.h"
#include "runtime-verify/sanitizer.h"
#include "runtime-verify/twin.h"
#include "runtime-verify/verdict.h"
#include "support/file.h"

#include <stdlib.h>

static Arena arena;
static Sources sources;

static Subject subject_of(const char *rule, const char *text)
{
    sources = (Sources){.arena = &arena};
    sources_add(&sources, "/a.cu", text, strlen(text));
    Subject subject = {.finding.rule = rule};
    LIST_PUSH(&arena, subject.program.files, "/a.cu");
    LIST_PUSH(&arena, subject.program.units, (ProgramUnit){.file = "/a.cu"});
    return subject;
}

// At the last place where the one-line file has this text.
static void add_anchor(Subject *subject, const char *role, const char *piece)
{
    const char *text = sources_file(&sources, "/a.cu")->bytes, *at = text;
    for (const char *next = text; (next = strstr(next, piece)); next++)
        at = next;
    assert_contains(text, piece);
    uint32_t column = (uint32_t)(at - text) + 1;
    LIST_PUSH(&arena, subject->finding.anchors,
              (Anchor){role, {"/a.cu", 1, column, 1, column + (uint32_t)strlen(piece), false}});
}

static const char *probed(const Subject *subject)
{
    Probe probe = {.patch.sources = &sources, .subject = subject};
    assert_null(method_find(subject->finding.rule)->place(&probe));
    size_t size_bytes;
    return patch_apply(&probe.patch, sources_file(&sources, "/a.cu"), &size_bytes);
}

TEST(the_base_of_an_access_is_what_its_index_applies_to)
{
    static const char *const cases[][3] = {
        {"tile[y][x7]", "x7", "base(cuvet_access.base(tile)[y])["},
        {"tile[y7][x]", "y7", "base(tile)["},
        {"s->rows[f(1)].cells[k7].mass", "k7", "base(s->rows[f(1)].cells)["},
        {"reinterpret_cast<Pair<int> *>(p + 1)[k7]", "k7", "base(reinterpret_cast<Pair<int> *>(p + 1))["},
        {"*(float4 *)&row[k7]", "k7", "&cuvet_access.base(row)["},
        {"((int *)p)[k7 /* ] */]", "k7", "base(((int *)p))["},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        Subject subject = subject_of("global-bounds", arena_format(&arena, "{ %s = \"]\"; }", cases[i][0]));
        add_anchor(&subject, "access", cases[i][0]);
        add_anchor(&subject, "index", cases[i][1]);
        assert_contains(probed(&subject), cases[i][2]);
    }
}

TEST(only_a_variable_without_an_initialiser_is_poisoned)
{
    static const char *const cases[][2] = {
        {"{ int n = 1, at, m; p[0] = 0; }", "m; cuvet::poison(at);"},
        {"{ for (int at; go(); ) p[0] = 0; }", "int at = cuvet::Poison();"},
        {"{ int at = 0; p[0] = 0; }", "int at = 0; (*("},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        Subject subject = subject_of("uninit-index", cases[i][0]);
        add_anchor(&subject, "access", "p[0]");
        add_anchor(&subject, "variable", "at");
        assert_contains(probed(&subject), cases[i][1]);
    }
}

TEST(every_release_is_counted_and_no_declaration_is)
{
    Subject subject = subject_of("device-heap-leak", "{ p = std::malloc(4); delete[] q[1]; } S(S &) = delete;\n"
                                                     "void free(S *s); // free(c)\n#define DROP(x) free(x)\n");
    add_anchor(&subject, "call", "std::malloc(4)");
    assert_string_equal(probed(&subject),
                        "{ p = cuvet::allocate<cuvet::HEAP_LIFETIME>(4); delete[]  cuvet::released(q[1]); } "
                        "S(S &) = delete;\nvoid free(S *s); // free(c)\n#define DROP(x) free( cuvet::released(x))\n");
}

TEST(one_use_of_a_macro_gets_its_own_observed_copy)
{
    Subject subject = subject_of("local-bounds", "{ PUT(0); PUT(n); }\n#define PUT(i) { int t[2]; (a)[i] = 1; }\n");
    add_anchor(&subject, "access", "PUT(n)");
    subject.finding.anchors.items[0].at.in_macro = true;
    assert_string_equal(probed(&subject), "{ PUT(0); cuvet_macro(n); }\n#define PUT(i) { int t[2]; (a)[i] = 1; }\n"
                                          "#define cuvet_macro(i) { int t[2]; (*({ cuvet::Access cuvet_access; "
                                          "cuvet_access.bounds(&(cuvet_access.base((a))[i])); })) = 1; }\n");
}

TEST(anchors_follow_a_repair)
{
    static const char *const cases[][5] = {
        {"{ t[r][c] = 1; }", "{ if (ok) t[id.y][id.x] = 1; }", "access", "t[r][c]", "t[id.y][id.x]"},
        {"{ int a = r * w + x; }", "{ long a = cast<long>(r) * w + x; }", "arithmetic", "r * w", "cast<long>(r) * w"},
        {"{ int a = r * w; }", "{ long a = (long)r * w; }", "left", "r", "(long)r"},
        {"{ if (c) { f(); sync(); } g(); }", "{ if (c) { f(); } sync(); g(); }", "barrier", "sync()", "sync()"},
        {"{ drop(d, s); copy(h, d, s); }", "{ copy(h, d, s); drop(d, s); }", "call", "drop(d, s)", "drop(d, s)"},
        {"{ set(p, sizeof(p)); }", "{ set(p, n * sizeof(int)); }", "size", "sizeof(p)", "n * sizeof(int)"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        Subject subject = subject_of("any", cases[i][0]);
        add_anchor(&subject, cases[i][2], cases[i][3]);
        sources_add(&sources, "/b.cu", cases[i][1], strlen(cases[i][1]));
        Subject control = twin_subject(&sources, &subject, "/a.cu", "/b.cu");
        assert_string_equal(sources_text(&sources, finding_anchor(&control.finding, cases[i][2])), cases[i][4]);
    }
}

static const char *recorded(const char *tool, const char *file, uint32_t line, uint32_t other_line, const char *space)
{
    Error error;
    size_t size_bytes;
    const char *xml = file_read(&arena, arena_format(&arena, "tests/data/sanitizer/%s.xml", tool), &size_bytes, &error);
    SanitizerRecords records = {0};
    assert_true(sanitizer_parse(&arena, xml, size_bytes, &records, &error));
    Finding finding = {0};
    sources = (Sources){.arena = &arena};
    Range at = {arena_format(&arena, "/root/%s.bug.cu", file), line, 1, line, 9, false};
    LIST_PUSH(&arena, finding.anchors, (Anchor){strcmp(tool, "synccheck") ? "access" : "barrier", at});
    at.line = at.end_line = other_line;
    LIST_PUSH(&arena, finding.anchors, (Anchor){"other-access", at});
    LIST_PUSH(&arena, finding.facts, (Fact){"space", 0, space});
    return sanitizer_evidence(&arena, &records, &(SanitizerQuestion){tool, &finding, &sources, "/root", "/copy"});
}

TEST(a_record_counts_only_for_its_own_place_and_kind)
{
    assert_contains(recorded("memcheck", "shared-bounds/carved-buffer", 8, 0, "shared"),
                    "__shared__ write of size 4 bytes is out of bounds by thread (0,0,0) of block (0,0,0)");
    assert_null(recorded("memcheck", "shared-bounds/carved-buffer", 7, 0, "shared"));
    assert_null(recorded("memcheck", "shared-bounds/carved-buffer", 8, 0, "global"));
    assert_null(recorded("memcheck", "other/carved-buffer", 8, 0, "shared"));
    assert_non_null(recorded("racecheck", "shared-race/warp-lockstep", 5, 6, ""));
    assert_non_null(recorded("racecheck", "shared-race/warp-lockstep", 6, 5, ""));
    assert_null(recorded("racecheck", "shared-race/warp-lockstep", 5, 5, ""));
    assert_non_null(recorded("synccheck", "barrier-divergence/inside-the-halving", 10, 0, ""));
    assert_null(recorded("synccheck", "barrier-divergence/inside-the-halving", 6, 0, ""));
}

TEST(another_partner_counts_only_in_the_same_array)
{
    const char *xml = "<o><record><what><source><path>/copy/a.cu</path><line>1</line></source>"
                      "<destination><path>/copy/a.cu</path><line>2</line></destination></what></record></o>";
    SanitizerRecords records = {0};
    Error error;
    assert_true(sanitizer_parse(&arena, xml, strlen(xml), &records, &error));
    static const char *const texts[] = {"sum[i] = max[i];\nx = sum[j];\ny = sum[k];\n",
                                        "sum[i] = max[i];\nmax[j] = subsum[j];\ny = sum[k];\n"};
    for (size_t i = 0; i < COUNT(texts); i++) {
        Finding finding = subject_of("shared-race", texts[i]).finding;
        LIST_PUSH(&arena, finding.anchors, (Anchor){"access", {"/a.cu", 1, 1, 1, 7, false}});
        LIST_PUSH(&arena, finding.anchors, (Anchor){"other-access", {"/a.cu", 3, 5, 3, 11, false}});
        LIST_PUSH(&arena, finding.facts, (Fact){"object", 0, "sum"});
        const SanitizerQuestion question = {"racecheck", &finding, &sources, "/", "/copy"};
        assert_int_equal(sanitizer_evidence(&arena, &records, &question) != NULL, i == 0);
    }
}

TEST(a_log_ends_the_run_only_at_the_findings_line)
{
    Finding finding = {0};
    LIST_PUSH(&arena, finding.anchors, (Anchor){"access", {"/top/old.cu", 4, 1, 4, 7, false}});
    assert_true(sanitizer_log_names(&arena, "=========     at 0xe0 in /copy/old.cu:4:race(int *)\n", &finding));
    assert_true(sanitizer_log_names(&arena, "=========     at race(int *)+0xe0 in /copy/old.cu:4\n", &finding));
    assert_false(sanitizer_log_names(&arena, "at f() in /copy/old.cu:41\nat f() in /copy/bold.cu:4\n", &finding));
}

// CUVET_SANITIZERS lists programs, with colons between. Each must get as far as starting its target.
TEST(each_sanitizer_at_hand_takes_its_command_line)
{
    const char *list = getenv("CUVET_SANITIZERS");
    if (!list || !*list)
        skip();
    Error error;
    const char *folder = folder_make_temporary(&arena, &error), *log = path_join(&arena, folder, "records.log");
    for (char *rest = arena_string(&arena, list), *program; (program = strsep(&rest, ":"));) {
        Process help = {.argv = (const char *const[]){program, "--help", NULL}};
        assert_true(process_run(&arena, &help));
        static const char *const tools[] = {"memcheck", "racecheck", "synccheck"};
        for (size_t i = 0; i < COUNT(tools); i++) {
            Strings words = sanitizer_command(&arena, help.output, tools[i], path_join(&arena, folder, "records"), i);
            words.items[0] = program;
            strings_add_all(&arena, &words, STRINGS("/bin/true", NULL));
            process_run(&arena, &(Process){.argv = words.items, .limit_seconds = 60});
            const char *text = file_read(&arena, log, NULL, &error);
            assert_contains(text ? text : "", "Target application terminated");
            folder_remove(log);
        }
    }
    folder_remove(folder);
}

TEST(a_possible_finding_is_refuted_only_by_a_run_with_its_launch)
{
    static const struct {
        Grade grade;
        const char *report;
        SightKind kind;
    } cases[] = {{GRADE_POSSIBLE, "reached 1\n", SIGHT_BLIND},
                 {GRADE_POSSIBLE, "witness-shape 1\nreached 1\n", SIGHT_NOTHING},
                 {GRADE_CERTAIN, "reached 1\n", SIGHT_NOTHING}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        Sight sight = {SIGHT_NOTHING, "", NULL};
        sight_judge_shape(&arena, cases[i].report,
                          &(Subject){.finding = {.grade = cases[i].grade, .launch.kernel = "k"}}, &sight);
        assert_int_equal(sight.kind, cases[i].kind);
    }
}

TEST(a_meeting_is_a_race_only_with_a_write_and_no_other_wait)
{
    static const char *const cases[][2] = {
        {"{ s[i] += 1; x = s[j]; }", "<1, false>"},
        {"{ ++(s[i]); x = s[j]; }", "<1, false>"},
        {"{ y = s[i] == 1; x = s[j]; }", "<1, true>"},
        {"{ s[i] = 1; asm(\"bar.sync 1;\"); x = s[j]; }", "<1, true>"},
        {"{ atomicAdd(&s[i], 1); atomicOr(&s[j], 1); }", "<0, false>"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        Subject subject = subject_of("shared-race", cases[i][0]);
        add_anchor(&subject, "access", "s[i]");
        add_anchor(&subject, "other-access", "s[j]");
        assert_contains(probed(&subject), cases[i][1]);
    }
}

TEST(a_file_that_was_cut_short_keeps_its_whole_records_without_host_frames)
{
    const char *xml = "<o><record><kind>Api</kind><hostStack><frame><path>a</path><line>3</line></frame></hostStack>"
                      "</record><record><kind>Pre";
    SanitizerRecords records = {0};
    Error error;
    assert_false(sanitizer_parse(&arena, xml, strlen(xml), &records, &error));
    assert_int_equal(records.count, 1);
    assert_int_equal(records.items[0].places.count, 0);
}

TEST(only_a_whole_run_of_the_place_refutes)
{
    static const struct {
        const char *report, *ending;
        SightKind sanitizer;
        bool race;
        Verdict verdict;
    } cases[] = {
        {"reached 1\nfault seen\n", "exited with status 1", SIGHT_UNUSED, false, VERDICT_CONFIRMED},
        {"reached 1\ncomplete 1\n", NULL, SIGHT_UNUSED, false, VERDICT_NOT_REPRODUCED},
        {"reached 1\ncomplete 0\n", NULL, SIGHT_BLIND, false, VERDICT_INCONCLUSIVE},
        {"reached 1\n", "was stopped", SIGHT_UNUSED, false, VERDICT_INCONCLUSIVE},
        {"complete 1\n", NULL, SIGHT_NOTHING, false, VERDICT_INCONCLUSIVE},
        {"reached 1\ndoubt lost\ncomplete 1\n", NULL, SIGHT_NOTHING, false, VERDICT_INCONCLUSIVE},
        {"", "crashed", SIGHT_FAULT, false, VERDICT_CONFIRMED},
        {"reached 1\ncomplete 1\n", NULL, SIGHT_FAILED, true, VERDICT_INCONCLUSIVE},
        {"reached 1\ncomplete 1\n", NULL, SIGHT_NOTHING, true, VERDICT_NOT_REPRODUCED},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        Sights sights = {sight_of_report(&arena, cases[i].report, cases[i].ending),
                         {cases[i].sanitizer, "record", NULL},
                         "tool",
                         cases[i].race};
        assert_int_equal(verdict_of(&arena, &(Subject){0}, &sights, "sm_90").verdict, cases[i].verdict);
    }
}

TEST(another_architecture_refutes_nothing)
{
    Subject subject = {.finding = {.architecture = "sm_90a", .architecture_bound = true}};
    Sights sights = {.probe = sight_of_report(&arena, "reached 1\ncomplete 1\n", NULL)};
    assert_int_equal(verdict_of(&arena, &subject, &sights, "sm_90").verdict, VERDICT_NOT_REPRODUCED);
    Verification elsewhere = verdict_of(&arena, &subject, &sights, "sm_80");
    assert_int_equal(elsewhere.verdict, VERDICT_INCONCLUSIVE);
    assert_contains(elsewhere.evidence, "the device is sm_80");
}

TEST(a_control_must_be_watched_and_end_well)
{
    const char *text;
    Sights sights = {.probe = sight_of_report(&arena, "reached 1\ncomplete 1\n", NULL)};
    assert_true(control_is_silent(&arena, &sights, false, &text));
    sights.probe = sight_of_report(&arena, "reached 1\ncomplete 1\n", "exited with status 1");
    assert_false(control_is_silent(&arena, &sights, false, &text));
    assert_true(control_is_silent(&arena, &sights, true, &text));
    sights.probe = (Sight){SIGHT_FAILED, "nvcc failed", NULL};
    assert_false(control_is_silent(&arena, &sights, true, &text));
}

TEST(an_unset_heap_is_a_fault_from_half_full)
{
    static const struct {
        int blocks, limit_set;
        SightKind kind;
    } cases[] = {{50000, 0, SIGHT_FAULT}, {40000, 0, SIGHT_NOTHING}, {50000, 1, SIGHT_NOTHING}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        Sight sight = {.kind = SIGHT_NOTHING};
        sight_judge_heap_demand(
            &arena,
            arena_format(&arena, "most-live %d\nallocation-bytes 12\nheap-bytes 8388608\nheap-limit-set %d\n",
                         cases[i].blocks, cases[i].limit_set),
            &sight);
        assert_int_equal(sight.kind, cases[i].kind);
    }
}

TEST(a_limit_that_differs_from_the_table_fails)
{
    Outcomes rows = {0};
    device_compare_limits(&arena, "architecture sm_90\nshared 49152\nopt-in 101376\n", &rows);
    assert_string_equal(rows.items[0].word, "agrees");
    assert_string_equal(rows.items[1].evidence, "the device gives 101376, the table 232448");
    assert_int_equal(outcomes_exit_status(&rows), 1);
}

TEST(text_stays_text_in_junit)
{
    Outcomes rows = {0};
    LIST_PUSH(&arena, rows, (Outcome){"rule", "a\"<b>&\x01\xff.cu", "confirmed", "k<<<1>>>", STANDING_FAILED, 1});
    const char *xml = outcomes_junit(&arena, &rows, "GPU");
    SanitizerRecords none = {0};
    Error error;
    assert_true(sanitizer_parse(&arena, xml, strlen(xml), &none, &error));
    assert_contains(xml, "<failure message=\"confirmed: k&#60;&#60;&#60;1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_base_of_an_access_is_what_its_index_applies_to),
        cmocka_unit_test(only_a_variable_without_an_initialiser_is_poisoned),
        cmocka_unit_test(every_release_is_counted_and_no_declaration_is),
        cmocka_unit_test(one_use_of_a_macro_gets_its_own_observed_copy),
        cmocka_unit_test(anchors_follow_a_repair),
        cmocka_unit_test(a_record_counts_only_for_its_own_place_and_kind),
        cmocka_unit_test(another_partner_counts_only_in_the_same_array),
        cmocka_unit_test(a_log_ends_the_run_only_at_the_findings_line),
        cmocka_unit_test(each_sanitizer_at_hand_takes_its_command_line),
        cmocka_unit_test(a_possible_finding_is_refuted_only_by_a_run_with_its_launch),
        cmocka_unit_test(a_meeting_is_a_race_only_with_a_write_and_no_other_wait),
        cmocka_unit_test(a_file_that_was_cut_short_keeps_its_whole_records_without_host_frames),
        cmocka_unit_test(only_a_whole_run_of_the_place_refutes),
        cmocka_unit_test(another_architecture_refutes_nothing),
        cmocka_unit_test(a_control_must_be_watched_and_end_well),
        cmocka_unit_test(an_unset_heap_is_a_fault_from_half_full),
        cmocka_unit_test(a_limit_that_differs_from_the_table_fails),
        cmocka_unit_test(text_stays_text_in_junit),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    arena_release(&arena);
    return failures;
}
