find_library(JANSSON_LIBRARY jansson REQUIRED)
find_library(XXHASH_LIBRARY xxhash REQUIRED)
cuvet_library(report cuvet_support ${JANSSON_LIBRARY} ${XXHASH_LIBRARY})
