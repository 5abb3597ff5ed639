add_library(gridlens_fuzz_targets STATIC targets.cpp executor.cpp)
target_link_libraries(gridlens_fuzz_targets PUBLIC gridlens_core)
gridlens_test(fuzzed-inputs replay gridlens_fuzz_targets GTest::gtest_main)

add_executable(fuzz-seeds EXCLUDE_FROM_ALL seeds.cpp)
target_link_libraries(fuzz-seeds PRIVATE gridlens_core)
add_dependencies(fuzz-seeds gridlens-worker)

# It links only in the preset `fuzz`. Declared in all, so that the linter knows its options.
add_executable(gridlens-fuzzer EXCLUDE_FROM_ALL fuzzer.cpp)
target_link_libraries(gridlens-fuzzer PRIVATE gridlens_fuzz_targets)
target_link_options(gridlens-fuzzer PRIVATE -fsanitize=fuzzer)
