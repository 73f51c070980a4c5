#pragma once

#include <set>

#include "cli/outline.hpp"

namespace lanewise::cli {

// A draft's params and buffers, and the `args` that pass them to each side.
class DraftTables {
 public:
  // Either may be null. The shader's operands come first, and the kernel takes those that seem to
  // be its own too.
  DraftTables(const std::vector<Operand>* kernel, const std::vector<Operand>* shader, bool is_2d);

  [[nodiscard]] std::string text() const;

  // The params that every count follows: a size, or a width and a height.
  [[nodiscard]] const std::vector<std::string>& extents() const { return extents_; }

  PerApi<std::vector<std::string>> args;

 private:
  struct Offer {
    Operand operand;  // under its name in the manifest
    bool is_taken = false;
  };

  Operand declare(Operand operand);
  std::string unique_name(std::string name);
  void match_kernel(const std::vector<Operand>& kernel);
  std::optional<Operand> take(const Operand& wanted,
                              const std::function<bool(const Operand&)>& suits);
  void choose_width_and_height();
  [[nodiscard]] bool follows_the_width(const Operand& param) const;
  [[nodiscard]] std::string guess_for(const Operand& param) const;

  std::vector<std::string> extents_;
  std::set<std::string> invented_;  // extents that no source is told, and so cannot follow
  std::set<std::string> names_;
  std::vector<Operand> params_;
  std::vector<Operand> buffers_;
  std::vector<Offer> offers_;
};

}  // namespace lanewise::cli
