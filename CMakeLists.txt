cmake_minimum_required(VERSION 3.22)
project(irisbatch VERSION 0.2.0 LANGUAGES C
        DESCRIPTION "Exact all-pairs statistics, comparators and reconstruction for iris codes")

option(IRB_OPENCL "Build the OpenCL back end" ON)
option(IRB_ENGINE_ONLY "Build only what needs no I/O library: the engine and irisbatch-bench" OFF)
option(IRB_TESTS "Build the tests" OFF)
option(IRB_WERROR "Treat warnings as errors" OFF)
option(IRB_SANITIZE "Build with the address and undefined-behaviour sanitizers" OFF)
option(IRB_EMULATE_AVX512 "For tests: build the AVX-512 kernels over SIMDe, to run on AVX2" OFF)

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME main)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON) # for libraries outside the system's folders
# Otherwise the built programs' search path ends in an empty entry, which means the current folder.
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)
include(GNUInstallDirs)

include_directories(include host kernels)
add_compile_definitions(_DEFAULT_SOURCE)
# Fused multiply-adds would make the host's tables and synthetic galleries differ between machines.
add_compile_options(-ffp-contract=off -Wall -Wextra -Wshadow -Wstrict-prototypes
                    -Wmissing-prototypes -Wvla $<$<BOOL:${IRB_WERROR}>:-Werror>)
if(IRB_SANITIZE)
    add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -g1)
    add_link_options(-fsanitize=address,undefined)
endif()

add_subdirectory(host)
add_subdirectory(bench)
if(IRB_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
