#include "cli/commands.hpp"
#include "cli/languages.hpp"
#include "common/result/json_fields.hpp"
#include "common/run/run_case.hpp"
#include "course/selection/planners.hpp"
#include "report/disassembly/calls.hpp"
#include "verify/portability/calls.hpp"
#include "verify/variations/simulate_case.hpp"

namespace lanewise::cli {

void work_for_parent() {
  Calls calls = variation_calls();
  calls.merge(disassembly_calls());
  calls["run"] = [](Serving& serving, const Json& argument) {
    OpenDevice& opened = serving.opened.value();
    const Case request = serving.read_case(argument);
    return encode(opened.system().simulated ? simulate_case(opened, request)
                                            : run_case(opened, request, add_differences));
  };
  Serving serving{languages(), planner_of};
  serve(serving, calls);
}

}  // namespace lanewise::cli
