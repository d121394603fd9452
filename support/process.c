#include "support/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { STREAMS = 2, TICK_MILLISECONDS = 100, SHORT_TICK_MILLISECONDS = 2, READ_BYTES = 65536, MAX_JOBS = 128 };

typedef struct {
    int descriptor; // -1 once closed
    FILE *store;
    char *data;
    size_t stored_bytes, read_bytes;
} Capture;

typedef struct {
    Process *process; // NULL when the slot is free
    pid_t pid;        // also its process group
    double started;
    bool timed_out;
    Capture captures[STREAMS];
} Slot;

typedef struct {
    Arena *arena;
    Slot *slots;
    size_t slot_count;
    struct pollfd *polled;
    int signals;
    sigset_t usual_mask;
} Pool;

static double now_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

// A failure to start goes to the parent through `report`, which a successful exec closes.
static _Noreturn void become_child(const Pool *pool, const Process *process, int output, int errors, int report)
{
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    sigprocmask(SIG_SETMASK, &pool->usual_mask, NULL);
    int input = open(process->input ? process->input : "/dev/null", O_RDONLY | O_CLOEXEC);
    if (input >= 0 && dup2(input, STDIN_FILENO) >= 0 && dup2(output, STDOUT_FILENO) >= 0 &&
        dup2(errors, STDERR_FILENO) >= 0 && (!process->folder || chdir(process->folder) == 0)) {
        for (const char *const *entry = process->environment; entry && *entry; entry++)
            putenv((char *)*entry);
        if (process->function) {
            close(report);
            int status = process->function(process->context);
            _exit(fflush(NULL) == 0 ? status : EXIT_FAILURE);
        }
        execvp(process->argv[0], (char *const *)process->argv);
    }
    int failure = errno;
    _exit(write(report, &failure, sizeof failure) < 0 ? 126 : 127);
}

static void close_if_open(int *descriptor)
{
    if (*descriptor >= 0)
        close(*descriptor);
    *descriptor = -1;
}

static bool slot_start(Pool *pool, Slot *slot, Process *process)
{
    int pipes[STREAMS + 1][2] = {{-1, -1}, {-1, -1}, {-1, -1}}, failure = 0;
    for (size_t i = 0; i < COUNT(pipes) && !failure; i++)
        failure = pipe2(pipes[i], O_CLOEXEC) == 0 ? 0 : errno;
    // Text that is still buffered would be written a second time by a child that runs a function.
    (void)fflush(NULL);
    double started = now_seconds();
    pid_t pid = failure ? -1 : fork();
    if (pid == 0)
        become_child(pool, process, pipes[0][1], pipes[1][1], pipes[STREAMS][1]);
    if (pid < 0 && !failure)
        failure = errno;
    for (size_t i = 0; i < COUNT(pipes); i++)
        close_if_open(&pipes[i][1]);
    if (pid > 0 && read(pipes[STREAMS][0], &failure, sizeof failure) > 0)
        waitpid(pid, NULL, 0);
    close_if_open(&pipes[STREAMS][0]);
    process->output = process->errors = "";
    if (failure) {
        process->end = PROCESS_NOT_STARTED;
        process->status = failure;
        close_if_open(&pipes[0][0]);
        close_if_open(&pipes[1][0]);
        return false;
    }
    *slot = (Slot){.process = process, .pid = pid, .started = started};
    for (size_t i = 0; i < STREAMS; i++) {
        Capture *capture = &slot->captures[i];
        capture->descriptor = pipes[i][0];
        fcntl(capture->descriptor, F_SETFL, O_NONBLOCK);
        capture->store = open_memstream(&capture->data, &capture->stored_bytes);
        if (!capture->store)
            abort();
    }
    return true;
}

// True when more may be waiting.
static bool capture_read(Capture *capture)
{
    if (capture->descriptor < 0)
        return false;
    char buffer[READ_BYTES];
    ssize_t got = read(capture->descriptor, buffer, sizeof buffer);
    if (got == 0)
        close_if_open(&capture->descriptor);
    if (got <= 0)
        return false;
    capture->read_bytes += (size_t)got;
    return capture->read_bytes <= PROCESS_MAX_OUTPUT_BYTES && fwrite(buffer, 1, (size_t)got, capture->store) > 0;
}

static const char *capture_finish(Arena *arena, Capture *capture, size_t *size_bytes)
{
    while (capture_read(capture)) {
    }
    close_if_open(&capture->descriptor);
    if (fclose(capture->store) != 0)
        abort();
    *size_bytes = capture->stored_bytes;
    const char *text = arena_copy(arena, capture->data, capture->stored_bytes + 1);
    free(capture->data);
    return text;
}

