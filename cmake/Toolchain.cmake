# Finds the shader compiler and Vulkan's headers, in the first of: the Vulkan SDK, the conda
# environment in LANEWISE_TOOLCHAIN_DIR, and the system. Nothing is cached, so the choice can change.
# Makes lanewise::shaderc and volk, and sets VULKAN_REGISTRY and LANEWISE_CARRIED_LIBRARIES.

if(NOT "$ENV{VULKAN_SDK}" STREQUAL "")
  set(toolchain_name "the Vulkan SDK")
  set(toolchain_root $ENV{VULKAN_SDK})
elseif(LANEWISE_TOOLCHAIN_DIR)
  set(toolchain_name "conda-forge")
  set(toolchain_root ${LANEWISE_TOOLCHAIN_DIR})
else()
  set(toolchain_name "the system's packages")
endif()

block(PROPAGATE VULKAN_REGISTRY LANEWISE_CARRIED_LIBRARIES)
  list(PREPEND CMAKE_PREFIX_PATH ${toolchain_root})
  find_path(vulkan_headers vulkan/vulkan.h REQUIRED NO_CACHE)
  find_file(VULKAN_REGISTRY vk.xml HINTS ${vulkan_headers}/../share/vulkan/registry
            NO_DEFAULT_PATH REQUIRED NO_CACHE)
  find_path(spirv_headers spirv/unified1/spirv.hpp REQUIRED NO_CACHE)
  find_path(shaderc_headers shaderc/shaderc.hpp REQUIRED NO_CACHE)

  # volk comes as source. It opens the loader at run time, so the loader is not linked.
  find_path(volk_folder volk.c PATH_SUFFIXES volk include include/volk REQUIRED NO_CACHE)
  add_library(volk STATIC ${volk_folder}/volk.c)
  target_include_directories(volk SYSTEM PUBLIC ${vulkan_headers} ${volk_folder})
  target_compile_definitions(volk PUBLIC VK_NO_PROTOTYPES)
  target_link_libraries(volk PUBLIC ${CMAKE_DL_LIBS})

  find_library(shaderc_library NAMES libshaderc_combined.a shaderc_shared shaderc NAMES_PER_DIR
               REQUIRED NO_CACHE)
  cmake_path(GET shaderc_library PARENT_PATH folder)
  add_library(lanewise::shaderc INTERFACE IMPORTED GLOBAL)
  target_include_directories(lanewise::shaderc INTERFACE ${shaderc_headers} ${spirv_headers})
  if(shaderc_library MATCHES "\\.a$")
    # Debian's leaves out glslang and SPIRV-Tools, whose archives change from version to version.
    set(libraries ${shaderc_library})
    foreach(part glslang MachineIndependent OSDependent OGLCompiler GenericCodeGen SPIRV HLSL
                 SPIRV-Tools-opt SPIRV-Tools)
      if(EXISTS ${folder}/lib${part}.a)
        list(APPEND libraries ${folder}/lib${part}.a)
      endif()
    endforeach()
    target_link_libraries(lanewise::shaderc INTERFACE "$<LINK_GROUP:RESCAN,${libraries}>")
  else()
    set(libraries ${shaderc_library})
    foreach(part glslang SPIRV-Tools-opt SPIRV-Tools)
      find_library(${part}_library ${part} HINTS ${folder} REQUIRED NO_CACHE)
      list(APPEND libraries ${${part}_library})
    endforeach()
    target_link_libraries(lanewise::shaderc INTERFACE ${libraries})
    if(toolchain_root)
      file(GLOB LANEWISE_CARRIED_LIBRARIES ${folder}/libshaderc*.so.1 ${folder}/libglslang.so.[0-9][0-9]
           ${folder}/libSPIRV-Tools.so ${folder}/libSPIRV-Tools-opt.so)
      file(CREATE_LINK ${folder} ${PROJECT_BINARY_DIR}/toolchain-lib SYMBOLIC)
    endif()
  endif()

  file(MD5 ${shaderc_library} shaderc_hash)  # For the cache key: shaderc has no call for its version.
  file(CONFIGURE OUTPUT toolchain.cpp CONTENT [[
#include "common/version.hpp"

std::string_view lanewise::toolchain() { return "@toolchain_name@"; }
std::string_view lanewise::toolchain_digest() { return "@shaderc_hash@"; }
]])
endblock()
