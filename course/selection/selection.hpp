#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "common/error.hpp"
#include "common/plan/case.hpp"
#include "course/exercises/exercise.hpp"
#include "verify/pair/pair_cases.hpp"

namespace lanewise {

struct NamedVariant {
  const Exercise* exercise;
  const Variant* variant;

  [[nodiscard]] std::string name() const { return exercise->name + "/" + variant->name; }
  bool operator==(const NamedVariant&) const = default;
};

// Each pattern is `exercise`, `exercise/variant` or a glob of either, and must match something.
std::vector<NamedVariant> match_variants(const std::vector<std::string>& patterns);

// Likewise, for a command that is about a single exercise.
std::vector<NamedVariant> match_one_exercise(const std::string& pattern);

// The words of a command line that say what to run.
struct SelectionOptions {
  std::vector<std::string> what;
  std::vector<std::string> sets;    // NAME=V[,V...]
  std::vector<std::string> inputs;  // BUFFER=FILE
  std::optional<std::string> save_to;
  u64 seed = 1;
  bool timed = false;  // `run`; otherwise `check`, which adds the edge cases
  bool run_reference = false;
  std::vector<u32> lanes;
  bool counts_lines = false;
  std::optional<TracedWarp> traced;
  bool uses_tuning = true;     // for the defaults that the card has one for
  bool keeps_results = false;  // in a file, which is to be written even if no pair can be read
};

// Turns a command line into cases. All that can be refused without a device is refused, with an
// InputError, on construction. A pair that cannot be read costs only its own case, and is refused
// if nothing else is selected and `keeps_results` is not set.
class Selection {
 public:
  explicit Selection(SelectionOptions options);

  // The exercises take their defaults from `sizing`.
  [[nodiscard]] std::vector<Case> cases(const Device& device, const Device& sizing) const;
  [[nodiscard]] std::vector<Case> cases(const Device& device) const {
    return cases(device, device);
  }

 private:
  struct ChosenVariant {
    NamedVariant named;
    std::map<std::string, std::vector<Value>> values;  // in place of the defaults
    std::map<std::string, std::string> inputs;
  };

  [[nodiscard]] Case model() const;
  void add_pair(const std::string& what);
  [[nodiscard]] std::vector<Case> cases_of(const PairCases& pair, u32 subgroup_size) const;
  [[nodiscard]] Case unreadable_case(const std::string& what, const InputError& cause) const;
  void apply_set(const std::string& assignment);
  void apply_input(const std::string& assignment);
  static void follow_file(ChosenVariant& chosen_variant, const Settings& sizes,
                          const std::string& path);
  static std::vector<Settings> combinations(const ChosenVariant& chosen_variant,
                                            const Device& device, bool uses_tuning);

  SelectionOptions options_;
  std::vector<ChosenVariant> variants_;
  std::vector<PairCases> pairs_;
  std::vector<Case> unreadable_;
};

// The NAME of a `--set NAME=VALUE`.
std::string name_set_by(const std::string& assignment);

}  // namespace lanewise
