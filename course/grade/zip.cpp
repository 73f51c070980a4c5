#include "course/grade/zip.hpp"

#include <unzip.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <memory>

#include "common/error.hpp"
#include "common/io/watch.hpp"
#include "common/text.hpp"

namespace lanewise {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail_as_damaged() {
  throw InputError("it is damaged, or is no zip with the usual compression");
}

// Windows may write its own separator.
fs::path name_of_entry(unzFile zip) {
  constexpr uLong kEncrypted = 1;
  unz_file_info64 info{};
  std::array<char, 1024> letters{};
  if (unzGetCurrentFileInfo64(zip, &info, letters.data(), letters.size() - 1, nullptr, 0, nullptr,
                              0) != UNZ_OK)
    fail_as_damaged();
  if ((info.flag & kEncrypted) != 0) throw InputError("it has a password");
  std::ranges::replace(letters, '\\', '/');
  const fs::path name = fs::path(letters.data()).lexically_normal();
  if (name.is_absolute() || std::ranges::count(name, fs::path("..")) > 0)
    throw InputError("it has the entry {}, which would lie outside its folder", letters.data());
  return name;
}

// The size that an entry states is not trusted.
void copy_entry(unzFile zip, const fs::path& name, const fs::path& folder, ZipRoom& room) {
  std::error_code error;
  if (fs::exists(folder / name, error)) throw InputError("it has {} twice", name.string());
  fs::create_directories((folder / name).parent_path(), error);
  std::ofstream file(folder / name, std::ios::binary);
  if (unzOpenCurrentFile(zip) != UNZ_OK) fail_as_damaged();
  std::array<char, 1 << 16> chunk{};
  for (int got = 0; (got = unzReadCurrentFile(zip, chunk.data(), chunk.size())) != 0;) {
    if (got < 0) fail_as_damaged();
    if (static_cast<u64>(got) > room.bytes)
      throw InputError("it unpacks to over {}", format_bytes(ZipRoom::kMostBytes));
    room.bytes -= static_cast<u64>(got);
    file.write(chunk.data(), got);
  }
  if (unzCloseCurrentFile(zip) != UNZ_OK) fail_as_damaged();
  if (!file.flush()) throw InputError("its entry {} cannot be written", name.string());
}

}  // namespace

bool is_litter(const fs::path& name) {
  return (name.string().starts_with('.') && name != ".") || name == "__MACOSX";
}

void unzip(const fs::path& archive, const fs::path& folder, ZipRoom& room) {
  note_read(archive);
  const std::unique_ptr<void, decltype(&unzClose)> zip(unzOpen64(archive.c_str()), unzClose);
  if (!zip) fail_as_damaged();
  fs::create_directories(folder);
  for (int state = unzGoToFirstFile(zip.get()); state != UNZ_END_OF_LIST_OF_FILE;
       state = unzGoToNextFile(zip.get())) {
    if (state != UNZ_OK) fail_as_damaged();
    if (room.entries == 0) throw InputError("it has over {} entries", ZipRoom::kMostEntries);
    --room.entries;
    const fs::path name = name_of_entry(zip.get());
    if (name.has_filename() && name != "." && std::ranges::none_of(name, is_litter))
      copy_entry(zip.get(), name, folder, room);
  }
}

}  // namespace lanewise
