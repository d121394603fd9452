find_library(JANSSON_LIBRARY jansson REQUIRED)
cuvet_library(report cuvet_support ${JANSSON_LIBRARY})

file(GLOB page_files CONFIGURE_DEPENDS page/*)
set_source_files_properties(html.c PROPERTIES OBJECT_DEPENDS "${page_files}")
