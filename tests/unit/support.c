#include "support/file.h"
#include "support/process.h"
#include "support/spool.h"
#include "tests/unit/unit.h"

#include <dirent.h>
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static Arena arena;
static const char *folder;

static int set_up(void **state __attribute__((unused)))
{
    Error error;
    folder = folder_make_temporary(&arena, &error);
    return !folder;
}

static int tear_down(void **state __attribute__((unused)))
{
    folder_remove(folder);
    bool left = file_exists(folder);
    arena_release(&arena);
    return left;
}

static int entry_count(void)
{
    int count = 0;
    DIR *listing = opendir(folder);
    if (!listing)
        return -1;
    while (readdir(listing))
        count++;
    closedir(listing);
    return count - 2;
}

TEST(writing_keeps_links_and_permissions)
{
    Error error;
    const char *target = path_join(&arena, folder, "target"), *link = path_join(&arena, folder, "link");
    assert_true(file_write(target, "old", 3, &error));
    assert_int_equal(chmod(target, 0750), 0);
    assert_int_equal(symlink(target, link), 0);
    assert_true(file_write(link, "n\0w", 3, &error));
    size_t size_bytes;
    assert_memory_equal(file_read(&arena, target, &size_bytes, &error), "n\0w", 4);
    assert_int_equal(size_bytes, 3);
    struct stat status;
    assert_int_equal(stat(target, &status), 0);
    assert_int_equal(status.st_mode & ALLPERMS, 0750);
    assert_int_equal(entry_count(), 2);
}

static int write_past_the_limit(void *path)
{
    Error error;
    (void)signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){4, 4});
    if (file_write(path, "much too long", 13, &error))
        return 0;
    return fputs(error.message, stdout) < 0 ? 2 : 1;
}

TEST(a_failed_write_leaves_the_old_file)
{
    Error error;
    char *path = path_join(&arena, folder, "file");
    assert_true(file_write(path, "old", 3, &error));
    Process writer = {.function = write_past_the_limit, .context = path};
    assert_false(process_run(&arena, &writer));
    assert_contains(writer.output, "File too large");
    assert_string_equal(file_read(&arena, path, NULL, &error), "old");
    assert_int_equal(entry_count(), 1);
}

TEST(errors_name_the_path_and_the_cause)
{
    Error error;
    assert_null(file_read(&arena, folder, NULL, &error));
    assert_contains(error.message, "Is a directory");
    const char *deep = path_join(&arena, folder, "a/b/c");
    assert_false(file_write(deep, "", 0, &error));
    assert_contains(error.message, "a/b/c': No such file");
    assert_true(folder_make(path_folder(&arena, deep), &error));
    assert_true(file_write(deep, "", 0, &error));
    assert_false(folder_make(deep, &error));
    assert_contains(error.message, "Not a directory");
}

TEST(paths_are_compared_by_component)
{
    assert_string_equal(path_inside("/a/b", "/a/b/c/d"), "c/d");
    assert_string_equal(path_inside("/", "/a"), "a");
    assert_null(path_inside("/a/b", "/a/bc/d"));
    assert_string_equal(path_folder(&arena, "/a"), "/");
    assert_string_equal(path_join(&arena, "/", "a"), "/a");
}

TEST(each_way_of_ending_is_told_apart)
{
    Process processes[] = {
        {.argv = (const char *[]){"sh", "-c", "echo $X; pwd >&2; exit 3", NULL},
         .environment = (const char *[]){"X=x", NULL},
         .folder = "/"},
        {.argv = (const char *[]){"sh", "-c", "kill -SEGV $$", NULL}},
        {.argv = (const char *[]){"sh", "-c", "sleep 100 & sleep 100", NULL}, .limit_seconds = 0.2},
        {.argv = (const char *[]){"/no/such/program", NULL}},
        {.argv = (const char *[]){"head", "-c", "3000000", "/dev/zero", NULL}},
        {.argv = (const char *[]){"sh", "-c", "sleep 1000 & echo left behind", NULL}},
    };
    processes_run(&arena, processes, COUNT(processes), 3, NULL, NULL);
    assert_string_equal(process_describe_end(&arena, &processes[0]), "exited with status 3");
    assert_string_equal(processes[0].output, "x\n");
    assert_string_equal(processes[0].errors, "/\n");
    assert_int_equal(processes[1].end, PROCESS_SIGNALLED);
    assert_int_equal(processes[1].status, SIGSEGV);
    assert_int_equal(processes[2].end, PROCESS_TIMED_OUT);
    assert_int_equal(processes[3].end, PROCESS_NOT_STARTED);
    assert_int_equal(processes[3].status, ENOENT);
    assert_int_equal(processes[4].output_bytes, 3000000);
    assert_string_equal(processes[5].output, "left behind\n");
}

// Returns how much of 40 MiB stayed in memory.
static size_t spool_texts(const char *temporary_folder)
{
    enum { TEXTS = 40, TEXT_BYTES = 1 << 20 };
    assert_int_equal(setenv("TMPDIR", temporary_folder, 1), 0);
    Spool spool = {0};
    const char *kept[TEXTS];
    char *text = arena_alloc(&arena, TEXT_BYTES + 1);
    for (int i = 0; i < TEXTS; i++)
        kept[i] = spool_keep(&spool, memset(text, 'A' + i, TEXT_BYTES), TEXT_BYTES);
    for (int i = 0; i < TEXTS; i++) {
        spool_evict(&spool, kept[i]);
        assert_int_equal(strcmp(kept[i], memset(text, 'A' + i, TEXT_BYTES)), 0);
    }
    const size_t mebibytes = spool.arena.total_bytes >> 20;
    spool_release(&spool);
    assert_int_equal(unsetenv("TMPDIR"), 0);
    return mebibytes;
}

TEST(a_spool_keeps_its_texts_with_or_without_a_file)
{
    assert_in_range(spool_texts(folder), 1, 20);
    assert_in_range(spool_texts(path_join(&arena, folder, "missing")), 40, 50);
}

#define IN_A_FOLDER(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_A_FOLDER(writing_keeps_links_and_permissions), IN_A_FOLDER(a_failed_write_leaves_the_old_file),
        IN_A_FOLDER(errors_name_the_path_and_the_cause),  IN_A_FOLDER(paths_are_compared_by_component),
        IN_A_FOLDER(each_way_of_ending_is_told_apart),    IN_A_FOLDER(a_spool_keeps_its_texts_with_or_without_a_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
