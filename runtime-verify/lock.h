// Locks between the harness's processes. One that is not released ends with its process.
#ifndef CUVET_RUNTIME_VERIFY_LOCK_H
#define CUVET_RUNTIME_VERIFY_LOCK_H

#include <stdbool.h>

// Makes the file if need be. Gives -1 when that fails, or when another has the lock and this does not wait.
int lock_take(const char *path, bool waits);
// Does nothing for -1.
void lock_release(int lock);

#endif
