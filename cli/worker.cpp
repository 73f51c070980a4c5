#include "cli/commands.hpp"
#include "cli/languages.hpp"
#include "course/selection/planners.hpp"
#include "report/disassembly/calls.hpp"
#include "verify/portability/calls.hpp"
#include "verify/search/calls.hpp"

namespace lanewise::cli {

void work_for_parent() {
  Calls calls = case_calls(add_differences);
  calls.merge(disassembly_calls());
  calls.merge(search_calls());
  Serving serving{languages(), planner_of};
  serve(serving, calls);
}

}  // namespace lanewise::cli
