include_guard(GLOBAL)
cmake_policy(VERSION 3.20...3.25)

# cuvet_check(TARGET [WARN_ONLY] [EXCLUDE_FROM_ALL] [BASELINE FILE] [OPTIONS OPTION...])
#
# Adds the target TARGET_cuvet, which analyses TARGET together with the project's libraries that it links, and writes
# TARGET.sarif in the current build folder. Findings fail the build unless WARN_ONLY is given.
function(cuvet_check target)
    cmake_parse_arguments(PARSE_ARGV 1 arg "WARN_ONLY;EXCLUDE_FROM_ALL" "BASELINE" "OPTIONS")
    if(arg_UNPARSED_ARGUMENTS OR arg_KEYWORDS_MISSING_VALUES)
        message(FATAL_ERROR "cuvet_check: cannot use '${arg_UNPARSED_ARGUMENTS}${arg_KEYWORDS_MISSING_VALUES}'; write "
                            "cuvet_check(TARGET [WARN_ONLY] [EXCLUDE_FROM_ALL] [BASELINE FILE] [OPTIONS OPTION...])")
    elseif(NOT TARGET ${target})
        message(FATAL_ERROR "cuvet_check: '${target}' is not a target")
    elseif(NOT CMAKE_GENERATOR MATCHES "Ninja|Makefiles")
        message(FATAL_ERROR "cuvet_check: needs a Ninja or Makefile generator, which write compile_commands.json")
    endif()

    set(options --sarif "${CMAKE_CURRENT_BINARY_DIR}/${target}.sarif")
    if(arg_WARN_ONLY)
        list(APPEND options --exit-zero)
    endif()
    if(arg_BASELINE)
        cmake_path(ABSOLUTE_PATH arg_BASELINE)
        list(APPEND options --baseline "${arg_BASELINE}")
    endif()
    if(NOT arg_EXCLUDE_FROM_ALL)
        set(all ALL)
    else()
        set(all "")
    endif()

    add_custom_target(${target}_cuvet ${all}
        COMMAND cuvet::cuvet check -p "${CMAKE_BINARY_DIR}" "$<TARGET_PROPERTY:${target}_cuvet,CUVET_TARGET_OPTIONS>"
                ${options} ${arg_OPTIONS}
        WORKING_DIRECTORY "${CMAKE_SOURCE_DIR}"
        COMMENT "Checking ${target} with cuvet"
        COMMAND_EXPAND_LISTS VERBATIM)
    # Building the target first brings its generated headers into being.
    add_dependencies(${target}_cuvet ${target} cuvet::cuvet cuvet::plugin)
    # Libraries may still be linked to the target after this call.
    cmake_language(EVAL CODE
                   "cmake_language(DEFER DIRECTORY [[${CMAKE_SOURCE_DIR}]] CALL _cuvet_select_targets [[${target}]])")
endfunction()

function(_cuvet_select_targets checked)
    set(waiting ${checked})
    set(seen "")
    set(options "")
    while(NOT "${waiting}" STREQUAL "")
        list(POP_FRONT waiting name)
        if(NOT TARGET ${name} OR name IN_LIST seen)
            continue()
        endif()
        list(APPEND seen ${name})
        get_target_property(aliased ${name} ALIASED_TARGET)
        get_target_property(imported ${name} IMPORTED)
        get_target_property(type ${name} TYPE)
        if(aliased)
            list(APPEND waiting ${aliased})
            continue()
        elseif(imported)
            continue()
        elseif(NOT type STREQUAL "INTERFACE_LIBRARY")
            set_target_properties(${name} PROPERTIES EXPORT_COMPILE_COMMANDS ON)
            list(APPEND options --target=${name})
        endif()
        # A name may be wrapped in a generator expression, such as $<LINK_ONLY:name> or $<TARGET_OBJECTS:name>.
        get_property(linked TARGET ${name} PROPERTY LINK_LIBRARIES)
        get_property(passed_on TARGET ${name} PROPERTY INTERFACE_LINK_LIBRARIES)
        get_property(sources TARGET ${name} PROPERTY SOURCES)
        list(FILTER sources INCLUDE REGEX "TARGET_OBJECTS:")
        string(REGEX MATCHALL "[A-Za-z0-9_.+-]+(::[A-Za-z0-9_.+-]+)*" names "${linked};${passed_on};${sources}")
        list(APPEND waiting ${names})
    endwhile()
    set_target_properties(${checked}_cuvet PROPERTIES CUVET_TARGET_OPTIONS "${options}")
endfunction()
