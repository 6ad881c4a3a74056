# python/ in the build folder holds the package as links, to import without installing it.
set(package ${PROJECT_BINARY_DIR}/python/irisbatch)
file(MAKE_DIRECTORY ${package})
file(CREATE_LINK ../../libirisbatch.so ${package}/libirisbatch.so SYMBOLIC)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/include/irisbatch ${package}/include SYMBOLIC)
file(GLOB modules CONFIGURE_DEPENDS irisbatch/*.py)
foreach(module ${modules})
    cmake_path(GET module FILENAME name)
    file(CREATE_LINK ${module} ${package}/${name} SYMBOLIC)
endforeach()

if(SKBUILD)
    # auditwheel leaves GLib to the system, but slim containers lack it.
    find_library(GLIB_ARCHIVE libglib-2.0.a HINTS ${GLIB_LIBRARY_DIRS})
    if(GLIB_ARCHIVE)
        list(REMOVE_ITEM GLIB_STATIC_LIBRARIES glib-2.0)
        set_property(TARGET PkgConfig::GLIB
                     PROPERTY INTERFACE_LINK_LIBRARIES ${GLIB_ARCHIVE} ${GLIB_STATIC_LIBRARIES})
    endif()

    # A shared libtiff would bring JBIG-KIT, which is under the GPL. The archive is linked instead,
    # and static_tiff.c keeps that codec out.
    find_library(TIFF_ARCHIVE libtiff.a HINTS ${TIFF_LIBRARY_DIRS})
    if(TIFF_ARCHIVE)
        list(REMOVE_ITEM TIFF_STATIC_LIBRARIES tiff jbig)
        set_property(TARGET PkgConfig::TIFF
                     PROPERTY INTERFACE_LINK_LIBRARIES ${TIFF_ARCHIVE} ${TIFF_STATIC_LIBRARIES})
        foreach(target irisbatch irb_shared)
            target_sources(${target} PRIVATE ${PROJECT_SOURCE_DIR}/host/install/static_tiff.c)
            target_link_options(${target} PRIVATE LINKER:--wrap=stderr)
        endforeach()
    endif()

    install(PROGRAMS $<TARGET_FILE:irb_shared> RENAME libirisbatch.so
            DESTINATION irisbatch COMPONENT python)
    install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/irisbatch/ DESTINATION irisbatch/include
            COMPONENT python)
    install(PROGRAMS $<TARGET_FILE:irisbatch> $<TARGET_FILE:irisbatch-hdf5>
            DESTINATION irisbatch/bin COMPONENT python)
    install(PROGRAMS command.py RENAME irisbatch DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT python)
endif()
