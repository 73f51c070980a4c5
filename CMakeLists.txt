cmake_minimum_required(VERSION 3.25)
project(lanewise VERSION 0.1.0 LANGUAGES C CXX)

set(LANEWISE_CUDA AUTO CACHE STRING "Build the CUDA side: AUTO, ON or OFF")
option(LANEWISE_TESTS "Build the tests" OFF)
option(LANEWISE_WERROR "Treat warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include(cmake/Dependencies.cmake)
include(cmake/Cuda.cmake)

# The CPU references round each operation as it is written, so the compiler must not fuse any.
add_library(lanewise_options INTERFACE)
target_include_directories(lanewise_options INTERFACE ${PROJECT_SOURCE_DIR})
target_compile_options(lanewise_options INTERFACE $<$<COMPILE_LANGUAGE:CXX>:
  -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
  -Wno-missing-field-initializers -ffp-contract=off -fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=
  $<$<BOOL:${LANEWISE_WERROR}>:-Werror>>)

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  # GCC 12 raises these falsely inside its own std::string and std::variant.
  target_compile_options(lanewise_options INTERFACE
    $<$<COMPILE_LANGUAGE:CXX>:-Wno-restrict -Wno-free-nonheap-object -Wno-maybe-uninitialized>)
endif()

file(GLOB_RECURSE device_sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
  cuda/kernels/*.cu cuda/kernels/*.cuh shaders/*.comp shaders/*.glsl docs/lessons.md
  common/page/*.css common/page/*.js)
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

file(GLOB_RECURSE common_sources CONFIGURE_DEPENDS common/*.cpp)
add_library(lanewise_common STATIC ${common_sources} embedded_files.cpp version.cpp)
set_source_files_properties(${PROJECT_BINARY_DIR}/embedded_files.cpp
  PROPERTIES COMPILE_OPTIONS -Wno-overlength-strings)
target_include_directories(lanewise_common SYSTEM PRIVATE ${TOML_INCLUDE_DIR})
target_link_libraries(lanewise_common
  PUBLIC lanewise_options fmt::fmt nlohmann_json::nlohmann_json Threads::Threads
  PRIVATE lanewise::stb lanewise::xxhash)

file(GLOB vulkan_sources CONFIGURE_DEPENDS vulkan/*.cpp)
add_library(lanewise_vulkan STATIC ${vulkan_sources})
target_link_libraries(lanewise_vulkan
  PUBLIC lanewise_common
  PRIVATE volk lanewise::shaderc lanewise::spirv_cross)

add_library(lanewise_drivers STATIC cli/drivers.cpp)
target_link_libraries(lanewise_drivers PUBLIC lanewise_vulkan)

if(LANEWISE_HAS_CUDA)
  file(GLOB cuda_sources CONFIGURE_DEPENDS cuda/backend/*.cpp cuda/baselines/*.cpp cuda/baselines/*.cu)
  add_library(lanewise_cuda STATIC ${cuda_sources})
  target_compile_definitions(lanewise_cuda
    PUBLIC LANEWISE_HAS_CUDA
    PRIVATE LANEWISE_CUDA_ROOT="${CUDAToolkit_LIBRARY_ROOT}")
  target_link_libraries(lanewise_cuda PUBLIC lanewise_common CUDA::cudart_static ${CMAKE_DL_LIBS})
  target_link_libraries(lanewise_drivers PUBLIC lanewise_cuda)
endif()

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cpp)
list(FILTER cli_sources EXCLUDE REGEX "/drivers\\.cpp$")
add_executable(lanewise ${cli_sources})
target_link_libraries(lanewise PRIVATE lanewise_drivers CLI11::CLI11)

include(cmake/Install.cmake)

if(LANEWISE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
