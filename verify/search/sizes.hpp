#pragma once

#include <map>

#include "common/plan/case.hpp"
#include "verify/pair/fill.hpp"
#include "verify/pair/scope.hpp"

namespace lanewise {

// The values that a manifest allows the params that declare a `min` or a `max`. One that is worked
// out from others follows them.
class SizeSpace {
 public:
  using Wishes = std::map<std::string, long double>;

  // The manifest must outlive it.
  SizeSpace(const Manifest& manifest, Case declared, const std::set<std::string>& held);

  [[nodiscard]] const std::vector<const ParamSpec*>& params() const { return params_; }

  // `from` with the allowed values that are nearest to those wished for, if there are any.
  [[nodiscard]] std::optional<Case> at(Case from, const Wishes& wishes) const;
  // With sizes halved until its extent is no more than that, as far as they can be.
  [[nodiscard]] Case reduced(Case from, long double most_extent) const;
  [[nodiscard]] long double extent(const Case& request) const;

  // Each is for the case's other params as they are.
  [[nodiscard]] NumberRange range(const ParamSpec& param, const Case& request) const;
  // Those near the ends, the warp, the block and the powers of two, the likeliest to fail first.
  [[nodiscard]] std::vector<long double> telling_values(const ParamSpec& param,
                                                        const Case& request) const;
  // Empty if there are more than `most`.
  [[nodiscard]] std::vector<long double> every_value(const ParamSpec& param, const Case& request,
                                                     u64 most) const;

  // Equal for cases that compile to the same code.
  [[nodiscard]] std::string build_of(const Case& request) const;

 private:
  struct Allowed {
    NumberRange range;
    long double step = 0;  // 0 for any float
  };

  [[nodiscard]] Allowed allowed(const ParamSpec& param, const Settings& scope) const;
  [[nodiscard]] Scope scope_of(const Case& request) const;
  [[nodiscard]] bool fits_its_files(const Scope& scope) const;
  [[nodiscard]] std::vector<long double> block_extents(const Scope& scope) const;

  const Manifest& manifest_;
  Case declared_;
  Scope declared_scope_;
  std::vector<const ParamSpec*> params_;
};

}  // namespace lanewise
