file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
target_sources(irb_files PRIVATE ${sources})

pkg_check_modules(IO_LIBRARIES REQUIRED IMPORTED_TARGET GLOBAL libzip libjpeg libtiff-4 stb zlib)
find_library(CSV_LIBRARY csv REQUIRED)
target_link_libraries(irb_files PUBLIC PkgConfig::IO_LIBRARIES ${CSV_LIBRARY})

# matio and HDF5 are loaded when a .mat file is met: with curl, they would add 10 ms to every start.
function(load_on_demand prefix)
    pkg_search_module(${prefix} REQUIRED ${ARGN})
    list(GET ${prefix}_LINK_LIBRARIES 0 link)
    file(REAL_PATH "${link}" library)
    string(REGEX MATCH "lib[^/]+\\.so\\.[0-9]+" soname "${library}")
    target_compile_definitions(irb_files PRIVATE IRB_${prefix}_SONAME="${soname}")
    target_include_directories(irb_files SYSTEM PRIVATE ${${prefix}_INCLUDE_DIRS})
endfunction()
load_on_demand(MATIO matio)
load_on_demand(HDF5 hdf5-serial hdf5)
target_link_libraries(irb_files PUBLIC ${CMAKE_DL_LIBS})
