#include "engine/trace/placement.h"

#include "engine/trace/tensor.h"

const char placement_lost[] = "arithmetic on an address";

int64_t placement_alignment(const Object *object)
{
    if (object->is_dynamic_shared)
        return PLACEMENT_WIDEST_ACCESS;
    if (object->alignment_bytes)
        return (int64_t)wide_min(object->alignment_bytes, PLACEMENT_PERIOD);
    if (object->is_variable || object->space == SPACE_UNKNOWN || object->space == SPACE_LOCAL ||
        (object->tensor && object->tensor->is_free))
        return 1;
    return object->space == SPACE_HOST || object->space == SPACE_HEAP ? PLACEMENT_WIDEST_ACCESS : PLACEMENT_PERIOD;
}

// ptxas puts the most aligned variables first, and among equally aligned ones the smallest.
int64_t placement_in_shared(const Launch *launch, const Object *variable, int64_t period)
{
    Wide start = 0;
    for (size_t i = 0; i < launch->shared.count; i++) {
        const Object *other = launch->shared.items[i];
        if (!other->size || !variable->size || !other->alignment_bytes)
            return -1;
        const Wide bytes = other->size->constant, own_bytes = variable->size->constant;
        const bool is_peer = other->alignment_bytes == variable->alignment_bytes;
        if (other != variable && is_peer && bytes == own_bytes && bytes % period)
            return -1;
        if (other->alignment_bytes > variable->alignment_bytes || (is_peer && bytes < own_bytes))
            start += (bytes + other->alignment_bytes - 1) / other->alignment_bytes * other->alignment_bytes;
    }
    return (int64_t)(start % period);
}
