// A finding in a PyTorch extension, observed through a Python script that builds the extension and calls it.
#ifndef CUVET_RUNTIME_VERIFY_EXTENSION_H
#define CUVET_RUNTIME_VERIFY_EXTENSION_H

#include "runtime-verify/subject.h"

bool finding_is_in_extension(const Finding *finding);
// Puts the script into `sources`, beside the file of the function that it calls, and makes it the subject's
// reproducer. All files lie under `root`. Gives NULL, or why there can be none.
const char *extension_make_reproducer(Sources *sources, const char *root, Subject *subject);

#endif
