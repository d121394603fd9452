add_executable(cuvet-verify main.c ../command.c ../verify_options.c)
if(CUVET_SANITIZE OR CUVET_FUZZ)
    target_link_libraries(cuvet-verify PRIVATE cuvet_verify)
else()
    # A bundle carries this program to runners that have none of its libraries. $<TARGET_FILE> leaves out the shared
    # ones that the targets would bring along.
    target_link_libraries(cuvet-verify PRIVATE -static $<TARGET_FILE:cuvet_verify> $<TARGET_FILE:cuvet_report>
                          $<TARGET_FILE:cuvet_support> $<TARGET_FILE:cuvet_ir> jansson expat)
    add_dependencies(cuvet-verify cuvet_verify)
endif()
install(TARGETS cuvet-verify RUNTIME DESTINATION bin)
