// Why an operation failed, in words for the user.
#ifndef CUVET_IR_ERROR_H
#define CUVET_IR_ERROR_H

#include <stdbool.h>

typedef struct {
    char message[1024];
} Error;

// Returns false, so that a failing function can `return error_set(...)`.
bool error_set(Error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));

#endif
