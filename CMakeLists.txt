cmake_minimum_required(VERSION 3.25)
project(lanewise VERSION 0.1.0 LANGUAGES C CXX)

string(COMPARE NOTEQUAL ${PROJECT_SOURCE_DIR} ${CMAKE_SOURCE_DIR} is_in_another_project)
option(LANEWISE_LIBRARY_ONLY "Build lanewise::primitives and nothing else" ${is_in_another_project})
if(LANEWISE_LIBRARY_ONLY)
  add_subdirectory(primitives)
  return()
endif()

set(LANEWISE_CUDA AUTO CACHE STRING "Build the CUDA side: AUTO, ON or OFF")
option(LANEWISE_TESTS "Build the tests" OFF)
option(LANEWISE_WERROR "Treat warnings as errors" OFF)
option(LANEWISE_ALL_GPUS "Build the CUB baselines for every architecture, as a package needs" OFF)
set(LANEWISE_TOOLCHAIN_DIR "" CACHE PATH "A conda environment with shaderc and Vulkan's headers")

# Most of a file's time goes to the same headers and templates, so files are compiled in batches.
option(CMAKE_UNITY_BUILD "Compile several files at once" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 48)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)  # The runtimes are shared libraries.

include(cmake/Dependencies.cmake)
include(cmake/Toolchain.cmake)
include(cmake/Cuda.cmake)
include(cmake/Parts.cmake)

# The CPU references round each operation as it is written, so the compiler must not fuse any.
add_library(lanewise_options INTERFACE)
target_include_directories(lanewise_options INTERFACE ${PROJECT_SOURCE_DIR})
target_compile_options(lanewise_options INTERFACE $<$<COMPILE_LANGUAGE:CXX>:
  -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
  -Wno-missing-field-initializers -ffp-contract=off -fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=
  -fno-semantic-interposition $<$<BOOL:${LANEWISE_WERROR}>:-Werror>>)

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  # GCC 12 raises these falsely: inside std::string and std::variant, and in a batch of files.
  target_compile_options(lanewise_options INTERFACE
    $<$<COMPILE_LANGUAGE:CXX>:-Wno-restrict -Wno-subobject-linkage
      -Wno-free-nonheap-object -Wno-maybe-uninitialized>)
endif()

# By default GCC spends a tenth of a batch's time on collecting its own garbage.
target_compile_options(lanewise_options INTERFACE
  $<$<COMPILE_LANG_AND_ID:CXX,GNU>:--param=ggc-min-heapsize=786432>)

