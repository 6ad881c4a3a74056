# python/ in the build folder holds the package as links, to import without installing it.
set(package ${PROJECT_BINARY_DIR}/python/irisbatch)
file(REMOVE_RECURSE ${package})
file(MAKE_DIRECTORY ${package})
file(CREATE_LINK ../../libirisbatch.so ${package}/libirisbatch.so SYMBOLIC)
file(GLOB modules CONFIGURE_DEPENDS irisbatch/*.py)
foreach(module ${modules})
    cmake_path(GET module FILENAME name)
    file(CREATE_LINK ${module} ${package}/${name} SYMBOLIC)
endforeach()

if(SKBUILD)
    install(PROGRAMS $<TARGET_FILE:irb_shared> RENAME libirisbatch.so
            DESTINATION irisbatch COMPONENT python)
    install(PROGRAMS $<TARGET_FILE:irisbatch> DESTINATION irisbatch/bin COMPONENT python)
    install(PROGRAMS command.py RENAME irisbatch DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT python)
endif()
