find_library(Z3_LIBRARY z3 REQUIRED)
cuvet_library(engine cuvet_support ${Z3_LIBRARY} m)
file(GLOB folder_sources CONFIGURE_DEPENDS */*.c)
target_sources(cuvet_engine PRIVATE ${folder_sources})