file(GLOB_RECURSE device_sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
  cuda/kernels/*.cu cuda/kernels/*.cuh shaders/*.comp shaders/*.glsl docs/lessons.md
  report/page/*.css report/page/*.js tuning/*.json course/puzzles/* course/programs/*)
# A real card's results for the course, which `explain` quotes.
file(GLOB stored_results CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
  docs/results/*.json docs/results/lessons/*.json docs/results/suspects/*.json)
list(APPEND device_sources ${stored_results})
add_custom_command(OUTPUT embedded_files.cpp
  COMMAND ${CMAKE_COMMAND} "-DFILES=${device_sources}"
          -DOUTPUT=${PROJECT_BINARY_DIR}/embedded_files.cpp -P cmake/Embed.cmake
  DEPENDS ${device_sources} cmake/Embed.cmake
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
  COMMENT "Embedding the kernels and shaders" VERBATIM)
add_custom_target(lanewise_version BYPRODUCTS version.cpp
  COMMAND ${CMAKE_COMMAND} -DVERSION=${PROJECT_VERSION}
          -DOUTPUT=${PROJECT_BINARY_DIR}/version.cpp -P cmake/Version.cmake
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
  COMMENT "Noting the commit" VERBATIM)

lanewise_part(common LINKS fmt::fmt Threads::Threads)
lanewise_part(common/data FAST USES common)
lanewise_part(common/io USES common/data LINKS lanewise::stb lanewise::xxhash)
lanewise_part(common/plan USES common/io)
lanewise_part(common/timing FAST USES common/data)
lanewise_part(common/result USES common/plan common/timing LINKS nlohmann_json::nlohmann_json)
lanewise_part(common/backend USES common/result)
lanewise_part(common/check FAST USES common/backend)
lanewise_part(common/run USES common/check)
lanewise_part(common/worker USES common/run)
target_sources(lanewise_common PRIVATE version.cpp ${PROJECT_BINARY_DIR}/toolchain.cpp)
target_sources(lanewise_common_plan PRIVATE embedded_files.cpp)
# These change often, and should not take their batch with them.
set_source_files_properties(${PROJECT_BINARY_DIR}/embedded_files.cpp ${PROJECT_BINARY_DIR}/version.cpp
  PROPERTIES COMPILE_OPTIONS -Wno-overlength-strings SKIP_UNITY_BUILD_INCLUSION ON)

lanewise_part(vulkan/frontend USES common/backend LINKS lanewise::shaderc)
lanewise_part(vulkan/backend USES vulkan/frontend LINKS volk)
add_custom_command(OUTPUT capability_table.cpp feature_table.cpp
  COMMAND Python3::Interpreter ${PROJECT_SOURCE_DIR}/scripts/registry.py ${VULKAN_REGISTRY}
          capability_table.cpp feature_table.cpp
  DEPENDS scripts/registry.py ${VULKAN_REGISTRY}
  COMMENT "Reading what each SPIR-V capability needs from vk.xml" VERBATIM)
add_custom_target(lanewise_registry DEPENDS capability_table.cpp feature_table.cpp)
add_dependencies(lanewise_vulkan_frontend lanewise_registry)
target_sources(lanewise_vulkan_frontend PRIVATE capability_table.cpp)
target_sources(lanewise_vulkan_backend PRIVATE feature_table.cpp)

lanewise_part(cuda/ptx FAST USES common/data)
lanewise_part(cuda/frontend USES cuda/ptx common/backend LINKS ${CMAKE_DL_LIBS})
if(LANEWISE_HAS_CUDA)
  cmake_path(GET CUDAToolkit_BIN_DIR PARENT_PATH cuda_root)
  lanewise_part(cuda/baselines USES cuda/frontend LINKS CUDA::cudart_static)
  lanewise_part(cuda/backend USES cuda/baselines)
  target_compile_definitions(lanewise_cuda_backend PUBLIC LANEWISE_HAS_CUDA)
else()
  add_library(lanewise_cuda_backend INTERFACE)
  set_target_properties(lanewise_cuda_backend PROPERTIES LANEWISE_ALLOWED cuda/backend)
endif()
target_compile_definitions(lanewise_cuda_frontend PRIVATE LANEWISE_CUDA_ROOT="${cuda_root}")

lanewise_part(simulator/program USES common/result)
lanewise_part(simulator/arithmetic FAST USES simulator/program LINKS lanewise::highway)
lanewise_part(simulator/memory FAST USES simulator/program)
lanewise_part(simulator/machine FAST USES simulator/arithmetic simulator/memory common/backend)
lanewise_part(simulator/detectors FAST USES simulator/machine)
lanewise_part(simulator/spirv USES simulator/program vulkan/frontend)
lanewise_part(simulator/ptx USES cuda/ptx simulator/program common/backend)
lanewise_part(simulator/views FAST USES simulator/detectors)
lanewise_part(simulator/session FAST USES simulator/views simulator/spirv simulator/ptx)

# GCC would load a set of lanes as one vector just after storing it as two words, which stalls.
foreach(part arithmetic machine detectors)
  target_compile_options(lanewise_simulator_${part} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-tree-slp-vectorize>)
endforeach()

lanewise_part(verify/simulator USES simulator/session cuda/frontend)
lanewise_part(verify/pair USES common/result LINKS lanewise::toml)
lanewise_part(verify/variations USES common/run verify/pair)
lanewise_part(verify/portability USES verify/variations common/worker)
lanewise_part(verify/search USES verify/portability)

# The exercises take the primitives' params and launches from the library.
add_subdirectory(primitives)
target_link_libraries(lanewise_primitives PRIVATE $<BUILD_INTERFACE:lanewise_options>)
add_library(lanewise_primitives_schedule INTERFACE)
target_link_libraries(lanewise_primitives_schedule INTERFACE lanewise::primitives)
set_target_properties(lanewise_primitives_schedule PROPERTIES LANEWISE_ALLOWED primitives/schedule)

lanewise_part(course/exercises FAST USES common/run primitives/schedule)
lanewise_part(course/selection USES course/exercises verify/pair)
lanewise_part(course/lessons USES course/selection)
lanewise_part(course/grade USES course/selection verify/search LINKS lanewise::minizip)

lanewise_part(report/text USES common/result)
lanewise_part(report/page USES report/text course/lessons)
lanewise_part(report/disassembly USES course/selection common/worker)

include(cmake/Runtime.cmake)

lanewise_part(cli USES course/grade report/page report/disassembly vulkan/backend cuda/backend
                   verify/simulator runtime/channel
              LINKS CLI11::CLI11)
add_executable(lanewise cli/main.cpp)
add_dependencies(lanewise lanewise_includes)
target_link_libraries(lanewise PRIVATE lanewise_cli)

include(cmake/CudaRuntime.cmake)
include(cmake/Install.cmake)

include(cmake/VulkanDriver.cmake)

if(LANEWISE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
