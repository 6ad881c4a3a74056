file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
target_sources(irb_files PRIVATE ${sources})

pkg_check_modules(IO_LIBRARIES REQUIRED IMPORTED_TARGET GLOBAL libzip libtiff-4 stb zlib)
find_library(CSV_LIBRARY csv REQUIRED)
target_link_libraries(irb_files PUBLIC PkgConfig::IO_LIBRARIES ${CSV_LIBRARY})
