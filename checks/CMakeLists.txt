cuvet_library(checks cuvet_engine cuvet_report)
file(GLOB folder_sources CONFIGURE_DEPENDS runner/*.c fixes/*.c)
target_sources(cuvet_checks PRIVATE ${folder_sources})
