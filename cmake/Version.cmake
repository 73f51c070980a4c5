# Writes OUTPUT, a source file that defines version() and commit(). Runs at every build, and
# touches the file only when it changes.

set(commit unknown)
if(EXISTS ${CMAKE_CURRENT_LIST_DIR}/../.git)
  execute_process(COMMAND git describe --always --dirty --abbrev=40 --exclude=*
    OUTPUT_VARIABLE described OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  if(described)
    set(commit ${described})
  endif()
endif()

file(CONFIGURE OUTPUT ${OUTPUT} CONTENT [[
#include "common/version.hpp"

std::string_view lanewise::version() { return "@VERSION@"; }
std::string_view lanewise::commit() { return "@commit@"; }
]])
