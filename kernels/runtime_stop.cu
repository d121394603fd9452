// Ends a program when the harness makes the file that CUVET_STOP_FILE names. Compute Sanitizer writes its records only
// once the program has ended, so a kill of both would lose them.
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

enum { POLL_MICROSECONDS = 50000 };

static void *await_file(void *path)
{
    while (access((const char *)path, F_OK) != 0)
        usleep(POLL_MICROSECONDS);
    _exit(EXIT_FAILURE);
}

__attribute__((constructor)) static void watch_for_stop()
{
    pthread_t watcher;
    if (char *path = getenv("CUVET_STOP_FILE"))
        pthread_create(&watcher, nullptr, await_file, path);
}
