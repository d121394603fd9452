// Builds the call graph of a program whose symbols are resolved.
#ifndef CUVET_ENGINE_GRAPH_H
#define CUVET_ENGINE_GRAPH_H

#include "engine/program/program.h"

void graph_build(Program *program);

#endif
