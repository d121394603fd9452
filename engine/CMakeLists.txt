find_library(Z3_LIBRARY z3 REQUIRED)
cuvet_library(engine cuvet_ir ${Z3_LIBRARY} m)
