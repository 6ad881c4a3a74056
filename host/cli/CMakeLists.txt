file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(irisbatch ${sources})
target_link_libraries(irisbatch PRIVATE irb_files)
install(TARGETS irisbatch)
