#include "verify/pair/pair_cases.hpp"

#include "common/error.hpp"
#include "common/io/image_file.hpp"
#include "common/lists.hpp"
#include "common/plan/includes.hpp"
#include "common/text.hpp"
#include "verify/pair/scope.hpp"
#include "verify/pair/sources.hpp"

namespace lanewise {
namespace {

namespace fs = std::filesystem;

Settings sizes_from(const Array& array, const Expression& count, const Manifest& manifest) {
  const std::vector<std::string> factors = split(count.text(), '*');
  const Shape extents = factors.size() == 1 ? Shape{array.count()} : array.shape;
  if (extents.size() != factors.size()) return {};
  Settings sizes;
  for (std::size_t axis = 0; axis < extents.size(); ++axis) {
    const std::string name(trimmed(factors[axis]));
    if (manifest.param(name) == nullptr) return {};
    sizes.push_back({name, static_cast<i64>(extents[axis])});
  }
  return sizes;
}

Settings sizes_from(const Array& array, const ImageSpec& image, const Manifest& manifest) {
  const std::vector<u32> size = size_of_image(array, *image.shape.format);
  Settings sizes;
  for (std::size_t axis = 0; size.size() == image.size.size() && axis < size.size(); ++axis) {
    const std::string name(trimmed(image.size[axis].text()));
    if (manifest.param(name) != nullptr) sizes.push_back({name, i64{size[axis]}});
  }
  return sizes;
}

// What --set gave, with the type that the manifest gives the param.
Value as_declared(const Value& given, const std::vector<Value>& declared) {
  const long double number = magnitude_of(given);
  const auto is_float = [](const Value& value) { return std::holds_alternative<double>(value); };
  const auto same = std::ranges::find(declared, number, magnitude_of);
  if (same != declared.end() ? is_float(*same) : std::ranges::any_of(declared, is_float)) {
    return static_cast<double>(number);
  }
  return Element::exactly(ElementType::of<i64>(), number) ? Value(static_cast<i64>(number)) : given;
}

}  // namespace

bool names_pair(const std::string& what) {
  std::error_code ignored;
  return what.ends_with(".toml") || what.starts_with('.') || what.starts_with('/') ||
         what.ends_with('/') || fs::exists(fs::path(what) / kManifestName, ignored);
}

PairCases::PairCases(std::string what) : what_(std::move(what)), manifest_(read_manifest(what_)) {
  // So that no output replaces a header, even one that the compiler never gets to.
  for (const PassSpec& pass : manifest_.passes) {
    for (const Api api : kApis) {
      const auto& side = pass.sides[api];
      if (side && side->compiler != Compiler::none) {
        scan_includes(load_code(*side));
      }
    }
  }
}

std::vector<std::string> PairCases::input_buffers() const {
  std::vector<std::string> names;
  for (const BufferSpec& spec : manifest_.buffers) {
    if (spec.fill || spec.file) names.push_back(spec.name);
  }
  return names;
}

void PairCases::set(const std::string& param, const std::vector<std::string>& texts) {
  if (values_.contains(param)) {
    throw InputError("{0} is set twice; to sweep it, write --set {0}=A,B", param);
  }
  for (const std::string& text : texts) {
    const auto size = parse_size(text);
    const Value value = size ? *size : Expression(text, "--set " + param).evaluate({});
    add_once(values_[param], value);
  }
}

void PairCases::feed(const std::string& buffer, const std::string& file) {
  if (!inputs_.emplace(buffer, file).second) {
    throw InputError("buffer '{}' is given two files; keep one --input for it", buffer);
  }
  const BufferSpec& spec = *manifest_.buffer(buffer);
  const Array array = spec.load(file);
  if (!spec.count) return;
  for (const auto& [name, value] : spec.image ? sizes_from(array, *spec.image, manifest_)
                                              : sizes_from(array, *spec.count, manifest_)) {
    const std::vector<Value> only{value};
    if (values_.try_emplace(name, only).first->second == only) continue;
    throw InputError(
        "sizes follow the file, and {} makes {}={}, which --set or another file contradicts", file,
        name, to_string(value));
  }
}

std::vector<Value> PairCases::values_of(const ParamSpec& param, const Scope& scope) const {
  std::vector<Value> declared;
  declared.reserve(param.values.size());
  for (const Expression& value : param.values) declared.push_back(value.evaluate(scope.values()));
  if (!values_.contains(param.name)) return declared;
  std::vector<Value> values;
  for (const Value& given : values_.at(param.name)) add_once(values, as_declared(given, declared));
  return values;
}

std::vector<Case> PairCases::cases(Case model, u32 subgroup_size) const {
  model.exercise = manifest_.name;
  model.variant = "default";
  model.pair = what_;
  model.inputs = inputs_;
  for (const Api api : kApis) {
    model.sides[api] = std::ranges::any_of(
        manifest_.passes, [&](const PassSpec& pass) { return pass.sides[api].has_value(); });
  }
  if (model.lanes.empty()) model.lanes = manifest_.lanes;
  std::vector<std::pair<Case, Scope>> partial{{model, Scope(subgroup_size)}};
  for (const ParamSpec& param : manifest_.params) {
    const bool is_set = values_.contains(param.name);
    std::vector<std::pair<Case, Scope>> extended;
    for (const auto& [request, scope] : partial) {
      const std::vector<Value> values = values_of(param, scope);
      for (const Value& value : values) {
        auto& [next, next_scope] = extended.emplace_back(request, scope);
        next_scope.add(param, value);
        if (is_set || values.size() > 1) next.chosen.push_back({param.name, value});
      }
      if (extended.size() > kMaxCases) {
        throw InputError("the sweep of {} has over {} cases; set fewer values", what_, kMaxCases);
      }
    }
    partial = std::move(extended);
  }
  std::vector<Case> all;
  all.reserve(partial.size());
  for (const auto& [request, scope] : partial) all.emplace_back(request).params = scope.params();
  return all;
}

}  // namespace lanewise
