cuvet_library(ir)
