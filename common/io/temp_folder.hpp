#pragma once

#include <sys/types.h>

#include <filesystem>
#include <string>

namespace lanewise {

// A fresh folder, removed with its contents on destruction.
class TempFolder {
 public:
  TempFolder();
  TempFolder(const TempFolder&) = delete;
  TempFolder& operator=(const TempFolder&) = delete;
  ~TempFolder();

  // For a process that was killed, and so ran no destructor.
  static void remove_left_by(pid_t owner);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  std::string operator/(const std::string& name) const { return (path_ / name).string(); }

 private:
  std::filesystem::path path_;
};

}  // namespace lanewise
