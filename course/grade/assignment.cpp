#include "course/grade/assignment.hpp"

#include <fmt/format.h>

#include <cmath>

#include "common/check/profile.hpp"
#include "common/text.hpp"
#include "verify/pair/graded.hpp"
#include "verify/pair/reading.hpp"
#include "verify/pair/scope.hpp"

namespace lanewise {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> read_texts(const Node& table, std::string_view key) {
  std::vector<std::string> texts;
  if (const Node* list = table.find(key)) {
    for (const Node& item : list->one_or_more()) texts.push_back(item.text());
  }
  return texts;
}

double read_amount(const Node& table, std::string_view key, double otherwise) {
  const auto number = NumberReader{.names = {}}.read(table, key);
  if (!number) return otherwise;
  const auto amount = static_cast<double>(magnitude_of(number->evaluate({})));
  if (!std::isfinite(amount) || amount < 0) number->fail("must be finite and not negative");
  return amount;
}

// As --set would say it.
std::string read_set(const Node& param) {
  std::vector<std::string> values;
  for (const Expression& value : NumberReader{.names = {}}.read_each(param))
    values.push_back(literal(value.evaluate({})));
  return param.key + '=' + join(values, ",");
}

CaseSpec read_case(const Node& node, const Assignment& assignment) {
  std::vector<std::string> keys{"name", "points", "hidden", "limits", "args"};
  if (!assignment.program) keys = {"name", "points", "hidden", "limits", "set", "lanes"};
  if (assignment.program && api_of_program(*assignment.program) == Api::vulkan)
    keys.emplace_back("lanes");
  node.allow_keys(keys);
  CaseSpec spec{.name = fmt::format("case {}", assignment.cases.size() + 1),
                .points = read_amount(node, "points", 1),
                .arguments = read_texts(node, "args")};
  if (const Node* name = node.find("name")) spec.name = name->text();
  if (const Node* hidden = node.find("hidden")) spec.is_hidden = hidden->flag();
  if (const Node* limits = node.find("limits")) spec.holds_limits = limits->flag();
  if (const Node* lanes = node.find("lanes")) spec.lanes = read_lanes(*lanes);
  if (const Node* set = node.find("set"))
    std::ranges::transform(set->table(), std::back_inserter(spec.sets), read_set);
  return spec;
}

void read_program(const Node& root, const fs::path& folder, Assignment& assignment) {
  const Node& name = root.at("program");
  assignment.program = folder / name.text();
  std::error_code ignored;
  if (!api_of_program(*assignment.program) || !fs::is_regular_file(*assignment.program, ignored))
    name.fail("it must name a .cu, or a Vulkan program's .cpp, in the assignment's folder");
  assignment.relative_tolerance = read_amount(root, "rtol", 0);
  for (const auto& [cost, most] : read_limits(root, NumberReader{.names = {}}))
    assignment.limits[cost] = most.integer({}, 0, kLargestInteger);
}

}  // namespace

std::optional<Api> api_of_program(const fs::path& source) {
  if (source.extension() == ".cu") return Api::cuda;
  return source.extension() == ".cpp" ? std::optional(Api::vulkan) : std::nullopt;
}

std::vector<fs::path> shaders_of_program(const fs::path& source) {
  std::vector<fs::path> shaders;
  if (api_of_program(source) != Api::vulkan) return shaders;
  std::error_code unread;  // Reading the program itself says so.
  for (const auto& entry : fs::directory_iterator(whole_path(source).parent_path(), unread)) {
    if (entry.path().extension() == ".comp") shaders.push_back(entry.path());
  }
  std::ranges::sort(shaders);
  return shaders;
}

Assignment read_assignment(const fs::path& what) {
  std::error_code ignored;
  const fs::path folder = fs::is_directory(what, ignored) ? what : what.parent_path();
  Assignment assignment;
  if (!fs::exists(folder / kAssignmentName, ignored)) return assignment;

  const Node root = read_toml(folder / kAssignmentName);
  if (root.find("program") != nullptr) {
    root.allow_keys({"require", "profile", "case", "program", "rtol", "limits"});
    read_program(root, folder, assignment);
  } else {
    if (const Node* limits = root.find("limits"))
      limits->fail("a pair has its limits in pair.toml");
    root.allow_keys({"require", "profile", "case", "program", "keep_input"});
  }
  assignment.required = read_texts(root, "require");
  assignment.kept_inputs = read_texts(root, "keep_input");
  if (const Node* profile = root.find("profile"))
    assignment.profile = Profile::named(profile->text()).name;
  if (const Node* cases = root.find("case")) {
    for (const Node& node : cases->one_or_more())
      assignment.cases.push_back(read_case(node, assignment));
  }
  return assignment;
}

}  // namespace lanewise
