file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(irisbatch-bench ${sources})
target_link_libraries(irisbatch-bench PRIVATE irb_engine)
install(TARGETS irisbatch-bench)

if(IRB_OPENCL)
    file(GLOB sources CONFIGURE_DEPENDS opencl/*.c)
    target_sources(irisbatch-bench PRIVATE ${sources})
    target_compile_definitions(irisbatch-bench PRIVATE IRB_HAS_OPENCL)
    target_link_libraries(irisbatch-bench PRIVATE ${CMAKE_DL_LIBS})
    target_link_options(irisbatch-bench PRIVATE LINKER:--wrap=irb_backend_of) # see opencl/instant.c
endif()
