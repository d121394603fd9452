#include "cli/lsp/schedule.h"

#include "cli/lsp/framing.h"
#include "cli/lsp/results.h"
#include "cli/lsp/run.h"
#include "support/file.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

// The pause in typing that starts a run.
#define PAUSE_SECONDS 0.1
// A program that takes less is analysed at once, and not after its one file.
#define QUICK_SECONDS 0.8

static double now_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void make_due(json_t *document, double delay_seconds, bool with_program)
{
    json_object_set_new(document, "due", json_real(now_seconds() + delay_seconds));
    json_object_set_new(document, "withProgram", json_boolean(with_program));
}

// Gives the child's status.
static int end_run(Schedule *schedule)
{
    int status = 0;
    while (waitpid(schedule->child, &status, 0) < 0 && errno == EINTR)
        continue;
    close(schedule->watch);
    schedule->child = 0;
    return status;
}

static void clear_run(Schedule *schedule)
{
    if (schedule->folder)
        folder_remove(schedule->folder);
    arena_release(&schedule->arena);
    schedule->folder = schedule->uri = NULL;
}

void schedule_cancel(Schedule *schedule, const char *uri)
{
    if (!schedule->child || (uri && strcmp(uri, schedule->uri) != 0))
        return;
    // Whatever the child has started dies with it.
    kill(schedule->child, SIGKILL);
    end_run(schedule);
    clear_run(schedule);
}

void schedule_touch(Schedule *schedule, const char *uri)
{
    if (schedule->child && schedule->with_program) {
        make_due(json_object_get(schedule->documents, schedule->uri), QUICK_SECONDS, true);
        schedule_cancel(schedule, NULL);
    }
    schedule_cancel(schedule, uri);
    json_t *document = json_object_get(schedule->documents, uri);
    make_due(document, PAUSE_SECONDS, json_is_true(json_object_get(document, "isQuick")));
}

static const char *results_path(Schedule *schedule)
{
    return path_join(&schedule->arena, schedule->folder, "results.json");
}

static _Noreturn void become_child(Schedule *schedule)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    // The editor's pipes are the server's alone.
    if (!freopen("/dev/null", "r", stdin) || dup2(STDERR_FILENO, STDOUT_FILENO) < 0 ||
        setenv("TMPDIR", schedule->folder, true) != 0)
        _exit(EXIT_FAILURE);
    const DocumentRun run = {schedule->settings, schedule->documents, schedule->uri, schedule->with_program,
                             schedule->folder};
    _exit(json_dump_file(document_run(&schedule->arena, &run), results_path(schedule), 0) ? EXIT_FAILURE
                                                                                          : EXIT_SUCCESS);
}

void publish_diagnostics(const char *uri, const json_t *document)
{
    json_t *diagnostics = json_object_get(json_object_get(document, "results"), "diagnostics");
    frame_send(json_pack("{ss s{ss sO* so}}", "method", "textDocument/publishDiagnostics", "params", "uri", uri,
                         "version", json_object_get(document, "version"), "diagnostics",
                         diagnostics ? json_incref(diagnostics) : json_array()));
}

static void conclude(Schedule *schedule, json_t *results)
{
    json_t *document = json_object_get(schedule->documents, schedule->uri);
    json_object_set_new(document, "results", results);
    publish_diagnostics(schedule->uri, document);
    if (schedule->with_program)
        json_object_set_new(document, "isQuick",
                            json_boolean(now_seconds() - schedule->started_seconds < QUICK_SECONDS));
    else if (json_is_true(json_object_get(results, "hasProgram")))
        make_due(document, 0, true);
    clear_run(schedule);
}

static void start(Schedule *schedule, const char *uri, json_t *document)
{
    json_object_del(document, "due");
    schedule->uri = arena_string(&schedule->arena, uri);
    schedule->with_program = json_is_true(json_object_get(document, "withProgram"));
    schedule->started_seconds = now_seconds();
    Error error;
    int ends[2];
    schedule->folder = folder_make_temporary(&schedule->arena, &error);
    if (!schedule->folder || pipe2(ends, O_CLOEXEC) != 0) {
        conclude(schedule, results_of_failure(&schedule->arena, schedule->folder ? strerror(errno) : error.message));
        return;
    }
    const pid_t child = fork();
    if (!child)
        become_child(schedule);
    const int failure = errno;
    close(ends[1]);
    schedule->watch = ends[0];
    if (child > 0) {
        schedule->child = child;
        return;
    }
    close(ends[0]);
    conclude(schedule, results_of_failure(&schedule->arena, strerror(failure)));
}

int schedule_advance(Schedule *schedule)
{
    while (!schedule->child) {
        const char *uri, *first = NULL;
        json_t *document;
        double earliest = 0;
        json_object_foreach(schedule->documents, uri, document) {
            const json_t *due = json_object_get(document, "due");
            if (due && (!first || json_real_value(due) < earliest)) {
                first = uri;
                earliest = json_real_value(due);
            }
        }
        const double left_seconds = earliest - now_seconds();
        if (!first || left_seconds > 0)
            return first ? (int)(left_seconds * 1000) + 1 : -1;
        start(schedule, first, json_object_get(schedule->documents, first));
    }
    return -1;
}

void schedule_finish(Schedule *schedule)
{
    json_t *results = end_run(schedule) == 0 ? json_load_file(results_path(schedule), 0, NULL) : NULL;
    conclude(schedule, results ? results : results_of_failure(&schedule->arena, "not analysed: the run was ended"));
}
