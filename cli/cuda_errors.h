// The errors that CUDA and its libraries report, and the rules that find their causes.
#ifndef CUVET_CLI_CUDA_ERRORS_H
#define CUVET_CLI_CUDA_ERRORS_H

typedef struct {
    int code;
    const char *name, *text;
    const char *other_name; // the driver's; NULL for a library's error
    const char *rules[10];  // likeliest first, and ended by NULL
    const char *remark;     // may be NULL
} CudaError;

// By its number, by a message that holds its name or text, or by a telling part of its text. NULL when there is none.
const CudaError *cuda_error_find(const char *words);

#endif
