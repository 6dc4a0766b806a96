# Under Emscripten this builds the WebAssembly core; with a native compiler, the GoogleTest suite.
# `npm run build` and `npm test` configure and run both.
cmake_minimum_required(VERSION 3.25)

# Module scanning fails under Emscripten, and nothing here is a C++ module.
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
project(halftensor LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

set(HALFTENSOR_SANITIZE "" CACHE STRING "Sanitizers to build with, as -fsanitize takes them")

include_directories(src)

# Exact rounding depends on the compiler never fusing or reordering float arithmetic by itself.
add_compile_options(-pthread -ffp-contract=off -fno-math-errno -Wall -Wextra)
add_link_options(-pthread)

if(HALFTENSOR_SANITIZE)
  add_compile_options(-fsanitize=${HALFTENSOR_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${HALFTENSOR_SANITIZE})
endif()

# Parsing these takes most of a file's compile time. clang-tidy goes without them, and so finds a missing include.
set(standard_headers <algorithm> <array> <bit> <cmath> <memory> <optional> <span> <string_view> <variant> <vector>)

if(EMSCRIPTEN)
  include(cmake/wasm.cmake)
else()
  include(cmake/native-tests.cmake)
endif()
