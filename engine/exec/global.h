// Variables with static storage, made when they are first used.
#ifndef CUVET_ENGINE_GLOBAL_H
#define CUVET_ENGINE_GLOBAL_H

#include "engine/exec/machine.h"

// Whether its initialiser must run in its turn before main, since it concerns more than the variable.
bool variable_starts_eagerly(Program *program, const Variable *variable);
// The first call runs the variable's initialiser, unless that has had its turn.
Object *object_of_variable(Machine *machine, Variable *variable);
// The variable as the running side sees it.
Object *object_of_global(Machine *machine, const IrNode *global);

#endif
