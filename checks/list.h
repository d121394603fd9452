// Every rule. A root cause comes before the rules that its consequences would set off.
#ifndef CUVET_CHECKS_LIST_H
#define CUVET_CHECKS_LIST_H

#define CHECKS(X)           \
    X(sizeof_misuse)        \
    X(uninit_index)         \
    X(null_pointer)         \
    X(api_argument)         \
    X(memory_space)         \
    X(use_after_free)       \
    X(wrong_device)         \
    X(tensor_layout)        \
    X(index_overflow)       \
    X(shared_block_index)   \
    X(shared_bounds)        \
    X(global_bounds)        \
    X(local_bounds)         \
    X(copy_bounds)          \
    X(misaligned_access)    \
    X(launch_config)        \
    X(dynamic_shared_limit) \
    X(local_memory_limit)   \
    X(device_heap_limit)    \
    X(device_heap_leak)     \
    X(barrier_divergence)   \
    X(warp_mask)            \
    X(shared_race)          \
    X(shared_uninit)        \
    X(global_race)          \
    X(stream_race)          \
    X(global_uninit)        \
    X(unchecked_launch)

#endif
