find_library(XXHASH_LIBRARY xxhash REQUIRED)
cuvet_library(support cuvet_ir ${XXHASH_LIBRARY})
