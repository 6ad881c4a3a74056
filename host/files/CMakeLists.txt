file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/hdf5/reader/[^/]*$")
target_sources(irb_files PRIVATE ${sources})

pkg_check_modules(IO_LIBRARIES REQUIRED IMPORTED_TARGET GLOBAL libzip libjpeg stb)
pkg_check_modules(TIFF REQUIRED IMPORTED_TARGET GLOBAL libtiff-4)
pkg_check_modules(ZLIB REQUIRED IMPORTED_TARGET GLOBAL zlib)
find_library(CSV_LIBRARY csv REQUIRED)
target_link_libraries(irb_files PUBLIC PkgConfig::IO_LIBRARIES PkgConfig::TIFF PkgConfig::ZLIB
                      ${CSV_LIBRARY} ${CMAKE_DL_LIBS})

# matio is loaded when a .mat file is met: through HDF5 and curl it would add 10 ms to every start.
# Outside the system's folders, as in a conda prefix, it is loaded by its full path.
pkg_check_modules(MATIO REQUIRED matio)
list(GET MATIO_LINK_LIBRARIES 0 link)
file(REAL_PATH "${link}" matio)
string(REGEX REPLACE "(\\.so\\.[0-9]+)[.0-9]*$" "\\1" matio "${matio}")
cmake_path(GET matio PARENT_PATH folder)
if(folder IN_LIST CMAKE_C_IMPLICIT_LINK_DIRECTORIES AND folder MATCHES "^(/usr)?/lib")
    cmake_path(GET matio FILENAME matio)
endif()
target_compile_definitions(irb_files PRIVATE IRB_MATIO_SONAME="${matio}")
target_include_directories(irb_files SYSTEM PRIVATE ${MATIO_INCLUDE_DIRS})

# Only this program links HDF5; hdf5/process.h says why.
pkg_search_module(HDF5 REQUIRED IMPORTED_TARGET GLOBAL hdf5 hdf5-serial)
file(GLOB sources CONFIGURE_DEPENDS hdf5/reader/*.c)
add_executable(irisbatch-hdf5 ${sources})
target_link_libraries(irisbatch-hdf5 PRIVATE PkgConfig::HDF5 PkgConfig::GLIB PkgConfig::ZLIB
                      irb_engine)
add_dependencies(irb_files irisbatch-hdf5)
install(TARGETS irisbatch-hdf5)

set(programs bin) # in a wheel
if(NOT SKBUILD)
    cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_BINDIR BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR}
               OUTPUT_VARIABLE programs)
endif()
set_source_files_properties(hdf5/process.c TARGET_DIRECTORY irb_files
                            PROPERTIES COMPILE_DEFINITIONS IRB_PROGRAMS_FROM_LIBRARY="${programs}")
