// Looks for a model by trial and repair, which spares Z3 most of the questions whose answer is yes.
#ifndef CUVET_ENGINE_GUESS_H
#define CUVET_ENGINE_GUESS_H

#include "engine/term/walk.h"

// Appends a value for each symbol. False proves nothing.
bool guess_model(Terms *terms, Term *condition, Bindings *model);

#endif
