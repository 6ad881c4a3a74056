file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
target_sources(irb_files PRIVATE ${sources})
