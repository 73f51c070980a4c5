#include "common/io/cache.hpp"

#include <xxhash.h>

#include "common/error.hpp"
#include "common/io/files.hpp"
#include "common/text.hpp"

namespace lanewise {
namespace {

constexpr std::size_t kDigestLength = 32;

// An entry starts with this, so neither damage nor another key's entry can pass for it.
std::string seal(const std::string& name, std::string_view payload) {
  return digest(name + digest(payload));
}

std::optional<std::string> read_entry(const std::filesystem::path& path) {
  try {
    const Bytes bytes = read_file(path);
    const std::string_view entry = text_of(bytes);
    if (entry.size() < kDigestLength) return std::nullopt;
    const std::string_view payload = entry.substr(kDigestLength);
    if (!entry.starts_with(seal(path.filename(), payload))) return std::nullopt;
    return std::string(payload);
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace

std::string digest(std::string_view text) {
  const XXH128_hash_t hash = XXH3_128bits(text.data(), text.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

std::optional<std::filesystem::path> cache_folder() {
  // The XDG specification says to ignore a relative path.
  if (const auto xdg = environment("XDG_CACHE_HOME"); xdg && xdg->starts_with('/')) {
    return *xdg + "/lanewise";
  }
  if (const auto home = environment("HOME")) return *home + "/.cache/lanewise";
  return std::nullopt;
}

std::string cached(std::string_view key, const std::function<std::string()>& make) {
  const auto folder = cache_folder();
  if (!folder) return make();
  const std::filesystem::path path = *folder / "code" / digest(key);
  if (auto payload = read_entry(path)) return *std::move(payload);

  std::string payload = make();
  try {
    write_file(path, {bytes_of(seal(path.filename(), payload)), bytes_of(payload)});
  } catch (const Error&) {
    // A read-only or full cache costs a compile next time, and nothing else.
  }
  return payload;
}

}  // namespace lanewise
