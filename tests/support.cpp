#include "tests/support.hpp"

#include <algorithm>

#include "cli/languages.hpp"
#include "common/io/files.hpp"
#include "common/text.hpp"
#include "course/selection/selection.hpp"

namespace lanewise::test {
namespace {

std::optional<OpenDevice> shared_device;

}  // namespace

OpenDevice& opened() {
  if (!shared_device) {
    const bool on_lavapipe =
        environment("LANEWISE_TEST_DEVICE").value_or("").starts_with("lavapipe");
    shared_device.emplace(cli::languages(),
                          DeviceOptions{.wanted = {!on_lavapipe, true}, .validate = on_lavapipe});
  }
  return *shared_device;
}

// Before exit, when the drivers' own destructors may already have run.
void close_device() { shared_device.reset(); }

std::vector<Case> all_cases(const Device& device) {
  return Selection({.what = {"*"}}).cases(device);
}

Case case_of(const std::string& what, const std::vector<std::string>& sets) {
  Case request =
      Selection({.what = {what}, .sets = sets, .timed = true}).cases(opened().device()).at(0);
  request.timed = false;
  return request;
}

std::string explain(const Result& result) {
  std::string text = fmt::format("{} {}: {} {}", result.name(), to_string(result.params),
                                 to_string(result.status), result.reason);
  for (const Finding& finding : result.findings) text += "\n" + finding.message;
  for (const Note& note : result.notes) text += "\n" + note.text;
  return text;
}

std::string fact_text(const Result& result, const std::string& name, std::optional<Api> api) {
  const auto found = std::ranges::find_if(
      result.facts, [&](const Fact& fact) { return fact.name == name && fact.api == api; });
  return found == result.facts.end() ? "absent" : to_string(*found);
}

bool lacks_matrices(const Result& result) {
  return opened().device().is_cpu() && result.status == Status::skipped &&
         result.reason.starts_with("it needs cooperative matrices");
}

std::string identifier(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '_');
  return text;
}

std::string read_text(const std::filesystem::path& path) {
  return std::string(text_of(read_file(path)));
}

void write_text(const std::filesystem::path& path, std::string_view text) {
  write_file(path, {bytes_of(text)});
}

}  // namespace lanewise::test
