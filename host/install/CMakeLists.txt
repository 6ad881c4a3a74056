# What `cmake --install` and CPack add to the programs.
include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/irisbatch)
set_target_properties(irb_shared PROPERTIES EXPORT_NAME irisbatch)
install(TARGETS irb_shared EXPORT irisbatch INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/ TYPE INCLUDE)
install(EXPORT irisbatch NAMESPACE irisbatch:: FILE irisbatchConfig.cmake
        DESTINATION ${package_folder})
# A project that asks for an older version is compiled afresh, so only the soname need differ.
write_basic_package_version_file(irisbatchConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/irisbatchConfigVersion.cmake
        DESTINATION ${package_folder})

# Relative to the file itself, because the prefix may be chosen as late as `cmake --install`.
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_INCLUDEDIR BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR}
           OUTPUT_VARIABLE headers_from_library)
configure_file(irisbatch.pc.in irisbatch.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/irisbatch.pc
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

install(FILES completion.sh RENAME irisbatch
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE RENAME copyright TYPE DOC)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs/ TYPE DOC)
if(NOT CMAKE_CROSSCOMPILING)
    add_custom_command(OUTPUT irisbatch.1.gz DEPENDS irisbatch manual.sh VERBATIM
        COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/manual.sh $<TARGET_FILE:irisbatch> irisbatch.1.gz)
    add_custom_target(irb_manual ALL DEPENDS irisbatch.1.gz)
    install(FILES ${CMAKE_CURRENT_BINARY_DIR}/irisbatch.1.gz
            DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endif()

# irisbatch-mpi is a package of its own, so that the main one does not bring in Open MPI.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The irisbatch project" CACHE STRING "The .deb's maintainer")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_MAIN_PACKAGE_NAME irisbatch)
set(CPACK_DEBIAN_MAIN_DESCRIPTION "The command, and the C library with its headers.")
set(CPACK_DEBIAN_MAIN_PACKAGE_SUGGESTS opencl-icd)
set(CPACK_DEBIAN_MPI_DESCRIPTION "irisbatch-mpi, which shares a run among the ranks of an MPI job.")
set(CPACK_DEBIAN_MPI_PACKAGE_DEPENDS "irisbatch (= ${PROJECT_VERSION}), openmpi-bin")
# matio is loaded on demand, where dpkg-shlibdeps does not see it.
get_target_property(definitions irb_files COMPILE_DEFINITIONS)
string(REGEX MATCH "libmatio\\.so\\.([0-9]+)" soname "${definitions}")
set(CPACK_DEBIAN_MAIN_PACKAGE_DEPENDS libmatio${CMAKE_MATCH_1})
include(CPack)
