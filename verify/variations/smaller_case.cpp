#include "verify/variations/smaller_case.hpp"

#include <cmath>
#include <numeric>

#include "common/run/run_case.hpp"
#include "verify/pair/scope.hpp"

namespace lanewise {
namespace {

// Keeps what is left over past whole blocks, since that is where faults gather.
i64 about_half(i64 size, i64 step) {
  constexpr i64 kLargestBlock = 1024;
  const i64 unit = std::lcm(step, kLargestBlock);
  return size >= 2 * unit ? size / unit / 2 * unit + size % unit : (size / step + 1) / 2 * step;
}

bool has_files_of_other_sizes(const Manifest& manifest, const Scope& before, const Scope& after) {
  return std::ranges::any_of(manifest.buffers, [&](const BufferSpec& buffer) {
    return buffer.file && (!buffer.count || buffer.count->evaluate(before.values()) !=
                                                buffer.count->evaluate(after.values()));
  });
}

// Halves the largest size that has a `min`. Nothing else says that the code is meant for less.
bool halve_pair(const Manifest& manifest, Case& request) {
  const Scope scope(manifest, request.chosen, kWarpLanes);
  std::optional<Case> best;
  i64 largest = 1;
  for (const ParamSpec* param : size_params(manifest, request.chosen)) {
    const auto* size = std::get_if<i64>(find(scope.values(), param->name));
    if (size == nullptr || *size <= largest || !param->min) continue;
    try {
      const i64 step =
          param->multiple_of ? param->multiple_of->integer(scope.values(), 1, kMaxSize) : 1;
      const long double min = std::max(magnitude_of(param->min->evaluate(scope.values())), 1.0L);
      const i64 least = static_cast<i64>(std::ceil(min / step)) * step;
      Case trial = request;
      std::erase_if(trial.chosen,
                    [&](const Setting& setting) { return setting.name == param->name; });
      trial.chosen.push_back({param->name, std::max(least, about_half(*size, step))});
      const Scope halved(manifest, trial.chosen, kWarpLanes);
      if (extent_of(manifest, halved) >= extent_of(manifest, scope) ||
          has_files_of_other_sizes(manifest, scope, halved))
        continue;
      trial.params = halved.params();
      best = std::move(trial);
      largest = *size;
    } catch (const InputError&) {
      // The manifest does not allow that size.
    }
  }
  if (best) request = *best;
  return best.has_value();
}

std::optional<Case> smaller_pair(Case request, double factor) {
  const Manifest manifest = read_manifest(request.pair);
  const auto extent = [&] { return extent_of(manifest, {manifest, request.chosen, kWarpLanes}); };
  const long double wanted = extent() / factor;
  if (!halve_pair(manifest, request)) return std::nullopt;
  while (extent() > wanted && halve_pair(manifest, request)) {
  }
  return request;
}

bool halve_exercise(Case& request) {
  Setting largest{"", i64{1}};
  for (const Param& param : variant_of(request).params) {
    const Value& size = *find(request.params, param.name);
    if (param.is_size && size > largest.value && about_half(std::get<i64>(size), 1) >= param.min)
      largest = {param.name, size};
  }
  if (largest.name.empty()) return false;
  request.params =
      with(request.params, {{largest.name, about_half(std::get<i64>(largest.value), 1)}});
  return true;
}

}  // namespace

std::optional<Case> smaller_case(Case request, double factor) {
  if (!request.inputs.empty() || request.save_to || request.grading) return std::nullopt;
  if (!request.pair.empty()) return smaller_pair(std::move(request), factor);
  if (!halve_exercise(request)) return std::nullopt;
  for (double done = 2; done < factor && halve_exercise(request);) done *= 2;
  return request;
}

std::string changed_params(const Case& smaller, const Case& original) {
  Settings changed = smaller.params;
  std::erase_if(changed, [&](const Setting& setting) {
    return std::ranges::count(original.params, setting) > 0 ||
           original.tuned.contains(setting.name);
  });
  return to_string(changed);
}

}  // namespace lanewise
