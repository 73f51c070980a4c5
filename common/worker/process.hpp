#pragma once

#include <sys/types.h>

#include <map>
#include <memory>
#include <string>

#include "common/worker/channel.hpp"

namespace lanewise {

// Variables to set, beside those inherited.
using Environment = std::map<std::string, std::string>;

// This program, started afresh as `lanewise worker`. It is killed on destruction, with any
// compiler or reference that it has started.
class WorkerProcess {
 public:
  explicit WorkerProcess(const Environment& changes);
  WorkerProcess(const WorkerProcess&) = delete;
  WorkerProcess& operator=(const WorkerProcess&) = delete;
  ~WorkerProcess() { end(); }

  [[nodiscard]] Channel& channel() const { return *channel_; }

  // Waits for a worker that has closed its channel, and says how it ended at `place`.
  std::string cause_of_death(const std::string& place);

 private:
  int end();

  pid_t pid_ = 0;
  std::unique_ptr<Channel> channel_;
};

// For the worker itself. It and all that it starts are killed, and its temporary folders removed,
// when the parent has gone, however that happened.
void end_with_parent();

}  // namespace lanewise
