file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
target_sources(irb_files PRIVATE ${sources})
add_subdirectory(../train ${CMAKE_CURRENT_BINARY_DIR}/train)
