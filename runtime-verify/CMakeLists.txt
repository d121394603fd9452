find_library(EXPAT_LIBRARY expat REQUIRED)
cuvet_library(verify cuvet_report ${EXPAT_LIBRARY})

# The harness builds kernels/ with the runner's own nvcc, and finds it from the program's place.
file(GLOB kernels CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/*)
list(APPEND kernels ${CMAKE_CURRENT_SOURCE_DIR}/drive_extension.py)
foreach(path IN LISTS kernels)
    cmake_path(GET path FILENAME name)
    configure_file(${path} ${PROJECT_BINARY_DIR}/share/cuvet/kernels/${name} COPYONLY)
endforeach()
install(FILES ${kernels} DESTINATION share/cuvet/kernels)
