// A libFuzzer target for the parsers of .npy files and of expressions. scripts/fuzz.sh runs it.
// Any input may be refused with an InputError, and nothing else may happen.

#include <cstdlib>

#include "common/error.hpp"
#include "common/io/files.hpp"
#include "common/io/npy.hpp"
#include "verify/pair/expression.hpp"

namespace lanewise {
namespace {

void try_npy(std::span<const std::byte> file) {
  const Array array = decode_npy({file.begin(), file.end()});
  std::size_t count = 1;
  for (const std::size_t extent : array.shape) count *= extent;
  if (count != array.count()) std::abort();
}

void try_expression(std::string_view text) {
  const Settings scope{{"n", 10007}, {"x", -0.5}};
  const Expression expression(std::string(text), "fuzz");
  const std::string value = literal(expression.evaluate(scope));
  if (literal(Expression(value, "fuzz").evaluate({})) != value && value != "-nan") std::abort();
  static_cast<void>(expression.as({ElementType::Kind::floating, 2}, scope));
  static_cast<void>(expression.integer(scope, 0, 1000));
}

}  // namespace
}  // namespace lanewise

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace lanewise;
  const auto bytes = std::as_bytes(std::span(data, size));
  try {
    is_npy(bytes) ? try_npy(bytes) : try_expression(text_of(bytes));
  } catch (const InputError&) {
    // A refusal is a right answer.
  }
  return 0;
}
