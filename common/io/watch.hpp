#pragma once

// What this process has read and is doing. A worker passes both on as they happen, so that its
// parent knows them even after a crash.

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace lanewise {

// `read_file` notes each file. No output may replace one of them with other bytes.
void note_read(const std::filesystem::path& file);
std::vector<std::filesystem::path> files_read();

// Names the work in hand while it lasts, such as "pass 2 (scan.comp)". If an exception ends it, the
// name stays, for whoever reports that.
class Activity {
 public:
  explicit Activity(std::string name);
  Activity(const Activity&) = delete;
  Activity& operator=(const Activity&) = delete;
  ~Activity();

  // Returns the name that is left, or nothing, and forgets it.
  static std::string take();

 private:
  int exceptions_;
};

struct Watcher {
  std::function<void(const std::string& file)> on_read;
  std::function<void(const std::string& name)> on_activity;
};

// Its functions are called one at a time.
void watch(Watcher watcher);

}  // namespace lanewise
