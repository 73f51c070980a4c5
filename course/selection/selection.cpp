#include "course/selection/selection.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <cctype>
#include <charconv>

#include "common/error.hpp"
#include "common/io/array_file.hpp"
#include "common/lists.hpp"
#include "common/text.hpp"
#include "course/selection/planners.hpp"
#include "course/selection/tuning.hpp"

namespace lanewise {
namespace {

std::vector<NamedVariant> all_variants() {
  std::vector<NamedVariant> all;
  for (const Exercise& exercise : catalog()) {
    for (const Variant& variant : exercise.variants) all.push_back({&exercise, &variant});
  }
  return all;
}

std::pair<std::string, std::string> split_assignment(const std::string& text,
                                                     std::string_view form) {
  const std::size_t equals = text.find('=');
  if (equals == std::string::npos || equals == 0 || equals + 1 == text.size()) {
    throw InputError("'{}' is not of the form {}", text, form);
  }
  return {text.substr(0, equals), text.substr(equals + 1)};
}

// "1,000" would be a sweep of 1 and 0.
std::vector<std::string> split_sweep(const std::string& name, const std::string& list) {
  std::vector<std::string> texts = split(list, ',');
  for (const std::string& text : std::span(texts).subspan(1)) {
    if (text.size() < 2 || text[0] != '0' || std::isdigit(static_cast<u8>(text[1])) == 0) continue;
    throw InputError(
        "--set {}={}: '{}' has a leading zero; a comma separates the values of a sweep, so write a "
        "number without one",
        name, list, text);
  }
  return texts;
}

// "1e3" is "1000".
std::string whole_if_possible(const std::string& text) {
  double number = 0;
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, number);
  if (parse_integer(text) || error != std::errc{} || stop != end) return text;
  const auto whole = Element::exactly(ElementType::of<i64>(), number);
  return whole ? whole->to_string() : text;
}

std::vector<Value> parse_values(const Param& param, const std::vector<std::string>& texts) {
  std::vector<Value> values;
  for (const std::string& text : texts) add_once(values, param.parse(whole_if_possible(text)));
  return values;
}

// A folder with no manifest is a pair that cannot be read, unless an exercise has its name.
bool is_meant_as_pair(const std::string& what) {
  std::error_code ignored;
  const std::string exercise = what.substr(0, what.find('/'));
  return names_pair(what) || (std::filesystem::is_directory(what, ignored) &&
                              std::ranges::count(catalog(), exercise, &Exercise::name) == 0);
}

// A tuning was measured with the other numbers at their defaults, and may not even fit with others.
bool suits(const TunedParams& tuned, const Variant& variant,
           const std::map<std::string, std::vector<Value>>& set) {
  return std::ranges::none_of(variant.params, [&](const Param& param) {
    const auto values = set.find(param.name);
    if (values == set.end() || param.is_size) return false;
    return find(tuned.params, param.name) != nullptr ||
           std::holds_alternative<i64>(values->second.front());
  });
}

[[noreturn]] void fail_unknown(std::string_view kind, const std::string& name,
                               const std::vector<std::string>& known) {
  throw InputError("nothing selected has the {} '{}'{}; {}", kind, name, suggestion(name, known),
                   known.empty() ? "see `lanewise list`" : "there are: " + join(known));
}

}  // namespace

std::vector<NamedVariant> match_variants(const std::vector<std::string>& patterns) {
  const std::vector<NamedVariant> all = all_variants();
  std::vector<NamedVariant> matched;
  for (const std::string& pattern : patterns) {
    bool found = false;
    std::vector<std::string> known;
    for (const NamedVariant& named : all) {
      known.push_back(pattern.find('/') == std::string::npos ? named.exercise->name : named.name());
      if (fnmatch(pattern.c_str(), known.back().c_str(), 0) != 0) continue;
      found = true;
      add_once(matched, named);
    }
    if (!found) {
      throw InputError(
          "no exercise matches '{}'{}; `lanewise list` names them all, and `run` and `check` also "
          "take a folder with a pair.toml. A whole program is for `explain` and `new --from`",
          pattern, suggestion(pattern, known));
    }
  }
  return matched;
}

std::vector<NamedVariant> match_one_exercise(const std::string& pattern) {
  std::vector<NamedVariant> matched = match_variants({pattern});
  if (matched.front().exercise != matched.back().exercise) {
    throw InputError("'{}' matches several exercises; name one, such as {}", pattern,
                     matched.front().exercise->name);
  }
  return matched;
}

