#include "common/io/watch.hpp"

#include <exception>
#include <mutex>
#include <set>
#include <utility>

namespace lanewise {
namespace {

struct Watched {
  std::mutex mutex;
  std::set<std::string> files;
  std::string activity;
  Watcher watcher;
};

Watched& watched() {
  static Watched state;
  return state;
}

std::string exchange_activity(std::string name) {
  Watched& state = watched();
  const std::scoped_lock lock(state.mutex);
  if (state.watcher.on_activity && name != state.activity) state.watcher.on_activity(name);
  return std::exchange(state.activity, std::move(name));
}

}  // namespace

void note_read(const std::filesystem::path& file) {
  Watched& state = watched();
  const std::scoped_lock lock(state.mutex);
  if (state.files.insert(file).second && state.watcher.on_read) state.watcher.on_read(file);
}

std::vector<std::filesystem::path> files_read() {
  const std::scoped_lock lock(watched().mutex);
  return {watched().files.begin(), watched().files.end()};
}

Activity::Activity(std::string name) : exceptions_(std::uncaught_exceptions()) {
  exchange_activity(std::move(name));
}

Activity::~Activity() {
  if (std::uncaught_exceptions() == exceptions_) take();
}

std::string Activity::take() { return exchange_activity(""); }

void watch(Watcher watcher) {
  const std::scoped_lock lock(watched().mutex);
  watched().watcher = std::move(watcher);
}

}  // namespace lanewise
