# Programs of their own, which link the library and nothing else of lanewise. tests/ adds this folder.

add_library(primitives_host STATIC host.cpp)
target_link_libraries(primitives_host PUBLIC volk lanewise::primitives lanewise_options)
target_compile_options(primitives_host PRIVATE -O0)

add_executable(primitives_tests library_test.cpp)
target_link_libraries(primitives_tests PRIVATE primitives_host GTest::gmock)
target_compile_options(primitives_tests PRIVATE -O0)

add_executable(primitives_benchmark EXCLUDE_FROM_ALL benchmark.cpp)
target_link_libraries(primitives_benchmark PRIVATE primitives_host)

function(library_test device filter)
  add_test(NAME library-${device} COMMAND primitives_tests --gtest_brief=1 --gtest_filter=${filter})
  set(environment LANEWISE_TEST_DEVICE=${device} ${ARGN})
  set_tests_properties(library-${device} PROPERTIES
    ENVIRONMENT "${environment}" SKIP_RETURN_CODE 77 TIMEOUT 900)
endfunction()

# lavapipe takes seconds to compile each form of the sort, so it tries only some. Mesa 22.3's cache
# would give one width the code of another.
set(uncached ${on_lavapipe} MESA_SHADER_CACHE_DISABLE=true)
library_test(lavapipe-4 *.SortsSigned*:*.Scans:*.Compacts ${uncached} LP_NATIVE_VECTOR_WIDTH=128)
library_test(lavapipe-8 -*.Sorts* ${uncached} LP_NATIVE_VECTOR_WIDTH=256)
library_test(lavapipe-16 *.Reduces*:*.CountsBytes ${uncached} LP_NATIVE_VECTOR_WIDTH=512)
library_test(gpu *)

set(tests $<TARGET_FILE:primitives_tests> --gtest_brief=1)
add_test(NAME library-simulated COMMAND lanewise simulate --lanes 4,128 ${tests})
add_test(NAME library-two-sms COMMAND lanewise simulate --lanes 32 --validate ${tests})
set_tests_properties(library-two-sms PROPERTIES ENVIRONMENT LANEWISE_TEST_DEVICE=two-sms)

# If this fails, run scripts/spirv.sh.
add_test(NAME library-spirv COMMAND sha256sum --check --quiet primitives/spirv/sources.sha256
         WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
