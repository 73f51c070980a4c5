#pragma once

#include <fmt/core.h>

#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

namespace lanewise {

// When several apply, the highest wins.
enum class ExitCode { passed = 0, mismatch = 1, bad_input = 2, environment = 3 };

// Every message gives the cause and, where there is one, the next step.
class Error : public std::runtime_error {
 public:
  Error(ExitCode code, const std::string& message) : std::runtime_error(message), code_(code) {}
  [[nodiscard]] ExitCode code() const { return code_; }

 private:
  ExitCode code_;
};

// The command, a file or a source is wrong.
struct InputError : Error {
  template <class... Args>
  explicit InputError(fmt::format_string<Args...> format, Args&&... args)
      : Error(ExitCode::bad_input, fmt::format(format, std::forward<Args>(args)...)) {}
};

// The machine, a driver or a device failed.
struct EnvironmentError : Error {
  template <class... Args>
  explicit EnvironmentError(fmt::format_string<Args...> format, Args&&... args)
      : Error(ExitCode::environment, fmt::format(format, std::forward<Args>(args)...)) {}
};

struct OutOfMemory : EnvironmentError {
  using EnvironmentError::EnvironmentError;
};

struct TimedOut : EnvironmentError {
  using EnvironmentError::EnvironmentError;
};

// Nothing is broken, but this device cannot run the case: a skip.
struct Unsupported : EnvironmentError {
  using EnvironmentError::EnvironmentError;
};

// A simulation would take too long, or too much memory. A smaller case may not.
struct OverBudget : Unsupported {
  explicit OverBudget(double times)
      : Unsupported("it is too large for the simulator's budget, or never ends"), factor(times) {}
  OverBudget(double times, std::string_view where)
      : Unsupported("it is too large for the simulator's budget, or never ends: {}", where),
        factor(times) {}

  double factor;  // how many times too large, as far as is known
};

}  // namespace lanewise
