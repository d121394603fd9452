find_library(JANSSON_LIBRARY jansson REQUIRED)
cuvet_library(report cuvet_support ${JANSSON_LIBRARY})
