# lanewise::primitives. It needs Vulkan's headers and a C++20 compiler, and nothing else.

file(GLOB sources CONFIGURE_DEPENDS schedule/*.cpp device/*.cpp)
file(GLOB modules CONFIGURE_DEPENDS spirv/*.spv)
file(GLOB tunings CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tuning/*.json)
add_custom_command(OUTPUT shipped.cpp
  COMMAND ${CMAKE_COMMAND} "-DMODULES=${modules}" "-DTUNINGS=${tunings}" -DOUTPUT=shipped.cpp
          -P ${CMAKE_CURRENT_SOURCE_DIR}/cmake/Ship.cmake
  DEPENDS ${modules} ${tunings} cmake/Ship.cmake
  COMMENT "Embedding the library's SPIR-V and tuning" VERBATIM)

add_library(lanewise_primitives STATIC ${sources} shipped.cpp)
add_library(lanewise::primitives ALIAS lanewise_primitives)
set_target_properties(lanewise_primitives PROPERTIES
  EXPORT_NAME primitives POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
target_compile_features(lanewise_primitives PRIVATE cxx_std_20)
target_compile_definitions(lanewise_primitives PRIVATE VK_NO_PROTOTYPES)

include(GNUInstallDirs)
target_include_directories(lanewise_primitives
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
         $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
  PRIVATE ${PROJECT_SOURCE_DIR})
if(TARGET Vulkan::Headers)  # The including project's.
  target_link_libraries(lanewise_primitives PRIVATE $<BUILD_INTERFACE:Vulkan::Headers>)
else()
  find_path(LANEWISE_VULKAN_HEADERS vulkan/vulkan_core.h REQUIRED
            HINTS $ENV{VULKAN_SDK} ${LANEWISE_TOOLCHAIN_DIR} PATH_SUFFIXES include Include)
  target_include_directories(lanewise_primitives SYSTEM PRIVATE ${LANEWISE_VULKAN_HEADERS})
endif()

# A C program's link needs the C++ runtime too.
set(runtime ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
list(FILTER runtime INCLUDE REGEX "^(stdc\\+\\+|c\\+\\+|m)$")
target_link_libraries(lanewise_primitives INTERFACE ${runtime})

if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

include(CMakePackageConfigHelpers)
set(package ${CMAKE_INSTALL_LIBDIR}/cmake/lanewise)
install(TARGETS lanewise_primitives EXPORT lanewise)
install(DIRECTORY include/ TYPE INCLUDE)
install(EXPORT lanewise NAMESPACE lanewise:: FILE lanewiseConfig.cmake DESTINATION ${package})
write_basic_package_version_file(lanewiseConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/lanewiseConfigVersion.cmake DESTINATION ${package})

file(RELATIVE_PATH pc_to_prefix /${CMAKE_INSTALL_LIBDIR}/pkgconfig /)
list(TRANSFORM runtime PREPEND -l)
list(JOIN runtime " " pc_runtime)
configure_file(cmake/lanewise.pc.in lanewise.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/lanewise.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
