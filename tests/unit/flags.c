#include "cli/build/flags.h"
#include "cli/build/database.h"
#include "support/file.h"
#include "tests/unit/unit.h"

#include <stdlib.h>

static const char *joined(Arena *arena, Words words)
{
    const char *text = "";
    for (size_t i = 0; i < words.count; i++)
        text = arena_format(arena, "%s%s%s", text, i ? "|" : "", words.items[i]);
    return text;
}

static void assert_translates(const char *command, const char *flags, const char *architectures)
{
    Arena arena = {0};
    Error error;
    Translation translation = {.directory = "/b"};
    assert_true(flags_translate_command(&arena, flags_split(&arena, command), &translation, &error));
    assert_string_equal(joined(&arena, translation.flags), flags);
    const Architectures found = architectures_of(&arena, &translation.architectures);
    Words names = {0};
    for (size_t i = 0; i < found.count; i++) {
        const Architecture *one = &found.items[i];
        LIST_PUSH(&arena, names, one->compute ? arena_format(&arena, "%s<%s", one->real, one->compute) : one->real);
    }
    assert_string_equal(joined(&arena, names), architectures);
    arena_release(&arena);
}

TEST(commands_split_as_in_a_shell)
{
    Arena arena = {0};
    assert_string_equal(joined(&arena, flags_split(&arena, " a\\ b 'c \\\"' \"d\\\"\\n\"e ''\n$x \"open")),
                        "a b|c \\\"|d\"\\ne||$x|open");
    arena_release(&arena);
}

TEST(nvcc_flags_become_clang_flags)
{
    assert_translates("ccache /cuda/bin/nvcc -ccbin g++-12 -I\"my inc\",/abs -isystem=/s -DA=1,B -DF(x,y)=x -DNDEBUG "
                      "--std c++20 -O3 --use_fast_math -rdc=true -Xptxas -v -x cu -c a.cpp -o a.o",
                      "-I|/b/my inc|-I|/abs|-isystem|/s|-DA=1|-DB|-DF(x,y)=x|-DNDEBUG|-std=c++20|-fgpu-rdc", "");
    assert_translates("nvcc -Xcompiler -fPIC,-fopenmp -Xcompiler='-Wall -DHOST' --extended-lambda -Werror all-warnings "
                      "--default-stream per-thread",
                      "-D_OPENMP=201511|-DHOST|-D__CUDACC_EXTENDED_LAMBDA__|-DCUDA_API_PER_THREAD_DEFAULT_STREAM", "");
    assert_translates(
        "clang++ -Werror -DL=1,2 -Xclang -include-pch -Xclang x.pch -MF -Dno -include config.h -funsigned-char",
        "-DL=1,2|-include|config.h|-funsigned-char", "");
}

TEST(architectures_come_from_every_spelling)
{
    assert_translates(
        "nvcc -gencode arch=compute_75,code=sm_86 --generate-code=arch=compute_90a,code=[compute_90a,sm_90a] "
        "-gencode=arch=compute_100f,code=compute_100f",
        "", "sm_86<sm_75|sm_90a|sm_100f");
    assert_translates("nvcc -arch=native", "", "native");
    assert_translates("nvcc -arch all-major", "", "sm_75|sm_80|sm_90|sm_100|sm_110|sm_120");
    assert_translates("nvcc -arch=compute_75 -code=sm_80,sm_86", "", "sm_80<sm_75|sm_86<sm_75");
    assert_translates("nvcc -code sm_90 -arch compute_80", "", "sm_90<sm_80");
    assert_translates("nvcc -arch=sm_80 -arch=compute_86 -gencode arch=compute_80,code=lto_90", "",
                      "sm_86|sm_90<sm_80");
    assert_translates("clang++ --cuda-gpu-arch=sm_80 --offload-arch=sm_89,sm_90", "", "sm_80|sm_89|sm_90");
}

TEST(switches_define_what_nvcc_does)
{
    assert_translates("nvcc -dc -G -ewp", "-fgpu-rdc|-D__CUDACC_DEBUG__|-D__CUDACC_EWP__", "");
    assert_translates("nvcc -rdc true -G -dopt on -rdc=false", "", "");
}

TEST(nvcc_alone_reads_its_variables)
{
    assert_int_equal(setenv("NVCC_PREPEND_FLAGS", "-DA,B -arch=sm_80", 1), 0);
    assert_int_equal(setenv("NVCC_APPEND_FLAGS", "-UC --unheard-of -arch=sm_89", 1), 0);
    assert_translates("nvcc -DC -arch=sm_86", "-DA|-DB|-DC|-UC", "sm_89");
    assert_translates("clang++ -DC", "-DC", "");
    assert_int_equal(unsetenv("NVCC_PREPEND_FLAGS") | unsetenv("NVCC_APPEND_FLAGS"), 0);
}

TEST(options_files_are_read_and_may_not_loop)
{
    Arena arena = {0};
    Error error;
    const char *folder = folder_make_temporary(&arena, &error);
    assert_true(file_write(path_join(&arena, folder, "a.rsp"), "-I\"/x y\"\n-DA", 12, &error));
    assert_true(file_write(path_join(&arena, folder, "loop"), "@loop", 5, &error));
    Translation translation = {.directory = folder};
    assert_true(flags_translate(&arena, flags_split(&arena, "--options-file a.rsp @a.rsp"), &translation, &error));
    assert_string_equal(joined(&arena, translation.flags), "-I|/x y|-DA|-I|/x y|-DA");
    const char *const faults[][2] = {{"@loop", "deep"}, {"-optf gone.rsp", "gone.rsp"}, {"-I", "'-I' needs a value"}};
    for (size_t i = 0; i < COUNT(faults); i++) {
        assert_false(flags_translate(&arena, flags_split(&arena, faults[i][0]), &translation, &error));
        assert_contains(error.message, faults[i][1]);
    }
    folder_remove(folder);
    arena_release(&arena);
}

TEST(a_database_has_commands_or_arguments)
{
    Arena arena = {0};
    Error error;
    Database database;
    const char *text = "[{\"directory\": \"/d\", \"file\": \"a.cu\", \"command\": \"nvcc 'a b'\"},"
                       " {\"directory\": \"sub\", \"file\": \"/b.c\", \"arguments\": [\"cc\", \"'x'\"]}]";
    assert_true(database_parse(&arena, text, strlen(text), "/top", &database, &error));
    assert_string_equal(database.items[0].file, "/d/a.cu");
    assert_string_equal(joined(&arena, database.items[0].command), "nvcc|a b");
    assert_string_equal(database.items[1].directory, "/top/sub");
    assert_string_equal(joined(&arena, database.items[1].command), "cc|'x'");
    const char *const faults[][2] = {{"[", "line 1"}, {"{}", "not a list"}, {"[{\"file\": 1}]", "entry 1"}};
    for (size_t i = 0; i < COUNT(faults); i++) {
        assert_false(database_parse(&arena, faults[i][0], strlen(faults[i][0]), "/", &database, &error));
        assert_contains(error.message, faults[i][1]);
    }
    arena_release(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(commands_split_as_in_a_shell),
        cmocka_unit_test(nvcc_flags_become_clang_flags),
        cmocka_unit_test(architectures_come_from_every_spelling),
        cmocka_unit_test(switches_define_what_nvcc_does),
        cmocka_unit_test(nvcc_alone_reads_its_variables),
        cmocka_unit_test(options_files_are_read_and_may_not_loop),
        cmocka_unit_test(a_database_has_commands_or_arguments),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
