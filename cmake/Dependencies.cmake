# Debian 12's packages are the baseline. A Vulkan SDK named by VULKAN_SDK comes before them.

if(DEFINED ENV{VULKAN_SDK})
  list(PREPEND CMAKE_PREFIX_PATH $ENV{VULKAN_SDK})
endif()

find_package(Threads REQUIRED)
find_package(fmt 9 REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(CLI11 2.1 REQUIRED)

find_path(TOML_INCLUDE_DIR toml++/toml.h REQUIRED)  # Used header-only.

# Makes lanewise::<name> from a header and a library, static if there is one, so that the binary
# runs on other machines.
function(lanewise_import name header library)
  find_path(${name}_INCLUDE_DIR ${header} PATH_SUFFIXES ${name} REQUIRED)
  find_library(${name}_LIBRARY NAMES lib${library}.a ${library} REQUIRED)
  add_library(lanewise::${name} INTERFACE IMPORTED)
  target_include_directories(lanewise::${name} INTERFACE ${${name}_INCLUDE_DIR})
  target_link_libraries(lanewise::${name} INTERFACE ${${name}_LIBRARY})
endfunction()

lanewise_import(stb stb_image.h stb)
lanewise_import(xxhash xxhash.h xxhash)
lanewise_import(spirv_cross spirv_cross/spirv_cross.hpp spirv-cross-core)

# volk comes as source. It opens the loader at run time, so the loader is not linked.
find_path(VULKAN_INCLUDE_DIR vulkan/vulkan.h REQUIRED)
find_path(VOLK_DIR volk.c PATH_SUFFIXES volk include include/volk REQUIRED)
add_library(volk STATIC ${VOLK_DIR}/volk.c)
target_include_directories(volk SYSTEM PUBLIC ${VOLK_DIR} ${VULKAN_INCLUDE_DIR})
target_compile_definitions(volk PUBLIC VK_NO_PROTOTYPES)
target_link_libraries(volk PUBLIC ${CMAKE_DL_LIBS})

# Debian's shaderc_combined leaves out glslang and SPIRV-Tools, which are split into different
# archives from one version to the next.
find_path(SHADERC_INCLUDE_DIR shaderc/shaderc.hpp REQUIRED)
find_library(SHADERC_LIBRARY NAMES libshaderc_combined.a shaderc_shared shaderc REQUIRED)
cmake_path(GET SHADERC_LIBRARY PARENT_PATH shaderc_folder)
set(shaderc_archives ${SHADERC_LIBRARY})
foreach(part glslang MachineIndependent OSDependent OGLCompiler GenericCodeGen SPIRV HLSL
             SPIRV-Tools-opt SPIRV-Tools)
  if(EXISTS ${shaderc_folder}/lib${part}.a)
    list(APPEND shaderc_archives ${shaderc_folder}/lib${part}.a)
  endif()
endforeach()
file(MD5 ${SHADERC_LIBRARY} shaderc_hash)  # For the cache key: shaderc has no call for its version.
add_library(lanewise::shaderc INTERFACE IMPORTED)
target_include_directories(lanewise::shaderc INTERFACE ${SHADERC_INCLUDE_DIR})
target_compile_definitions(lanewise::shaderc INTERFACE LANEWISE_SHADERC_HASH="${shaderc_hash}")
target_link_libraries(lanewise::shaderc INTERFACE "$<LINK_GROUP:RESCAN,${shaderc_archives}>")
