#include "cli/simulate/validation_log.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <cstring>

#include "common/error.hpp"
#include "common/io/files.hpp"
#include "common/text.hpp"

namespace lanewise::cli {

ValidationLog::ValidationLog(const std::filesystem::path& folder, Environment& variables) {
  const std::filesystem::path log = folder / "validation";
  if (::mkfifo(log.c_str(), S_IRUSR | S_IWUSR) == 0)
    pipe_ = Descriptor(::open(log.c_str(), O_RDWR | O_NONBLOCK | O_CLOEXEC));
  if (!pipe_.is_open()) throw EnvironmentError("cannot open a pipe: {}", std::strerror(errno));

  const std::filesystem::path settings = folder / "vk_layer_settings.txt";
  const std::string text = fmt::format(
      "khronos_validation.debug_action = VK_DBG_LAYER_ACTION_LOG_MSG\n"
      "khronos_validation.report_flags = error\n"
      "khronos_validation.log_filename = {}\n",
      log.string());
  write_file(settings, {bytes_of(text)});
  variables["VK_LAYER_SETTINGS_PATH"] = settings.string();
  variables["VK_INSTANCE_LAYERS"] = "VK_LAYER_KHRONOS_validation";
}

void ValidationLog::drain() {
  std::array<char, 4096> chunk{};
  for (ssize_t got = 0; (got = ::read(pipe_.get(), chunk.data(), chunk.size())) > 0;) {
    std::vector<std::string> lines =
        split(unread_.append(chunk.data(), static_cast<std::size_t>(got)), '\n');
    unread_ = std::move(lines.back());
    lines.pop_back();
    for (const std::string& line : lines) take_line(line);
  }
}

// "Validation Error: [ RULE ] OBJECTS | MessageID = N | TEXT". Newer layers put the text on the
// next line.
void ValidationLog::take_line(const std::string& line) {
  constexpr std::string_view kStart = "Validation Error: [ ";
  if (std::exchange(awaits_text_, false)) findings_.back().message += trimmed(line);
  const std::size_t start = line.find(kStart);
  if (start == std::string::npos) return;
  const std::string rest = line.substr(start + kStart.size());
  const std::string rule = rest.substr(0, rest.find(' '));
  const auto [place, is_new] = by_rule_.try_emplace(rule, findings_.size());
  if (!is_new) {
    ++findings_[place->second].count;
    return;
  }
  const std::size_t bar = rest.find('|', rest.find("MessageID"));
  awaits_text_ = bar == std::string::npos;
  const std::string text(awaits_text_ ? "" : trimmed(std::string_view(rest).substr(bar + 1)));
  findings_.push_back({.kind = FindingKind::invalid_call,
                       .buffer = rule,
                       .message = fmt::format("{}: {}", rule, text),
                       .side = Api::vulkan});
}

std::vector<Finding> ValidationLog::finish() {
  drain();
  // A layer that is older than our headers has not heard of some features that the driver offers.
  std::erase_if(findings_, [](const Finding& finding) {
    return finding.buffer.ends_with("-pNext-pNext") &&
           finding.message.find("unknown VkStructureType") != std::string::npos;
  });
  return std::move(findings_);
}

}  // namespace lanewise::cli
