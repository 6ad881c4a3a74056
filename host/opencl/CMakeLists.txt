file(GLOB sources CONFIGURE_DEPENDS absent/*.c)
target_sources(irb_engine PRIVATE ${sources})
