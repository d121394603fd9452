cuvet_library(support cuvet_ir)
