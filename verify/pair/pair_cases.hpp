#pragma once

#include <map>
#include <string>
#include <vector>

#include "common/plan/case.hpp"
#include "verify/pair/manifest.hpp"
#include "verify/pair/scope.hpp"

namespace lanewise {

// Whether a WHAT of the command line names a manifest or its folder, and not an exercise.
bool names_pair(const std::string& what);

// A user's pair, and what the command line changes about it.
class PairCases {
 public:
  explicit PairCases(std::string what);

  [[nodiscard]] const std::string& what() const { return what_; }
  [[nodiscard]] const Manifest& manifest() const { return manifest_; }

  // Those with first contents, which --input can replace.
  [[nodiscard]] std::vector<std::string> input_buffers() const;

  // `texts` are the values that --set lists for the param.
  void set(const std::string& param, const std::vector<std::string>& texts);

  // Where the buffer's count is a param, or a product with one for each dimension, they follow
  // the file.
  void feed(const std::string& buffer, const std::string& file);

  // One for each combination of values, each otherwise like `model`.
  [[nodiscard]] std::vector<Case> cases(Case model, u32 subgroup_size) const;

 private:
  [[nodiscard]] std::vector<Value> values_of(const ParamSpec& param, const Scope& scope) const;

  std::string what_;
  Manifest manifest_;
  std::map<std::string, std::vector<Value>> values_;  // in place of the manifest's
  std::map<std::string, std::string> inputs_;
};

}  // namespace lanewise
