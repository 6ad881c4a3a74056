file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
target_sources(irb_files PRIVATE ${sources})

pkg_check_modules(IO_LIBRARIES REQUIRED IMPORTED_TARGET GLOBAL libzip libtiff-4 stb zlib)
find_library(CSV_LIBRARY csv REQUIRED)
target_link_libraries(irb_files PUBLIC PkgConfig::IO_LIBRARIES ${CSV_LIBRARY})

# matio is loaded when a .mat file is met: with HDF5 and curl, it would add 10 ms to every start.
pkg_check_modules(MATIO REQUIRED matio)
file(REAL_PATH "${pkgcfg_lib_MATIO_matio}" matio_file)
string(REGEX MATCH "libmatio\\.so\\.[0-9]+" matio_soname "${matio_file}")
target_compile_definitions(irb_files PRIVATE IRB_MATIO_SONAME="${matio_soname}")
target_include_directories(irb_files SYSTEM PRIVATE ${MATIO_INCLUDE_DIRS})
target_link_libraries(irb_files PUBLIC ${CMAKE_DL_LIBS})
