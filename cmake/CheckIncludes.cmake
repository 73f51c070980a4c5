# Fails if one of FILES includes a header of the project from a part that is not in ALLOWED.

foreach(file IN LISTS FILES)
  file(STRINGS ${file} lines REGEX "^#include \"[a-z]+/")
  foreach(line IN LISTS lines)
    string(REGEX REPLACE "^#include \"(cli|[a-z]+(/[a-z_]+)?)/.*" "\\1" part "${line}")
    list(FIND ALLOWED ${part} place)
    if(place EQUAL -1)
      message(FATAL_ERROR "${file} has `${line}`, and its part does not use ${part}. "
                          "CMakeLists.txt says which part may use which.")
    endif()
  endforeach()
endforeach()
file(TOUCH ${STAMP})
