# lanewise under the address and undefined-behaviour sanitizers: the fuzzers, and the simulator's
# tests. scripts/fuzz.sh and scripts/sanitize.sh build it, with clang, in build/sanitized.
cmake_minimum_required(VERSION 3.25)
project(lanewise_sanitized LANGUAGES CXX)

set(CMAKE_BUILD_TYPE Sanitized)
set(CMAKE_CXX_STANDARD 20)
set(LANEWISE_CUDA OFF CACHE STRING "")
set(LANEWISE_LIBRARY_ONLY OFF CACHE BOOL "")
set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
add_compile_options(${sanitizers} -gline-tables-only -D_GLIBCXX_ASSERTIONS)
add_link_options(${sanitizers})
add_subdirectory(.. lanewise EXCLUDE_FROM_ALL)

# The rest is left unoptimised, which halves the build.
foreach(part common_io runtime_fatbin verify_pair vulkan_frontend simulator_program simulator_spirv simulator_ptx
        simulator_machine simulator_detectors)
  target_compile_options(lanewise_${part} PRIVATE -O1 -fsanitize=fuzzer-no-link)
endforeach()

# glslang is built with no run-time type information.
set_source_files_properties(../vulkan/frontend/hlsl_compiler.cpp TARGET_DIRECTORY lanewise_vulkan_frontend
  PROPERTIES COMPILE_OPTIONS -fno-sanitize=vptr)

add_executable(fuzz_parsers parsers.cpp)
target_link_libraries(fuzz_parsers PRIVATE lanewise_verify_pair)
add_executable(fuzz_simulator simulator.cpp mutations.cpp)
target_link_libraries(fuzz_simulator PRIVATE lanewise_verify_simulator)
add_executable(fuzz_fatbin fatbin.cpp)
target_link_libraries(fuzz_fatbin PRIVATE lanewise_runtime_fatbin)
foreach(fuzzer fuzz_parsers fuzz_fatbin fuzz_simulator)
  target_compile_options(${fuzzer} PRIVATE -O1)
  target_link_options(${fuzzer} PRIVATE -fsanitize=fuzzer)
endforeach()

add_executable(write_seeds write_seeds.cpp)
target_link_libraries(write_seeds PRIVATE lanewise_cli)

find_package(GTest REQUIRED)
file(GLOB helpers CONFIGURE_DEPENDS ../tests/*.cpp)
list(FILTER helpers EXCLUDE REGEX "_test\\.cpp$")
file(GLOB tests CONFIGURE_DEPENDS ../tests/simulator_*_test.cpp)
add_executable(simulator_tests ${helpers} ${tests})
target_link_libraries(simulator_tests PRIVATE lanewise_cli GTest::gmock)
