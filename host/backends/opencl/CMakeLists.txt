if(NOT IRB_OPENCL)
    return()
endif()

find_package(OpenCL REQUIRED)
find_path(RANDOM123_INCLUDE_DIR Random123/philox.h REQUIRED)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
target_sources(irb_engine PRIVATE ${sources})
target_link_libraries(irb_engine PUBLIC OpenCL::OpenCL)
target_compile_definitions(irb_engine PRIVATE IRB_HAS_OPENCL)

# Each kernels/NAME.cl becomes `const char irb_NAME_cl[]`, with all that it includes. The same text
# is left in kernels/ of the build folder, for offline compilers.
set(folder ${PROJECT_SOURCE_DIR}/kernels)
file(GLOB programs CONFIGURE_DEPENDS ${folder}/*.cl)
file(GLOB_RECURSE parts CONFIGURE_DEPENDS ${folder}/*.cl ${folder}/*.h)
set(embedded)
foreach(program ${programs})
    cmake_path(GET program STEM name)
    set(stem ${PROJECT_BINARY_DIR}/kernels/${name})
    add_custom_command(OUTPUT ${stem}.c ${stem}.cl DEPENDS ${parts} embed.cmake VERBATIM
        COMMAND ${CMAKE_COMMAND} -DPROGRAM=${program} -DSTEM=${stem} -DKERNELS=${folder}
                -DRANDOM123=${RANDOM123_INCLUDE_DIR} -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake)
    list(APPEND embedded ${stem}.c)
endforeach()
add_custom_target(irb_kernels DEPENDS ${embedded})
add_dependencies(irb_engine irb_kernels)
target_sources(irb_engine PRIVATE ${embedded})
