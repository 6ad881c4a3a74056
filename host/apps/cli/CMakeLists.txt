# All but main() is shared with irisbatch-mpi.
file(GLOB sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/main\\.c$")
add_library(irb_commands OBJECT ${sources})
target_link_libraries(irb_commands PUBLIC irb_files)

add_executable(irisbatch main.c)
target_link_libraries(irisbatch PRIVATE irb_commands)
install(TARGETS irisbatch)
