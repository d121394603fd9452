find_library(CMOCKA_LIBRARY cmocka REQUIRED)
# The system's interpreter comes before PATH's, since it is the one that sees the distribution's jsonschema.
find_program(CUVET_PYTHON python3 HINTS /usr/bin REQUIRED)

# cuvet_unit_test(NAME LIBRARY...): the cmocka program tests/unit/NAME.c. It runs in the project's root.
function(cuvet_unit_test name)
    add_executable(test_${name} unit/${name}.c)
    target_link_libraries(test_${name} PRIVATE ${ARGN} ${CMOCKA_LIBRARY})
    set_target_properties(test_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    add_test(NAME unit.${name} COMMAND test_${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    set_tests_properties(unit.${name} PROPERTIES LABELS unit TIMEOUT 300)
endfunction()

# cuvet_system_test(NAME): the unittest module tests/system/test_NAME.py. These need the plugin.
function(cuvet_system_test name)
    if(NOT CUVET_PLUGIN)
        return()
    endif()
    add_test(NAME system.${name} COMMAND ${CUVET_PYTHON} -B -m unittest -v test_${name}
             WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/system)
    set_tests_properties(system.${name} PROPERTIES LABELS system TIMEOUT 900
                         ENVIRONMENT CUVET_BUILD=${PROJECT_BINARY_DIR}
                         SKIP_REGULAR_EXPRESSION "Ran 0 tests in [0-9.]+s\n\nOK \\(skipped")
endfunction()

add_subdirectory(fuzz)

cuvet_unit_test(flags cuvet_cli)
cuvet_unit_test(ir_link cuvet_ir)
cuvet_unit_test(ir_text cuvet_ir)
cuvet_unit_test(judge cuvet_engine)
cuvet_unit_test(programs cuvet_cli)
cuvet_unit_test(review cuvet_report)
cuvet_unit_test(sarif cuvet_report)
cuvet_unit_test(support cuvet_support)
cuvet_unit_test(terms cuvet_engine)
cuvet_unit_test(verify cuvet_verify)

file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/system system/test_*.py)
list(TRANSFORM modules REPLACE "test_(.*)\\.py" "\\1")
foreach(name IN LISTS modules)
    cuvet_system_test(${name})
endforeach()
