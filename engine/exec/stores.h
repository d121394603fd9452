// What a launch leaves in memory, from what its one symbolic thread has stored. `events` are the thread's.
#ifndef CUVET_ENGINE_EXEC_STORES_H
#define CUVET_ENGINE_EXEC_STORES_H

#include "engine/exec/machine.h"

typedef struct {
    const Launch *launch;
    Event *events;
    size_t count;
} ThreadEvents;

// Whether no thread writes a byte of the object that another one reads.
bool stores_spare_other_readers(Machine *machine, ThreadEvents thread, const Object *object);
// In the host's state from before the launch: gives the atomic additions to known counters their Cursor.
void stores_find_cursors(Machine *machine, ThreadEvents thread);
// For an object whose written bytes have just been forgotten: says what the integers among them are.
void stores_summarise(Machine *machine, ThreadEvents thread, Object *object, Interval bytes);

#endif
