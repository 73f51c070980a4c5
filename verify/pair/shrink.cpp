#include "verify/pair/shrink.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <set>

#include "verify/pair/scope.hpp"

namespace lanewise {
namespace {

class Shrinker {
 public:
  Shrinker(const Case& failed, const Finding& finding, u32 subgroup_size,
           const std::function<Result(const Case&)>& run)
      : manifest_(read_manifest(failed.pair)),
        finding_(finding),
        subgroup_size_(subgroup_size),
        run_(run),
        best_(failed) {
    best_.save_to.reset();
  }

  Case shrink(const std::set<std::string>& held) && {
    if (rests_on_a_file()) return std::move(best_);
    for (const ParamSpec* param : size_params(manifest_, best_.chosen)) {
      if (!held.contains(param->name)) shrink_param(*param);
    }
    return std::move(best_);
  }

 private:
  // An `expected` file answers no other size, so the sides would have to differ without it.
  [[nodiscard]] bool rests_on_a_file() const {
    const BufferSpec* buffer = manifest_.buffer(finding_.buffer);
    if (finding_.kind != FindingKind::differs || buffer == nullptr || !buffer->expected ||
        best_.is_searched || (best_.run_reference && !manifest_.reference.empty()))
      return false;
    Case without_file = best_;
    without_file.is_searched = true;
    return !best_.sides.cuda || !best_.sides.vulkan ||
           !has_alike(run_(without_file).findings, finding_);
  }

  // Tries 1, 2, 3, 4, 5, 8, 9, 16, 17... steps, since faults gather at and just past powers of
  // two. Then it bisects between the last that passed and the first that failed.
  void shrink_param(const ParamSpec& param) {
    const Scope scope(manifest_, best_.chosen, subgroup_size_);
    const auto* size = std::get_if<i64>(find(scope.values(), param.name));
    if (size == nullptr) return;
    const i64 step =
        param.multiple_of ? param.multiple_of->integer(scope.values(), 1, kLargestInteger) : 1;
    const long double min = param.min ? magnitude_of(param.min->evaluate(scope.values())) : 1;
    const auto fails = [&](i64 steps) { return try_size(param.name, steps * step); };

    const auto least = static_cast<i64>(std::ceil(std::max(min, 0.0L) / step));
    i64 passing = least - 1;
    i64 failing = *size / step;
    for (i64 steps = least; steps < failing;) {
      (fails(steps) ? failing : passing) = steps;
      steps =
          static_cast<i64>(std::has_single_bit<u64>(steps) ? steps + 1 : std::bit_ceil<u64>(steps));
      if (steps <= 0) break;
    }
    while (failing - passing > 1) {
      const i64 middle = passing + (failing - passing) / 2;
      (fails(middle) ? failing : passing) = middle;
    }
  }

  // Keeps the case if it has less data and still fails.
  bool try_size(const std::string& param, i64 size) {
    if (gave_up_) return false;
    Case trial = best_;
    std::erase_if(trial.chosen, [&](const Setting& setting) { return setting.name == param; });
    trial.chosen.push_back({param, size});
    try {
      if (elements(trial) >= elements(best_)) return false;
      trial.params = Scope(manifest_, trial.chosen, subgroup_size_).params();
    } catch (const InputError&) {
      return false;  // The manifest does not allow that size.
    }
    const Result result = run_(trial);
    gave_up_ = result.error_code == ExitCode::environment;  // One hang is enough to wait for.
    const bool alike = has_alike(result.findings, finding_);
    if (alike) best_ = std::move(trial);
    return alike;
  }

  [[nodiscard]] long double elements(const Case& request) const {
    const Scope scope(manifest_, request.chosen, subgroup_size_);
    long double total = 0;
    for (const BufferSpec& buffer : manifest_.buffers) {
      if (buffer.count) total += magnitude_of(buffer.count->evaluate(scope.values()));
    }
    return total;
  }

  Manifest manifest_;
  const Finding& finding_;
  u32 subgroup_size_;
  const std::function<Result(const Case&)>& run_;
  Case best_;
  bool gave_up_ = false;
};

}  // namespace

bool has_alike(std::span<const Finding> findings, const Finding& finding) {
  return std::ranges::any_of(findings, [&](const Finding& other) {
    return other.kind == finding.kind && other.buffer == finding.buffer;
  });
}

Case shrink(const Case& failed, const Finding& finding, u32 subgroup_size,
            const std::function<Result(const Case&)>& run, const std::set<std::string>& held) {
  return Shrinker(failed, finding, subgroup_size, run).shrink(held);
}

}  // namespace lanewise
