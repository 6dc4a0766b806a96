# The core as WebAssembly. Each link gives a binary and JavaScript glue, and any glue drives any binary of the
# same build (scripts/build/core.js checks it), so two links cover two binaries in two environments.

file(GLOB_RECURSE tensor_sources CONFIGURE_DEPENDS src/base/*.cpp src/tensor/*.cpp)
file(GLOB binding_sources CONFIGURE_DEPENDS bindings/embind/*.cpp)
file(GLOB_RECURSE op_sources CONFIGURE_DEPENDS src/drivers/*.cpp src/ops/*.cpp)
file(GLOB_RECURSE kernel_sources CONFIGURE_DEPENDS src/kernels/*.cpp src/simd/*.cpp)

# It reports which binary it is in.
set(runtime_source ${PROJECT_SOURCE_DIR}/bindings/embind/runtime.cpp)
set(common_bindings ${binding_sources})
list(REMOVE_ITEM common_bindings ${runtime_source})

# The variable is set by scripts/build/core.js. Clean-up code would add a tenth to Eigen: see src/ops/linalg.cpp.
include_directories(SYSTEM $ENV{HALFTENSOR_EIGEN})
set_source_files_properties(src/drivers/factor.cpp PROPERTIES COMPILE_OPTIONS -fignore-exceptions SKIP_PRECOMPILE_HEADERS ON)

add_compile_options(-fwasm-exceptions -msimd128 -Wno-version-check)
add_link_options(-fwasm-exceptions -msimd128 -Wno-version-check -Wno-pthreads-mem-growth)

set(core_link_options
  # Linking for size would slow some kernels by a third, and bring another `log`, which changes what `randn` gives.
  -O2
  -lembind --no-entry --js-library=${PROJECT_SOURCE_DIR}/cmake/lean-embind.js
  -sMODULARIZE -sEXPORT_NAME=createCore
  -sINCOMING_MODULE_JS_API=wasmMemory,instantiateWasm
  -sEXPORTED_RUNTIME_METHODS=PThread
  -sFILESYSTEM=0
  # No eval, so that a page's CSP needs only 'wasm-unsafe-eval'.
  -sDYNAMIC_EXECUTION=0 -sEMBIND_AOT
  -sALLOW_MEMORY_GROWTH -sABORTING_MALLOC=0
  -sINITIAL_MEMORY=16MB -sSTACK_SIZE=1MB -sDEFAULT_PTHREAD_STACK_SIZE=1MB)

function(add_core name environment)
  add_library(${name}_kernels OBJECT ${kernel_sources})
  target_precompile_headers(${name}_kernels PRIVATE ${standard_headers})
  target_compile_options(${name}_kernels PRIVATE ${ARGN})

  add_executable(${name} ${runtime_source})
  target_compile_options(${name} PRIVATE ${size_options} ${ARGN})
  target_link_libraries(${name} PRIVATE ${name}_kernels layers bindings)
  target_link_options(${name} PRIVATE ${core_link_options} -sENVIRONMENT=${environment} ${ARGN})
  set_target_properties(${name} PROPERTIES LINK_DEPENDS ${PROJECT_SOURCE_DIR}/cmake/lean-embind.js)
endfunction()

if(HALFTENSOR_SANITIZE)
  add_compile_options(-O1)
  list(APPEND core_link_options
    # ASan sizes its shadow as if for 8/7 of the maximum, which must stay within 4 GiB.
    -sMAXIMUM_MEMORY=3584MB
    # It takes a new region for the first block of each size, and those should not show as growth.
    -sMEMORY_GROWTH_GEOMETRIC_CAP=32MB
    --profiling-funcs
    --pre-js=${CMAKE_CURRENT_LIST_DIR}/sanitizer-options.js
    --post-js=${CMAKE_CURRENT_LIST_DIR}/sanitizer-names.js)
  add_core(simd node)
else()
  add_compile_options(-O2 -DNDEBUG)
  # Unrolling loops of unknown length costs bytes, and gains no time.
  set_source_files_properties(${kernel_sources} PROPERTIES
    COMPILE_OPTIONS "-O3;-mllvm=-unroll-runtime=false;-mllvm=-unroll-allow-partial=false")
  # For all but the kernels, since the download has a budget.
  set(size_options -Oz -flto)
  # These run often between short kernels, and need their small calls inlined.
  set_source_files_properties(src/drivers/pooling.cpp src/ops/searcher.cpp PROPERTIES COMPILE_OPTIONS -Os)
  # Growing is cheap, so the heap need not run far ahead of its use.
  list(APPEND core_link_options -sMAXIMUM_MEMORY=4GB -sMEMORY_GROWTH_GEOMETRIC_CAP=8MB
    # Functions that stay apart compress better.
    -sBINARYEN_EXTRA_PASSES=--one-caller-inline-max-function-size=60)
  add_core(simd node)
  add_core(relaxed web,worker -mrelaxed-simd)
endif()

# The layers without SIMD are compiled once for both binaries.
add_library(layers OBJECT ${tensor_sources} ${op_sources})
add_library(bindings OBJECT ${common_bindings})
foreach(target layers bindings)
  target_precompile_headers(${target} PRIVATE ${standard_headers})
  target_compile_options(${target} PRIVATE ${size_options})
endforeach()

# The same bindings, compiled to print their signatures instead of registering them. The TypeScript side of each
# call is written from that.
list(FILTER binding_sources EXCLUDE REGEX "/module\\.cpp$")
add_executable(describe bindings/embind/describe/main.cpp ${binding_sources})
target_include_directories(describe PRIVATE bindings/embind)
target_compile_definitions(describe PRIVATE HALFTENSOR_DESCRIBE)
target_precompile_headers(describe PRIVATE ${standard_headers})
set_target_properties(describe PROPERTIES SUFFIX .cjs)
target_link_libraries(describe PRIVATE simd_kernels layers)
# Assertions would have Emscripten compile a second set of system libraries.
target_link_options(describe PRIVATE -sENVIRONMENT=node -sEXIT_RUNTIME -sASSERTIONS=0)
