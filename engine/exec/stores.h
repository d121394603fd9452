// What a launch leaves in memory, from what its one symbolic thread has stored. `events` are the thread's.
#ifndef CUVET_ENGINE_EXEC_STORES_H
#define CUVET_ENGINE_EXEC_STORES_H

#include "engine/exec/machine.h"

typedef struct {
    const Launch *launch;
    Event *events;
    size_t count;
} ThreadEvents;

enum { STORES_MOST = 8 };

typedef struct {
    const Event *items[STORES_MOST];
    size_t count;
} Stores;

// False when some write to the object has no event, or there are too many.
bool stores_find(const Machine *machine, ThreadEvents thread, const Object *object, Stores *stores);
Interval stores_bytes_of(Terms *terms, const Event *access);
// Whether no thread writes a byte of the object that another one reads.
bool stores_spare_other_readers(Machine *machine, ThreadEvents thread, const Object *object);
// For an object whose written bytes have just been forgotten, and that held `old`: says what the integers among them
// are.
void stores_summarise(Machine *machine, ThreadEvents thread, Object *object, Interval bytes, Content *old);

#endif
