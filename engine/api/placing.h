#ifndef CUVET_ENGINE_API_PLACING_H
#define CUVET_ENGINE_API_PLACING_H

#include "engine/api/api.h"

// Applies the attributes of the cudaLaunchConfig_t at `config` to the next launch.
void placing_read_attributes(Machine *machine, Value config);

#endif
