#include "common/io/cache.hpp"

#include <xxhash.h>

#include "common/error.hpp"
#include "common/io/files.hpp"
#include "common/text.hpp"

namespace lanewise {
namespace {

constexpr std::size_t kDigestLength = 32;
constexpr const char* kEntryFormat = "with dependencies\n";  // Other versions share the folder.

// An entry starts with this, so neither damage nor another key's entry can pass for it.
std::string seal(const std::string& name, std::string_view payload) {
  return digest(name + digest(payload));
}

std::optional<std::string> read_entry(const std::filesystem::path& path) {
  try {
    const Bytes bytes = read_own_file(path);
    const std::string_view entry = text_of(bytes);
    if (entry.size() < kDigestLength) return std::nullopt;
    const std::string_view payload = entry.substr(kDigestLength);
    if (!entry.starts_with(seal(path.filename(), payload))) return std::nullopt;
    return std::string(payload);
  } catch (const Error&) {
    return std::nullopt;
  }
}

std::string state_of(const std::filesystem::path& file) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(file, ignored)) return "absent";
  try {
    return digest(text_of(read_file(file)));
  } catch (const InputError&) {
    return "unreadable";
  }
}

// An entry has each dependency's path and state, then an empty path, and then the payload.
std::optional<std::string_view> unless_stale(std::string_view entry) {
  const auto next = [&] {
    const std::string_view field = entry.substr(0, entry.find('\0'));
    entry.remove_prefix(std::min(field.size() + 1, entry.size()));
    return field;
  };
  for (std::string_view file = next(); !file.empty(); file = next()) {
    if (next() != state_of(file)) return std::nullopt;
  }
  return entry;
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

std::string cached(std::string_view key, const CacheMaker& make) {
  Dependencies dependencies;
  const auto folder = cache_folder();
  const std::filesystem::path path =
      folder.value_or("") / "code" / digest(kEntryFormat + std::string(key));
  if (const auto entry = folder ? read_entry(path) : std::nullopt) {
    if (const auto payload = unless_stale(*entry)) return std::string(*payload);
  }

  const auto start = std::filesystem::file_time_type::clock::now();
  std::string payload = make(dependencies);
  std::string entry;
  for (const std::filesystem::path& file : dependencies.files) {
    entry += file.string() + '\0' + state_of(file) + '\0';
    std::error_code absent;
    // It may have been read before it was last written.
    if (std::filesystem::last_write_time(file, absent) > start) dependencies.are_known = false;
  }
  if (!folder || !dependencies.are_known) return payload;
  entry += '\0' + payload;
  try {
    write_file(path, {bytes_of(seal(path.filename(), entry)), bytes_of(entry)});
  } catch (const Error&) {
    // A read-only or full cache costs a compile next time, and nothing else.
  }
  return payload;
}

}  // namespace lanewise
