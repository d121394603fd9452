cuvet_library(checks cuvet_engine cuvet_report)
file(GLOB runner_sources CONFIGURE_DEPENDS runner/*.c)
target_sources(cuvet_checks PRIVATE ${runner_sources})
