#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <string>
#include <vector>

#include "common/io/temp_folder.hpp"
#include "common/plan/case.hpp"
#include "common/result/result.hpp"
#include "common/run/open_device.hpp"
#include "course/lessons/small_case.hpp"

// Skips, visibly, a test of a side that this machine cannot run.
#define LANEWISE_REQUIRE_SIDE(api)                        \
  if (::lanewise::test::opened().backend(api) == nullptr) \
  GTEST_SKIP() << *::lanewise::test::opened().system().not_run[api]

namespace lanewise {

// NOLINTBEGIN: GoogleTest looks these names up.
inline void PrintTo(Status status, std::ostream* out) { *out << to_string(status); }
inline void PrintTo(FindingKind kind, std::ostream* out) { *out << to_string(kind); }
inline void PrintTo(Api api, std::ostream* out) { *out << key(api); }
inline void PrintTo(const Case& request, std::ostream* out) {
  *out << request.name() << ' ' << to_string(request.params);
}
// NOLINTEND

}  // namespace lanewise

namespace lanewise::test {

// The device under test, opened on first use. On lavapipe the validation layers are on.
OpenDevice& opened();
void close_device();

// Every case of `check`, edge sizes included, with the defaults for `device`.
std::vector<Case> all_cases(const Device& device = nominal_device());

// The one case that `what` and `sets` select on the device under test.
Case case_of(const std::string& what, const std::vector<std::string>& sets = {});

// The reason and the findings, for a failure's message.
std::string explain(const Result& result);

// A fact as the terminal prints it, or "absent".
std::string fact_text(const Result& result, const std::string& name, std::optional<Api> api = {});

// Whether a CPU driver skipped the case for want of cooperative matrices of its types.
bool lacks_matrices(const Result& result);

// Letters, digits and underscores, as GoogleTest wants of a test's name.
std::string identifier(std::string text);

// The message of the `Thrown` that `action` throws.
template <class Thrown = InputError>
std::string refusal(const std::function<void()>& action) {
  try {
    action();
  } catch (const Thrown& error) {
    return error.what();
  }
  return "nothing was thrown";
}

template <class T>
Data data_of(const std::vector<T>& values) {
  const auto bytes = std::as_bytes(std::span(values));
  return std::make_shared<Bytes>(bytes.begin(), bytes.end());
}

template <class T>
std::vector<T> values_of(const Data& data) {
  const auto values = view_as<T>(*data);
  return {values.begin(), values.end()};
}

std::string read_text(const std::filesystem::path& path);
void write_text(const std::filesystem::path& path, std::string_view text);

}  // namespace lanewise::test
