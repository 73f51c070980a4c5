#pragma once

// A launch's bytes, read back into the arguments that a manifest has.

#include "runtime/report/simulation.hpp"

namespace lanewise::runtime {

struct CapturedPointer {
  sim::Address address = 0;  // 0 for null
  sim::Range reach;          // what must be captured for it
  std::string name;
  ElementType type;
  bool is_address = false;  // A shader takes it as a number, and not as a binding.
  std::optional<ImageShape> image;
};

using CapturedValue = std::variant<Element, CapturedPointer>;

struct CapturedArgument {
  std::vector<CapturedValue> values;
  bool is_struct = false;
};

struct CapturedArguments {
  std::vector<CapturedArgument> arguments;
  std::map<std::string, CapturedPointer> constant_memory;  // by C++ name
  std::string kernel;                                      // as a manifest names it
};

CapturedArguments arguments_of(const ProgramLaunch& launch, sim::AddressSpace& memory);

}  // namespace lanewise::runtime
