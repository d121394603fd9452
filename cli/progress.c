#include "cli/progress.h"

#include "support/file.h"

#include <stdio.h>
#include <unistd.h>

enum { LOGGED_STEPS = 10 };

void progress_show(const char *stage, const char *file, size_t done, size_t total, bool logged)
{
    if (isatty(STDERR_FILENO)) {
        fputs("\r\033[K", stderr);
        if (done < total)
            fprintf(stderr, "[%zu/%zu] %s %.50s", done, total, stage, path_name(file));
    } else if (logged && done * LOGGED_STEPS / total != (done - 1) * LOGGED_STEPS / total) {
        fprintf(stderr, "[%zu/%zu] %s\n", done, total, stage);
    }
}
