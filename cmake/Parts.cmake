# lanewise_part(FOLDER [FAST] [USES FOLDER...] [LINKS LIBRARY...])
#
# Makes a static library of a folder, named for its path: common/plan is lanewise_common_plan.
# A part may use only parts that are declared before it, and the build fails if it includes a header
# of any other. So a circle does not build.
#
# A part is compiled at -O1, which takes half as long, unless it is FAST: its speed is felt.
add_custom_target(lanewise_includes)
function(lanewise_part folder)
  cmake_parse_arguments(PARSE_ARGV 1 part "FAST" "" "USES;LINKS")
  string(MAKE_C_IDENTIFIER lanewise_${folder} target)
  if(folder STREQUAL common)  # Its subfolders are parts of their own.
    file(GLOB files CONFIGURE_DEPENDS ${folder}/*.?pp)
  else()
    file(GLOB_RECURSE files CONFIGURE_DEPENDS ${folder}/*.?pp ${folder}/*.cu)
  endif()
  list(FILTER files EXCLUDE REGEX "/main\\.cpp$")

  set(allowed ${folder})
  set(used_targets "")
  foreach(used IN LISTS part_USES)
    string(MAKE_C_IDENTIFIER lanewise_${used} used_target)
    if(NOT TARGET ${used_target})
      message(FATAL_ERROR "${folder} uses ${used}, which must be declared before it.")
    endif()
    get_target_property(reached ${used_target} LANEWISE_ALLOWED)
    list(APPEND allowed ${reached})
    list(APPEND used_targets ${used_target})
  endforeach()
  list(REMOVE_DUPLICATES allowed)

  set(stamp ${PROJECT_BINARY_DIR}/CMakeFiles/${target}.includes)
  add_custom_command(OUTPUT ${stamp}
    COMMAND ${CMAKE_COMMAND} "-DFILES=${files}" "-DALLOWED=${allowed}" -DSTAMP=${stamp}
            -P ${PROJECT_SOURCE_DIR}/cmake/CheckIncludes.cmake
    DEPENDS ${files} ${PROJECT_SOURCE_DIR}/cmake/CheckIncludes.cmake
    COMMENT "Checking what ${folder} includes" VERBATIM)

  target_sources(lanewise_includes PRIVATE ${stamp})

  add_library(${target} STATIC ${files})
  set_target_properties(${target} PROPERTIES LANEWISE_ALLOWED "${allowed}" LINKER_LANGUAGE CXX)
  target_link_libraries(${target} PUBLIC lanewise_options ${used_targets} ${part_LINKS})
  if(NOT part_FAST)
    target_compile_options(${target} PRIVATE $<$<AND:$<COMPILE_LANGUAGE:CXX>,$<CONFIG:Release>>:-O1>)
  endif()
endfunction()
