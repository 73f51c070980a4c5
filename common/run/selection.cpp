#include "common/run/selection.hpp"

#include <fnmatch.h>

#include <algorithm>

#include "common/error.hpp"
#include "common/io/array_file.hpp"
#include "common/lists.hpp"
#include "common/text.hpp"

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

std::vector<Value> parse_values(const Param& param, std::string_view list) {
  std::vector<Value> values;
  for (const std::string& text : split(list, ',')) add_once(values, param.parse(text));
  return values;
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
          "take a folder with a pair.toml",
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
    if (names_pair(what)) {
      add_pair(what);
    } else {
      patterns.push_back(what);
    }
  }
  for (const NamedVariant& named :
       options_.what.empty() ? all_variants() : match_variants(patterns)) {
    if (!options_.what.empty() || named.exercise->runs_by_default) variants_.push_back({named});
  }
  for (const std::string& assignment : options_.sets) apply_set(assignment);
  for (const std::string& assignment : options_.inputs) apply_input(assignment);
}

void Selection::add_pair(const std::string& what) {
  PairCases added(what);
  for (const PairCases& other : pairs_) {
    if (std::filesystem::equivalent(other.manifest().path, added.manifest().path)) return;
    if (options_.save_to && other.manifest().name == added.manifest().name) {
      throw InputError("--save would put two pairs named '{}' in one folder; rename one",
                       added.manifest().name);
    }
  }
  pairs_.push_back(std::move(added));
}

void Selection::apply_set(const std::string& assignment) {
  const auto [name, list] =
      split_assignment(assignment, "NAME=VALUE[,VALUE...], which --set takes");
  std::vector<std::string> known;
  for (ChosenVariant& chosen_variant : variants_) {
    for (const Param& param : chosen_variant.named.variant->params) {
      add_once(known, param.name);
      if (param.name != name) continue;
      if (chosen_variant.values.contains(name)) {
        throw InputError("{0} is set twice; to sweep it, write --set {0}=A,B", name);
      }
      try {
        chosen_variant.values[name] = parse_values(param, list);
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
    if (pair.manifest().param(name) != nullptr) pair.set(name, split(list, ','));
  }
  if (std::ranges::count(known, name) == 0) fail_unknown("param", name, known);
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
  if (std::ranges::count(known, buffer) == 0) fail_unknown("input buffer", buffer, known);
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
                                              const Device& device) {
  std::vector<Settings> product(1);
  for (const Param& param : chosen_variant.named.variant->params) {
    const auto chosen = chosen_variant.values.find(param.name);
    const auto values =
        chosen == chosen_variant.values.end() ? param.defaults(device) : chosen->second;
    if (product.size() * values.size() > kMaxCases) {
      throw InputError("the sweep of {} has over {} cases; set fewer values",
                       chosen_variant.named.name(), kMaxCases);
    }
    product = crossed(product, param.name, values);
    if (!param.fit || chosen != chosen_variant.values.end()) continue;
    for (Settings& settings : product) settings.back().value = param.fit(settings, device);
  }
  return product;
}

std::vector<Case> Selection::cases(const Device& device, const Device& sizing) const {
  const bool with_edges = !options_.timed && options_.sets.empty() && options_.inputs.empty();
  std::vector<Case> cases;
  for (const ChosenVariant& chosen_variant : variants_) {
    std::vector<Settings> all = combinations(chosen_variant, sizing);
    const std::size_t main_cases = all.size();
    if (with_edges) {
      for (const Settings& edge : chosen_variant.named.variant->edges)
        add_once(all, with(all[0], edge));
    }
    for (std::size_t i = 0; i < all.size(); ++i) {
      cases.push_back({chosen_variant.named.exercise->name, chosen_variant.named.variant->name,
                       all[i], i >= main_cases, options_.seed, options_.timed,
                       chosen_variant.inputs, i == 0 ? options_.save_to : std::nullopt});
    }
  }
  const Case model{.seed = options_.seed,
                   .timed = options_.timed,
                   .save_to = options_.save_to,
                   .run_reference = options_.run_reference};
  for (const PairCases& pair : pairs_) {
    std::ranges::move(pair.cases(model, device.subgroup_size), std::back_inserter(cases));
  }
  return cases;
}

}  // namespace lanewise
