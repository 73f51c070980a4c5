#include "verify/search/calls.hpp"

#include "common/worker/messages.hpp"

// Findings travel in a result, which has a form for them.

namespace lanewise {

template <>
struct Codec<SearchOptions> {
  static void each(auto& options, auto&& field) {
    field("cases", options.cases);
    field("sharers", options.sharers);
    field("held", options.held);
    field("profile", options.profile);
    field("solution", options.solution);
  }
};

Searched search(Worker& worker, const Case& request, const SearchOptions& options,
                Worker::Seconds timeout) {
  const Json answer = worker.call_opened("run search",
                                         {{"case", write_value(request)},
                                          {"options", write_value(options)},
                                          {"ignored", encode(Result{.findings = options.ignored})}},
                                         timeout);
  Result found = decode_result(answer.at("found"));
  Searched searched{found.search.value(), std::move(found.coverage.value().files),
                    std::move(found.findings),
                    read_value<std::optional<Case>>(answer.at("failing")),
                    read_value<std::optional<std::string>>(answer.at("endless"))};
  if (searched.failing) searched.failing->planner = request.planner;
  return searched;
}

Calls search_calls() {
  return {{"run search", [](Serving& serving, const Json& argument) {
             auto options = read_value<SearchOptions>(argument.at("options"));
             options.ignored = decode_result(argument.at("ignored")).findings;
             const Searched searched =
                 search(serving.opened.value(), serving.read_case(argument.at("case")), options);
             const Result found{.findings = searched.findings,
                                .coverage = Coverage{.files = searched.lines},
                                .search = searched.summary};
             return Json{{"found", encode(found)},
                         {"failing", write_value(searched.failing)},
                         {"endless", write_value(searched.endless_case)}};
           }}};
}

}  // namespace lanewise
