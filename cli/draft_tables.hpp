#pragma once

#include <set>

#include "cli/outline.hpp"

namespace lanewise::cli {

// A draft's params and buffers, and the `args` that pass them to each side.
class DraftTables {
 public:
  // Either may be null. The shader's operands come first, and the kernel takes those that seem to
  // be its own too.
  DraftTables(const std::vector<Operand>* kernel, const std::vector<Operand>* shader);

  [[nodiscard]] std::string text() const;
  [[nodiscard]] const std::string& size() const { return size_; }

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

  std::string size_;  // the param that every count follows
  std::set<std::string> names_;
  std::string params_;
  std::vector<Operand> buffers_;
  std::vector<Offer> offers_;
};

}  // namespace lanewise::cli