Selection::Selection(SelectionOptions options) : options_(std::move(options)) {
  std::vector<std::string> patterns;
  for (const std::string& what : options_.what) {
    if (is_meant_as_pair(what)) {
      add_pair(what);
    } else {
      patterns.push_back(what);
    }
  }
  for (const NamedVariant& named :
       options_.what.empty() ? all_variants() : match_variants(patterns)) {
    if (!options_.what.empty() || named.exercise->runs_by_default) variants_.push_back({named});
  }
  if (options_.what.size() == 1 && !unreadable_.empty() && !options_.keeps_results) {
    throw InputError("{}", unreadable_.front().unreadable);
  }
  for (const std::string& assignment : options_.sets) apply_set(assignment);
  for (const std::string& assignment : options_.inputs) apply_input(assignment);
}

Case Selection::model() const {
  return {.seed = options_.seed,
          .timed = options_.timed,
          .save_to = options_.save_to,
          .run_reference = options_.run_reference,
          .lanes = options_.lanes,
          .counts_lines = options_.counts_lines,
          .traced = options_.traced};
}

void Selection::add_pair(const std::string& what) {
  std::optional<PairCases> added;
  try {
    added.emplace(what);
  } catch (const InputError& cause) {
    unreadable_.push_back(unreadable_case(what, cause));
    return;
  }
  for (const PairCases& other : pairs_) {
    if (std::filesystem::equivalent(other.manifest().path, added->manifest().path)) return;
    if (options_.save_to && other.manifest().name == added->manifest().name) {
      throw InputError("--save would put two pairs named '{}' in one folder; rename one",
                       added->manifest().name);
    }
  }
  pairs_.push_back(*std::move(added));
}

Case Selection::unreadable_case(const std::string& what, const InputError& cause) const {
  return {.exercise = default_name(what),
          .variant = "default",
          .seed = options_.seed,
          .pair = what,
          .unreadable = cause.what()};
}

void Selection::apply_set(const std::string& assignment) {
  const auto [name, list] =
      split_assignment(assignment, "NAME=VALUE[,VALUE...], which --set takes");
  const std::vector<std::string> texts = split_sweep(name, list);
  std::vector<std::string> known;
  for (ChosenVariant& chosen_variant : variants_) {
    for (const Param& param : chosen_variant.named.variant->params) {
      add_once(known, param.name);
      if (param.name != name) continue;
      if (chosen_variant.values.contains(name)) {
        throw InputError("{0} is set twice; to sweep it, write --set {0}=A,B", name);
      }
      try {
        chosen_variant.values[name] = parse_values(param, texts);
      } catch (const InputError& error) {
        throw InputError("{}: {}", chosen_variant.named.name(), error.what());
      }
      if (options_.save_to && chosen_variant.values[name].size() > 1) {
        throw InputError("--save keeps one case, and {} is swept; give it one value", name);
      }
    }
  }
  for (PairCases& pair : pairs_) {
    for (const ParamSpec& param : pair.manifest().params) add_once(known, param.name);
    if (pair.manifest().param(name) != nullptr) pair.set(name, texts);
  }
  if (std::ranges::count(known, name) == 0 && unreadable_.empty())
    fail_unknown("param", name, known);
}

void Selection::apply_input(const std::string& assignment) {
  const auto [buffer, path] = split_assignment(assignment, "BUFFER=FILE, which --input takes");
  std::vector<std::string> known;
  std::map<std::string, Shape> shapes;  // by element type, so that the file is read once for each
  for (ChosenVariant& chosen_variant : variants_) {
    for (const FileInput& input : chosen_variant.named.variant->inputs) {
      add_once(known, input.buffer);
      if (input.buffer != buffer) continue;
      if (!chosen_variant.inputs.emplace(buffer, path).second) {
        throw InputError("buffer '{}' is given two files; keep one --input for it", buffer);
      }
      const std::string type = input.type.name();
      if (!shapes.contains(type)) shapes[type] = load_array(path, input.type).shape;
      try {
        follow_file(chosen_variant, input.params(shapes[type]), path);
      } catch (const InputError& error) {
        throw InputError("{} cannot use {}: {}", chosen_variant.named.name(), path, error.what());
      }
    }
  }
  for (PairCases& pair : pairs_) {
    const std::vector<std::string> fed = pair.input_buffers();
    for (const std::string& name : fed) add_once(known, name);
    if (std::ranges::count(fed, buffer) > 0) pair.feed(buffer, path);
  }
  if (std::ranges::count(known, buffer) == 0 && unreadable_.empty())
    fail_unknown("input buffer", buffer, known);
}

