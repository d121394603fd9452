# Only headers are needed: the compiler that loads the plugin provides Clang's and LLVM's symbols.
find_path(CUVET_CLANG_INCLUDE clang/Frontend/FrontendPluginRegistry.h HINTS /usr/lib/llvm-22/include REQUIRED
          DOC "Clang 22's headers (libclang-22-dev and llvm-22-dev)")

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(cuvet_plugin MODULE ${sources})
set_target_properties(cuvet_plugin PROPERTIES OUTPUT_NAME cuvet CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
target_include_directories(cuvet_plugin SYSTEM PRIVATE ${CUVET_CLANG_INCLUDE})
# Lowering is a small part of a run, and -O1 halves the time that Clang's headers take to compile.
# GCC sees a null pointer in their lazy pointers where there is none.
target_compile_options(cuvet_plugin PRIVATE -fno-exceptions -O1 -Wno-nonnull)
target_compile_definitions(cuvet_plugin PRIVATE NDEBUG)
# The models are part of the plugin, so that it needs no other file.
file(GLOB models CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/models/*.h)
list(PREPEND models ${PROJECT_SOURCE_DIR}/models/intrinsics.h ${PROJECT_SOURCE_DIR}/models/tensors.h
     ${PROJECT_SOURCE_DIR}/models/sweeps.h ${PROJECT_SOURCE_DIR}/models/work.h)
list(REMOVE_DUPLICATES models)
list(TRANSFORM models REPLACE "(.+)" [[.incbin \\"\1\\"\\n.byte 0\\n]] OUTPUT_VARIABLE directives)
list(JOIN directives "" directives)
file(CONFIGURE OUTPUT model_files.h CONTENT "#define CUVET_MODEL_FILES \"@directives@\"\n" @ONLY)
set_source_files_properties(lower/model_texts.cpp PROPERTIES OBJECT_DEPENDS "${models}"
                            INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})
option(CUVET_DEBUG_MODELS "Print why a model does not compile" OFF)
if(CUVET_DEBUG_MODELS)
    set_source_files_properties(lower/models.cpp PROPERTIES COMPILE_DEFINITIONS CUVET_DEBUG_MODELS)
endif()
target_precompile_headers(cuvet_plugin PRIVATE clang.h)
target_link_libraries(cuvet_plugin PRIVATE cuvet_checks cuvet_report)
add_library(cuvet::plugin ALIAS cuvet_plugin)
install(TARGETS cuvet_plugin LIBRARY DESTINATION lib)

# The command finds the prelude beside the plugin, in a build folder as in an installed tree.
file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/prelude/*.h)
foreach(header ${headers})
    configure_file(${PROJECT_SOURCE_DIR}/${header} ${PROJECT_BINARY_DIR}/share/cuvet/${header} COPYONLY)
endforeach()
install(DIRECTORY ${PROJECT_SOURCE_DIR}/prelude DESTINATION share/cuvet)

# Users' builds find cuvet.h in include/. The command has a copy, so that it adds no folder with other headers in it.
configure_file(${PROJECT_SOURCE_DIR}/include/cuvet.h ${PROJECT_BINARY_DIR}/share/cuvet/include/cuvet.h COPYONLY)
install(FILES ${PROJECT_SOURCE_DIR}/include/cuvet.h DESTINATION include)
install(FILES ${PROJECT_SOURCE_DIR}/include/cuvet.h DESTINATION share/cuvet/include)
