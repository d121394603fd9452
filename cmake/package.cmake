# What `cmake --install` and CPack add to the programs: the CMake package, the manual and the Debian metadata. Folder
# names are fixed, because the command finds the plugin and the prelude from its own place.
include(CMakePackageConfigHelpers)
write_basic_package_version_file(cuvetConfigVersion.cmake COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)
install(FILES cmake/cuvetConfig.cmake cmake/cuvetCheck.cmake ${PROJECT_BINARY_DIR}/cuvetConfigVersion.cmake
        DESTINATION lib/cmake/cuvet)
install(FILES LICENSE README.md DESTINATION share/doc/cuvet OPTIONAL)
install(DIRECTORY docs DESTINATION share/doc/cuvet)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The cuvet project")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "clang-22, libc6, libstdc++6, libz3-4, libjansson4, libxxhash0, libexpat1")
include(CPack)
