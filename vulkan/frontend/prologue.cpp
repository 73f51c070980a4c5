#include "vulkan/frontend/prologue.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "common/text.hpp"

namespace lanewise::vulkan {
namespace {

std::size_t lines_in(std::string_view text) { return std::ranges::count(text, '\n'); }

}  // namespace

VersionLine version_line(std::string_view text) {
  const std::string_view whole = text;
  while (true) {
    text = trimmed(text);
    const std::string_view closer = text.starts_with("//")   ? "\n"
                                    : text.starts_with("/*") ? "*/"
                                                             : "";
    const std::size_t end = text.find(closer, 2);
    if (closer.empty() || end == std::string_view::npos) break;
    text.remove_prefix(end + closer.size());
  }
  for (const std::string_view word : {"#", "version"}) {
    if (!text.starts_with(word)) return {};
    text = trimmed(text.substr(word.size()));
  }
  VersionLine line;
  std::from_chars(text.data(), text.data() + text.size(), line.number);
  if (line.number == 0) return {};
  line.end = std::min(whole.find('\n', text.data() - whole.data()), whole.size() - 1) + 1;
  return line;
}

std::string composed_text(const Code& code, bool adds_local_size) {
  const std::string& text = code.source.text;
  if (!code.preamble && !adds_local_size) return text;
  const std::size_t body = version_line(text).end;
  std::string head = text.substr(0, body);
  const std::size_t first_line = lines_in(head) + 1;
  if (code.preamble) {
    if (body == 0) head = code.preamble->text.substr(0, version_line(code.preamble->text).end);
    head += fmt::format("\n#include \"{}\"", kPreambleName);
  }
  if (adds_local_size) {
    head += fmt::format(
        "\nlayout(local_size_x_id = {}, local_size_y_id = {}, local_size_z_id = {}) in;",
        kLocalSizeIds[0], kLocalSizeIds[1], kLocalSizeIds[2]);
  }
  return fmt::format("{}\n#line {}\n{}", head, first_line, text.substr(body));
}

Source preamble_of(const Code& code) {
  Source preamble = code.preamble.value();
  const std::size_t body = version_line(preamble.text).end;
  preamble.text.replace(0, body, lines_in(preamble.text.substr(0, body)), '\n');
  return preamble;
}

}  // namespace lanewise::vulkan
