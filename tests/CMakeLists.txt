if(IRB_ENGINE_ONLY)
    return()
endif()

# Each unit/*.c is one cmocka program. They run from the project's root.
find_package(PkgConfig REQUIRED)
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
file(GLOB programs CONFIGURE_DEPENDS unit/*.c)
foreach(program ${programs})
    cmake_path(GET program STEM name)
    add_executable(test_${name} ${program})
    target_link_libraries(test_${name} PRIVATE irb_files PkgConfig::CMOCKA)
    add_test(NAME ${name} COMMAND test_${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endforeach()