void Selection::follow_file(ChosenVariant& chosen_variant, const Settings& sizes,
                            const std::string& path) {
  for (const auto& [name, value] : sizes) {
    std::ranges::find(chosen_variant.named.variant->params, name, &Param::name)
        ->require_allowed(value);
    const std::vector<Value> only{value};
    if (chosen_variant.values.try_emplace(name, only).first->second != only) {
      throw InputError(
          "sizes follow the file, and {} makes {}={}, which --set or another file contradicts",
          path, name, to_string(value));
    }
  }
}

std::vector<Settings> Selection::combinations(const ChosenVariant& chosen_variant,
                                              const Device& device, bool uses_tuning) {
  const Variant& variant = *chosen_variant.named.variant;
  std::optional<CardTuning> tuning;
  if (uses_tuning && !variant.tunable.knobs.empty()) tuning.emplace(device);
  const auto tuned_value = [&](const Param& param, const Settings& sizes) -> const Value* {
    const TunedParams* tuned =
        tuning ? tuning->find(chosen_variant.named.name(), variant, sizes) : nullptr;
    if (tuned == nullptr || !suits(*tuned, variant, chosen_variant.values)) return nullptr;
    return find(tuned->params, param.name);
  };
  std::vector<Settings> product(1);
  for (const Param& param : variant.params) {
    const auto chosen = chosen_variant.values.find(param.name);
    const auto values =
        chosen == chosen_variant.values.end() ? param.defaults(device) : chosen->second;
    if (product.size() * values.size() > kMaxCases) {
      throw InputError("the sweep of {} has over {} cases; set fewer values",
                       chosen_variant.named.name(), kMaxCases);
    }
    product = crossed(product, param.name, values);
    if (chosen != chosen_variant.values.end()) continue;
    for (Settings& settings : product) {
      if (param.fit) settings.back().value = param.fit(settings, device);
      if (const Value* value = tuned_value(param, settings)) settings.back().value = *value;
    }
  }
  return product;
}

std::vector<Case> Selection::cases(const Device& device, const Device& sizing) const {
  const bool with_edges = !options_.timed && options_.sets.empty() && options_.inputs.empty();
  std::vector<Case> cases;
  for (const ChosenVariant& chosen_variant : variants_) {
    std::vector<Settings> all =
        combinations(chosen_variant, sizing, options_.uses_tuning && sizing.kind == device.kind);
    const std::size_t main_cases = all.size();
    if (with_edges) {
      for (const Settings& edge : chosen_variant.named.variant->edges)
        add_once(all, with(all[0], edge));
    }
    for (std::size_t i = 0; i < all.size(); ++i) {
      Case& added = cases.emplace_back(model());
      added.exercise = chosen_variant.named.exercise->name;
      added.variant = chosen_variant.named.variant->name;
      added.params = all[i];
      added.edge = i >= main_cases;
      for (const Param& param : chosen_variant.named.variant->params) {
        const bool is_default = !chosen_variant.values.contains(param.name) &&
                                *find(all[i], param.name) == *find(all[0], param.name);
        if (is_default && !param.is_size && param.defaults(sizing).size() == 1)
          added.tuned.insert(param.name);
      }
      added.inputs = chosen_variant.inputs;
      if (i > 0) added.save_to.reset();
    }
  }
  for (const PairCases& pair : pairs_) {
    std::ranges::move(cases_of(pair, device.subgroup_size), std::back_inserter(cases));
  }
  cases.insert(cases.end(), unreadable_.begin(), unreadable_.end());
  for (Case& request : cases) request.planner = &planner_of(request);
  return cases;
}

std::vector<Case> Selection::cases_of(const PairCases& pair, u32 subgroup_size) const {
  std::vector<Case> cases;
  try {
    cases = pair.cases(model(), subgroup_size);
  } catch (const InputError& cause) {
    if (options_.what.size() == 1 && !options_.keeps_results) throw;
    return {unreadable_case(pair.what(), cause)};
  }
  if (options_.save_to && cases.size() > 1) {
    throw InputError("--save keeps one case, and {} is swept; give each list one value with --set",
                     pair.what());
  }
  return cases;
}

std::string name_set_by(const std::string& assignment) {
  return assignment.substr(0, assignment.find('='));
}

}  // namespace lanewise
