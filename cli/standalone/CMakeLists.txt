add_executable(cuvet-verify main.c ../command.c ../verify_options.c)
find_library(JANSSON_ARCHIVE libjansson.a)
find_library(EXPAT_ARCHIVE libexpat.a)
cmake_path(GET JANSSON_ARCHIVE PARENT_PATH archive_folder)
cmake_path(GET JANSSON_LIBRARY PARENT_PATH library_folder)

# A bundle carries this program to runners that have none of its libraries. $<TARGET_FILE> leaves out the shared ones
# that the targets would bring along.
set(own $<TARGET_FILE:cuvet_verify> $<TARGET_FILE:cuvet_report> $<TARGET_FILE:cuvet_support> $<TARGET_FILE:cuvet_ir>)
add_dependencies(cuvet-verify cuvet_verify)
if(CUVET_SANITIZE OR CUVET_FUZZ)
    target_link_libraries(cuvet-verify PRIVATE cuvet_verify)
elseif(archive_folder STREQUAL library_folder AND EXPAT_ARCHIVE)
    target_link_libraries(cuvet-verify PRIVATE -static ${own} ${JANSSON_ARCHIVE} ${EXPAT_ARCHIVE})
else()
    # conda has no archives, so the shared libraries join the harness's files, which a bundle copies.
    target_link_libraries(cuvet-verify PRIVATE ${own} ${JANSSON_LIBRARY} ${EXPAT_LIBRARY})
    set_target_properties(cuvet-verify PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH_USE_LINK_PATH OFF
                          INSTALL_RPATH "$ORIGIN/../share/cuvet/kernels")
    foreach(library ${JANSSON_LIBRARY}.4 ${EXPAT_LIBRARY}.1)
        cmake_path(GET library FILENAME name)
        configure_file(${library} ${PROJECT_BINARY_DIR}/share/cuvet/kernels/${name} COPYONLY)
        install(FILES ${PROJECT_BINARY_DIR}/share/cuvet/kernels/${name} DESTINATION share/cuvet/kernels)
    endforeach()
endif()
install(TARGETS cuvet-verify RUNTIME DESTINATION bin)
