# The Vulkan driver that `simulate` gives a program. It exports the loader's entry points alone.

add_custom_command(OUTPUT driver_tables.cpp
  COMMAND Python3::Interpreter -B ${PROJECT_SOURCE_DIR}/scripts/driver_tables.py ${VULKAN_REGISTRY}
          driver_tables.cpp
  DEPENDS scripts/driver_tables.py scripts/registry.py ${VULKAN_REGISTRY}
  COMMENT "Reading the driver's commands, features and properties from vk.xml" VERBATIM)

lanewise_part(runtime/vulkan USES runtime/order runtime/report common/check)
target_sources(lanewise_runtime_vulkan PRIVATE driver_tables.cpp)
target_include_directories(lanewise_runtime_vulkan SYSTEM PUBLIC
  $<TARGET_PROPERTY:volk,INTERFACE_INCLUDE_DIRECTORIES>)

# In a batch, these would bring the shader compiler into the user's program.
set_source_files_properties(
  vulkan/frontend/compiler.cpp vulkan/frontend/hlsl_compiler.cpp vulkan/frontend/inspect.cpp
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

add_library(lanewise_vulkan MODULE runtime/vulkan/main.cpp)
target_link_libraries(lanewise_vulkan PRIVATE lanewise_runtime_vulkan)
# It stays loaded, since its threads and its findings outlast an instance.
target_link_options(lanewise_vulkan PRIVATE
  LINKER:--version-script=${PROJECT_SOURCE_DIR}/runtime/vulkan/exports.map
  LINKER:--as-needed LINKER:-z,defs LINKER:-z,nodelete)
set_target_properties(lanewise_vulkan PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/runtime
  INSTALL_RPATH "$ORIGIN/..;$ORIGIN/../toolchain-lib" BUILD_WITH_INSTALL_RPATH ON)
add_dependencies(lanewise lanewise_vulkan)
install(TARGETS lanewise_vulkan DESTINATION lib/lanewise/runtime)
