find_package(MPI QUIET COMPONENTS C)
if(NOT MPI_C_FOUND)
    return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(irisbatch-mpi ${sources})
target_link_libraries(irisbatch-mpi PRIVATE irb_commands MPI::MPI_C)
install(TARGETS irisbatch-mpi COMPONENT mpi)
