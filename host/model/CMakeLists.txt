pkg_check_modules(CMINPACK REQUIRED IMPORTED_TARGET GLOBAL cminpack)
file(GLOB sources CONFIGURE_DEPENDS *.c)
target_sources(irb_files PRIVATE ${sources})
target_link_libraries(irb_files PUBLIC PkgConfig::CMINPACK)
