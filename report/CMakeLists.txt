find_library(JANSSON_LIBRARY jansson REQUIRED)
find_library(XXHASH_LIBRARY xxhash REQUIRED)
cuvet_library(report cuvet_support ${JANSSON_LIBRARY} ${XXHASH_LIBRARY})

file(GLOB page_files CONFIGURE_DEPENDS page/*)
set_source_files_properties(html.c PROPERTIES OBJECT_DEPENDS "${page_files}")
