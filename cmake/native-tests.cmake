# src/base/ and src/tensor/ have no SIMD, so they also build natively, where TSan can watch the pool.

find_package(GTest REQUIRED)

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS src/base/*.cpp src/tensor/*.cpp tests/core/*.cpp)

add_executable(core_tests ${test_sources})
target_compile_options(core_tests PRIVATE -O1 -gline-tables-only)
target_precompile_headers(core_tests PRIVATE ${standard_headers} <gtest/gtest.h>)
target_link_libraries(core_tests PRIVATE GTest::gtest_main)
