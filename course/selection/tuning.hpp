#pragma once

// The params that were measured to be best on one card: by `tune` here, or before they were
// shipped.

#include <filesystem>
#include <map>

#include "common/run/variant.hpp"

namespace lanewise {

struct TunedParams {
  std::string what;                               // exercise/variant
  std::map<std::string, std::vector<i64>> sizes;  // the least and the most of each
  Settings params;
  bool is_shipped = false;
};

class CardTuning {
 public:
  // Throws InputError if the file that `tune` kept cannot be read.
  explicit CardTuning(const Device& device);

  // What holds for those sizes, if anything. Values that `variant` no longer allows do not.
  [[nodiscard]] const TunedParams* find(const std::string& what, const Variant& variant,
                                        const Settings& sizes) const;

  // "items=40, as `lanewise tune` measured on this card (PATH)"
  [[nodiscard]] std::string describe(const TunedParams& tuned) const;

  // Adds it to the kept file, where it outranks all that was there.
  void keep(TunedParams tuned);

  // Throws EnvironmentError if there is no folder for it.
  [[nodiscard]] const std::filesystem::path& kept_file() const;

 private:
  std::string card_;
  std::optional<std::filesystem::path> kept_file_;
  std::vector<TunedParams> entries_;  // The first that fits holds.
};

}  // namespace lanewise
