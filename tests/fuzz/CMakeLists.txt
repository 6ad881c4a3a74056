# Every build replays the seeds, which include whatever fuzzing has found.
add_executable(fuzz_replay replay.c targets.c)
target_link_libraries(fuzz_replay PRIVATE irb_files)
add_test(NAME fuzz_replay COMMAND fuzz_replay ${CMAKE_CURRENT_SOURCE_DIR}/seeds)

option(IRB_FUZZ "Build the libFuzzer harness; needs Clang and IRB_SANITIZE" OFF)
if(IRB_FUZZ)
    target_compile_options(irb_files PRIVATE -fsanitize=fuzzer-no-link)
    add_executable(fuzz fuzz.c targets.c)
    target_link_libraries(fuzz PRIVATE irb_files -fsanitize=fuzzer)
endif()
