find_package(Threads REQUIRED)
cuvet_library(cli cuvet_checks cuvet_report cuvet_verify Threads::Threads)
file(GLOB folder_sources CONFIGURE_DEPENDS build/*.c commands/*.c)
target_sources(cuvet_cli PRIVATE ${folder_sources})

add_executable(cuvet main.c)
add_executable(cuvet::cuvet ALIAS cuvet)
target_link_libraries(cuvet PRIVATE cuvet_cli)
install(TARGETS cuvet RUNTIME DESTINATION bin)
