#include <fnmatch.h>

#include <limits>
#include <nlohmann/json.hpp>

#include "cli/commands.hpp"
#include "common/result/json.hpp"
#include "common/text.hpp"
#include "course/lessons/programs.hpp"
#include "course/lessons/small_case.hpp"
#include "report/text/terminal.hpp"

namespace lanewise::cli {
namespace {

// `list` opens no device, and shows the defaults of a GPU on which everything fits.
std::vector<Value> defaults_of(const Param& param) {
  Device gpu = nominal_device();
  gpu.kind = DeviceKind::discrete;
  gpu.memory_bytes = gpu.max_buffer_bytes = std::numeric_limits<u64>::max();
  return param.defaults(gpu);
}

std::string describe_defaults(const Param& param) {
  std::vector<std::string> values;
  for (const Value& value : defaults_of(param)) values.push_back(to_string(value));
  return param.name + "=" + join(values, ",");
}

// With `in_detail`, each param has a line that says what it takes.
Table::Row variant_row(const NamedVariant& named, bool in_detail) {
  Table::Row row{{{"  " + named.name()}, {named.variant->summary}}};
  std::vector<std::string> words;
  words.reserve(named.variant->params.size());
  for (const Param& param : named.variant->params) {
    words.push_back(describe_defaults(param) + (in_detail ? " (" + param.allowed() + ")" : ""));
  }
  for (const FileInput& input : named.variant->inputs) {
    words.push_back(fmt::format("--input {}=FILE{}", input.buffer,
                                in_detail ? " (" + input.type.name() + ")" : ""));
  }
  row.remarks.push_back({join(words, in_detail ? "\n" : " "), Tone::dim});
  return row;
}

bool names_an_exercise(const std::string& pattern) {
  return std::ranges::any_of(catalog(), [&](const Exercise& exercise) {
    return ::fnmatch(pattern.c_str(), exercise.name.c_str(), 0) == 0;
  });
}

Json encode_variant(const Variant& variant) {
  Json params = Json::object();
  for (const Param& param : variant.params) {
    Json& entry = params[param.name];
    for (const Value& value : defaults_of(param)) entry["default"].push_back(encode(value));
    for (const Value& value : param.choices) entry["choices"].push_back(encode(value));
    if (param.choices.empty()) entry.update({{"min", param.min}, {"max", param.max}});
  }
  Json inputs = Json::object();
  for (const FileInput& input : variant.inputs) inputs[input.buffer] = input.type.name();
  return {{"name", variant.name},
          {"summary", variant.summary},
          {"params", params},
          {"inputs", inputs},
          {"about", variant.about}};
}

}  // namespace

ExitCode list(const ListOptions& options) {
  require_json_writable(options.json);
  Table table({{""}, {""}});
  Json exercises = Json::array();
  const std::vector<std::string> patterns =
      options.what.empty() ? std::vector<std::string>{"*"} : options.what;
  std::vector<std::string> of_exercises = patterns;
  Json programs = Json::array();
  for (const CourseProgram& program : course_programs()) {
    const auto names_it = [&](const std::string& pattern) {
      return ::fnmatch(pattern.c_str(), program.name.c_str(), 0) == 0;
    };
    if (std::ranges::none_of(patterns, names_it)) continue;
    table.add({{{program.name, Tone::heading}, {program.summary(), Tone::heading}}});
    programs.push_back(
        {{"name", program.name}, {"summary", program.summary()}, {"files", program.files}});
    std::erase_if(of_exercises, [&](const std::string& pattern) {
      return names_it(pattern) && !names_an_exercise(pattern);
    });
  }
  const Exercise* current = nullptr;
  for (const NamedVariant& named : match_variants(of_exercises)) {
    if (std::exchange(current, named.exercise) != named.exercise) {
      table.add({{{current->name, Tone::heading}, {current->summary, Tone::heading}}});
      exercises.push_back({{"name", current->name}, {"summary", current->summary}});
    }
    table.add(variant_row(named, !options.what.empty()));
    exercises.back()["variants"].push_back(encode_variant(*named.variant));
  }
  print_unless_json(options.json, table.render(Style::of(stdout)));
  if (options.json)
    write_json(*options.json,
               {{"schema", kResultsSchema}, {"exercises", exercises}, {"programs", programs}});
  return ExitCode::passed;
}

}  // namespace lanewise::cli
