# What `simulate` preloads into a program, and the CUDA runtime behind it. None needs the toolkit.

# The small ones go into every process of a run, so they need libc alone.
function(lanewise_preloaded target file)
  add_library(${target} MODULE ${ARGN})
  target_link_libraries(${target} PRIVATE lanewise_options ${CMAKE_DL_LIBS})
  target_compile_options(${target} PRIVATE -O1 -fno-exceptions -U_FORTIFY_SOURCE)
  target_link_options(${target} PRIVATE LINKER:--as-needed LINKER:-soname,${file})
  set_target_properties(${target} PROPERTIES
    PREFIX "" SUFFIX "" OUTPUT_NAME ${file} CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
endfunction()

lanewise_preloaded(lanewise_preload liblanewise_preload.so
  runtime/preload/signals.cpp runtime/preload/transfers.cpp runtime/cudart/other_libraries.cpp)

foreach(major 12 13)
  lanewise_preloaded(lanewise_cudart_${major} libcudart.so.${major} runtime/cudart/libcudart.cpp)
  target_compile_definitions(lanewise_cudart_${major} PRIVATE LANEWISE_CUDART_MAJOR=${major})
  set(script ${PROJECT_BINARY_DIR}/libcudart.so.${major}.map)
  file(CONFIGURE OUTPUT ${script} CONTENT "libcudart.so.${major} { global: cuda*; __cuda*; local: *; };\n")
  target_link_options(lanewise_cudart_${major} PRIVATE LINKER:--version-script=${script})
endforeach()

lanewise_part(runtime/fatbin USES common/data LINKS lanewise::zstd lanewise::lz4)
lanewise_part(runtime/cuda USES runtime/order runtime/report runtime/fatbin cuda/frontend)

add_library(lanewise_cuda MODULE runtime/cuda/main.cpp)
set(script ${PROJECT_BINARY_DIR}/liblanewise_cuda.map)
file(CONFIGURE OUTPUT ${script} CONTENT "{ global: lanewise_cuda_enter; local: *; };\n")
target_link_libraries(lanewise_cuda PRIVATE lanewise_runtime_cuda)
target_link_options(lanewise_cuda PRIVATE
  LINKER:--version-script=${script} LINKER:--as-needed LINKER:--gc-sections LINKER:-z,defs)
set_target_properties(lanewise_cuda PROPERTIES
  INSTALL_RPATH "$ORIGIN/..;$ORIGIN/../toolchain-lib" BUILD_WITH_INSTALL_RPATH ON)

set(libraries lanewise_preload lanewise_cudart_12 lanewise_cudart_13 lanewise_cuda)
set_target_properties(${libraries} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/runtime)
add_dependencies(lanewise ${libraries})
install(TARGETS ${libraries} DESTINATION lib/lanewise/runtime)