// True when the process has ended and its results are filled in.
static bool slot_advance(Pool *pool, Slot *slot)
{
    Process *process = slot->process;
    for (size_t i = 0; i < STREAMS; i++)
        capture_read(&slot->captures[i]);
    process->seconds = now_seconds() - slot->started;
    // The child stays unreaped until its group is killed, so that the id cannot have passed to a stranger.
    siginfo_t ended = {0};
    if (waitid(P_PID, (id_t)slot->pid, &ended, WEXITED | WNOHANG | WNOWAIT) == 0 && !ended.si_pid) {
        if (process->limit_seconds > 0 && process->seconds > process->limit_seconds) {
            slot->timed_out = true;
            kill(-slot->pid, SIGKILL);
        } else if (process->on_tick) {
            process->on_tick(process->context, process->seconds);
        }
        return false;
    }
    kill(-slot->pid, SIGKILL);
    int status = 0;
    waitpid(slot->pid, &status, 0);
    ProcessEnd killed = slot->timed_out ? PROCESS_TIMED_OUT : PROCESS_SIGNALLED;
    process->end = WIFEXITED(status) ? PROCESS_EXITED : killed;
    process->status = WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status);
    process->output = capture_finish(pool->arena, &slot->captures[0], &process->output_bytes);
    process->errors = capture_finish(pool->arena, &slot->captures[1], &process->errors_bytes);
    slot->process = NULL;
    return true;
}

// Children have groups of their own, which the terminal's interrupt does not reach.
static void pool_pass_on_interrupt(const Pool *pool, int number)
{
    for (size_t i = 0; i < pool->slot_count; i++)
        if (pool->slots[i].process)
            kill(-pool->slots[i].pid, SIGKILL);
    sigprocmask(SIG_SETMASK, &pool->usual_mask, NULL);
    (void)raise(number);
}

static void pool_wait(const Pool *pool)
{
    nfds_t count = 0;
    pool->polled[count++] = (struct pollfd){.fd = pool->signals, .events = POLLIN};
    // Another thread may take SIGCHLD, so a child that has closed its output is watched closely.
    bool is_ending = false;
    for (size_t i = 0; i < pool->slot_count; i++) {
        const Slot *slot = &pool->slots[i];
        for (size_t k = 0; k < STREAMS && slot->process; k++)
            pool->polled[count++] = (struct pollfd){.fd = slot->captures[k].descriptor, .events = POLLIN};
        is_ending |= slot->process && slot->captures[0].descriptor < 0;
    }
    poll(pool->polled, count, is_ending ? SHORT_TICK_MILLISECONDS : TICK_MILLISECONDS);
    struct signalfd_siginfo received;
    while (pool->signals >= 0 && read(pool->signals, &received, sizeof received) > 0)
        if (received.ssi_signo != SIGCHLD)
            pool_pass_on_interrupt(pool, (int)received.ssi_signo);
}

static void pool_watch_signals(Pool *pool)
{
    static const int interrupts[] = {SIGINT, SIGTERM, SIGHUP};
    sigset_t watched;
    sigemptyset(&watched);
    sigaddset(&watched, SIGCHLD);
    // Were SIGCHLD ignored, as a parent may leave it, exit statuses would be lost.
    (void)signal(SIGCHLD, SIG_DFL);
    for (size_t i = 0; i < COUNT(interrupts); i++) {
        struct sigaction action;
        if (sigaction(interrupts[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&watched, interrupts[i]);
    }
    pool->signals = signalfd(-1, &watched, SFD_CLOEXEC | SFD_NONBLOCK);
    sigprocmask(SIG_BLOCK, pool->signals >= 0 ? &watched : NULL, &pool->usual_mask);
}

void processes_run(Arena *arena, Process *processes, size_t count, int jobs, ProcessDone *done, void *context)
{
    Pool pool = {.arena = arena, .slot_count = jobs < 1 ? 1 : (size_t)jobs};
    if (pool.slot_count > MAX_JOBS)
        pool.slot_count = MAX_JOBS;
    pool.slots = ARENA_ARRAY(arena, Slot, pool.slot_count);
    pool.polled = ARENA_ARRAY(arena, struct pollfd, STREAMS * pool.slot_count + 1);
    pool_watch_signals(&pool);
    for (size_t started = 0, ended = 0; ended < count;) {
        size_t ended_before = ended;
        for (size_t i = 0; i < pool.slot_count; i++) {
            Slot *slot = &pool.slots[i];
            Process *process = slot->process;
            bool over = false;
            if (process) {
                over = slot_advance(&pool, slot);
            } else if (started < count) {
                process = &processes[started++];
                over = !slot_start(&pool, slot, process);
            }
            ended += over;
            if (over && done)
                done(process, (size_t)(process - processes), context);
        }
        if (ended == ended_before)
            pool_wait(&pool);
    }
    close_if_open(&pool.signals);
    sigprocmask(SIG_SETMASK, &pool.usual_mask, NULL);
}

bool process_run(Arena *arena, Process *process)
{
    processes_run(arena, process, 1, 1, NULL, NULL);
    return process_succeeded(process);
}

bool process_succeeded(const Process *process)
{
    return process->end == PROCESS_EXITED && process->status == 0;
}

const char *process_describe_end(Arena *arena, const Process *process)
{
    switch (process->end) {
    case PROCESS_NOT_STARTED:
        return arena_format(arena, "could not be started: %s", strerror(process->status));
    case PROCESS_SIGNALLED:
        return arena_format(arena, "was ended by signal %d (%s)", process->status, strsignal(process->status));
    case PROCESS_TIMED_OUT:
        return arena_format(arena, "was stopped after %g s", process->limit_seconds);
    case PROCESS_EXITED:
        break;
    }
    return arena_format(arena, "exited with status %d", process->status);
}

int process_default_jobs(void)
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}
