find_package(Threads REQUIRED)
cuvet_library(cli cuvet_checks cuvet_report cuvet_verify Threads::Threads)
file(GLOB folder_sources CONFIGURE_DEPENDS build/*.c commands/*.c lsp/*.c)
target_sources(cuvet_cli PRIVATE ${folder_sources})
find_program(CUVET_CLANG NAMES clang++-22 clang++ HINTS /usr/lib/llvm-22/bin NAMES_PER_DIR
             DOC "The Clang 22 that the plugin is built for")
set_source_files_properties(build/toolchain.c PROPERTIES COMPILE_DEFINITIONS CUVET_BUILT_FOR_CLANG="${CUVET_CLANG}")

add_executable(cuvet main.c)
add_executable(cuvet::cuvet ALIAS cuvet)
target_link_libraries(cuvet PRIVATE cuvet_cli)
install(TARGETS cuvet RUNTIME DESTINATION bin)
