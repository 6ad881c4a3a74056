file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(irisbatch-bench ${sources})
target_link_libraries(irisbatch-bench PRIVATE irb_engine)
install(TARGETS irisbatch-bench)
