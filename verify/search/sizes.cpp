#include "verify/search/sizes.hpp"

#include <cmath>

#include "common/error.hpp"
#include "common/lists.hpp"

namespace lanewise {
namespace {

long double value_in(const Settings& params, const ParamSpec& param) {
  return magnitude_of(*find(params, param.name));
}

// Nothing for one that needs the index of a repeat.
std::optional<Value> value_if_known(const Expression& number, const Scope& scope) {
  try {
    return number.evaluate(scope.values());
  } catch (const InputError&) {
    return std::nullopt;
  }
}

void for_each_launch(const Manifest& manifest,
                     const std::function<void(const LaunchSpec&)>& visit) {
  for (const PassSpec& pass : manifest.passes) {
    for (const Api api : kApis) {
      if (pass.sides[api]) visit(*pass.sides[api]);
    }
  }
}

}  // namespace

SizeSpace::SizeSpace(const Manifest& manifest, Case declared, const std::set<std::string>& held)
    : manifest_(manifest), declared_(std::move(declared)), declared_scope_(scope_of(declared_)) {
  declared_.params = declared_scope_.params();
  for (const ParamSpec& param : manifest.params) {
    if ((param.min || param.max) && !is_derived(param, declared_.chosen) &&
        !held.contains(param.name) && std::isfinite(value_in(declared_.params, param)))
      params_.push_back(&param);
  }
}

Scope SizeSpace::scope_of(const Case& request) const {
  return {manifest_, request.chosen, kWarpLanes};
}

long double SizeSpace::extent(const Case& request) const {
  return std::max(extent_of(manifest_, scope_of(request)), 1.0L);
}

SizeSpace::Allowed SizeSpace::allowed(const ParamSpec& param, const Settings& scope) const {
  const Value& declared = *find(declared_.params, param.name);
  const bool is_float = std::holds_alternative<double>(declared);
  const auto limit = [&](const std::optional<Expression>& number, long double otherwise) {
    const long double given = number ? magnitude_of(number->evaluate(scope)) : otherwise;
    return std::isfinite(given) && (is_float || std::fabs(given) < 0x1p63L) ? given : otherwise;
  };
  long double low = limit(param.min, std::min(1.0L, magnitude_of(declared)));
  long double high = limit(param.max, std::max(low, magnitude_of(declared)));
  long double step = is_float ? 0 : 1;
  if (param.multiple_of) step = param.multiple_of->integer(scope, 1, kLargestInteger);
  if (step != 0) {
    low = std::ceil(low / step) * step;
    high = std::floor(high / step) * step;
  }
  return {{is_float ? ElementType::of<double>() : ElementType::of<i64>(), low, std::max(low, high)},
          step};
}

NumberRange SizeSpace::range(const ParamSpec& param, const Case& request) const {
  return allowed(param, scope_of(request).values()).range;
}

bool SizeSpace::fits_its_files(const Scope& scope) const {
  return std::ranges::all_of(manifest_.buffers, [&](const BufferSpec& buffer) {
    const bool has_file = buffer.file || declared_.inputs.contains(buffer.name);
    return !has_file || !buffer.count ||
           buffer.count->evaluate(scope.values()) ==
               buffer.count->evaluate(declared_scope_.values());
  });
}

std::optional<Case> SizeSpace::at(Case from, const Wishes& wishes) const {
  Scope scope(kWarpLanes);
  Settings chosen;
  try {
    for (const ParamSpec& param : manifest_.params) {
      const Value* given = find(from.chosen, param.name);
      Value value = given != nullptr ? *given : param.values.front().evaluate(scope.values());
      if (std::ranges::count(params_, &param) > 0) {
        const auto [range, step] = allowed(param, scope.values());
        long double wish =
            wishes.contains(param.name) ? wishes.at(param.name) : magnitude_of(value);
        if (step != 0) wish = std::round(wish / step) * step;
        wish = range.nearest(wish).value();
        value = range.type.is_float() ? Value(static_cast<double>(wish)) : static_cast<i64>(wish);
      }
      if (find(declared_.chosen, param.name) != nullptr ||
          (std::ranges::count(params_, &param) > 0 && value != *find(declared_.params, param.name)))
        chosen.push_back({param.name, value});
      scope.add(param, value);
    }
    if (!fits_its_files(scope) || extent_of(manifest_, scope) < 0) return std::nullopt;
  } catch (const InputError&) {
    return std::nullopt;
  }
  from.chosen = std::move(chosen);
  from.params = scope.params();
  return from;
}

// The largest goes first, and becomes odd, so that it leaves a part of a block.
Case SizeSpace::reduced(Case from, long double most_extent) const {
  while (extent(from) > most_extent) {
    std::optional<Case> best;
    long double largest = 0;
    for (const ParamSpec* param : params_) {
      const long double size = value_in(from.params, *param);
      auto halved = at(from, {{param->name, size > 3 ? 2 * std::floor(size / 4) + 1 : size - 1}});
      if (size <= largest || !halved || extent(*halved) >= extent(from)) continue;
      largest = size;
      best = std::move(halved);
    }
    if (!best) break;
    from = *std::move(best);
  }
  return from;
}

std::vector<long double> SizeSpace::block_extents(const Scope& scope) const {
  std::vector<long double> extents;
  for_each_launch(manifest_, [&](const LaunchSpec& launch) {
    long double threads = 1;
    for (const Expression& axis : launch.block) {
      const long double extent = magnitude_of(value_if_known(axis, scope).value_or(i64{1}));
      threads *= extent;
      add_once(extents, extent);
    }
    add_once(extents, threads);
  });
  return extents;
}

std::vector<long double> SizeSpace::telling_values(const ParamSpec& param,
                                                   const Case& request) const {
  const Scope scope = scope_of(request);
  const Allowed limits = allowed(param, scope.values());
  const long double low = limits.range.low;
  const long double high = limits.range.high;
  std::vector<long double> values;
  const auto add = [&](long double value) {
    if (value >= low && value <= high) add_once(values, value);
  };
  if (limits.step == 0) {
    for (const long double value : {0.0L, 1.0L, -1.0L, 0.5L, 2.0L}) add(value);
    for (const long double share : {0.5L, 0x1p-10L, 0.25L, 0.75L}) add(low + (high - low) * share);
    return values;
  }
  const auto add_around = [&](long double mark) {
    const long double below = std::floor(mark / limits.step) * limits.step;
    for (const long double steps : {1, -1, 0}) add(below + steps * limits.step);
  };
  const std::vector<long double> blocks = block_extents(scope);
  std::ranges::for_each(blocks, add_around);
  add_around(kWarpLanes);
  for (const long double mark : {low + 2 * limits.step, 0.0L, high}) add_around(mark);
  for (const long double block : blocks) add_around(2 * block);
  // Small and large ones take turns, so that neither is left out for want of time.
  const int top = std::ilogb(std::max(high, 1.0L));
  for (int small = 2, large = top; small <= large; ++small, --large) {
    add_around(std::ldexp(1.0L, large));
    add_around(std::ldexp(1.0L, small));
  }
  return values;
}

std::vector<long double> SizeSpace::every_value(const ParamSpec& param, const Case& request,
                                                u64 most) const {
  const auto [range, step] = allowed(param, scope_of(request).values());
  if (step == 0 || (range.high - range.low) / step >= most) return {};
  std::vector<long double> values = telling_values(param, request);
  for (u64 i = 0; range.low + i * step <= range.high; ++i) add_once(values, range.low + i * step);
  return values;
}

std::string SizeSpace::build_of(const Case& request) const {
  const Scope scope = scope_of(request);
  std::string build;
  const auto add = [&](const Template& text) {
    for (const auto& part : text.parts) {
      if (const auto* number = std::get_if<Expression>(&part))
        build += literal(value_if_known(*number, scope).value_or(i64{0})) + ' ';
    }
  };
  for_each_launch(manifest_, [&](const LaunchSpec& launch) {
    add(launch.kernel);
    for (const auto& [name, text] : launch.defines) add(text);
  });
  return build;
}

}  // namespace lanewise
