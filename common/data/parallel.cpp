#include "common/data/parallel.hpp"

#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <exception>
#include <memory>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

#include "common/data/float_environment.hpp"

namespace lanewise {
namespace {

// One call of run_on_all_cores.
struct Job {
  const std::function<void(std::size_t)>& work;
  std::size_t count;
  std::atomic<std::size_t> next = 0;

  // Under the pool's mutex.
  std::size_t helpers = 0;
  std::condition_variable helper_left;
  std::exception_ptr failure;
  std::size_t failed_item = 0;

  [[nodiscard]] bool is_open() const { return next < count; }
};

class ThreadPool {
 public:
  // It is never destroyed, since other threads may use it while the process exits.
  static ThreadPool& of_this_process() {
    static std::atomic<ThreadPool*> current = nullptr;
    [[maybe_unused]] static const int registered =
        ::pthread_atfork(nullptr, nullptr, [] { current = nullptr; });
    ThreadPool* pool = current;
    if (pool != nullptr) return *pool;
    auto made = std::make_unique<ThreadPool>();
    return current.compare_exchange_strong(pool, made.get()) ? *made.release() : *pool;
  }

  void run(Job& job) {
    const std::size_t wanted = std::min(job.count, core_count()) - 1;
    std::unique_lock lock(mutex_);
    start_threads(std::min(threads_ - idle_ + wanted, core_count() - 1));
    jobs_.push_back(&job);
    lock.unlock();
    for (std::size_t i = 0; i < wanted; ++i) job_added_.notify_one();

    take_part(job);
    lock.lock();
    std::erase(jobs_, &job);
    job.helper_left.wait(lock, [&] { return job.helpers == 0; });
  }

 private:
  void start_threads(std::size_t wanted) {
    try {
      for (; threads_ < wanted; ++threads_, ++idle_) std::thread([this] { serve(); }).detach();
    } catch (const std::system_error&) {
      // Under a limit on threads, those that there are do the work.
    }
  }

  // The oldest job comes first: its items are the largest.
  [[noreturn]] void serve() {
    const DefaultFloatEnvironment floats;
    std::unique_lock lock(mutex_);
    for (;;) {
      const auto open = std::ranges::find_if(jobs_, &Job::is_open);
      if (open == jobs_.end()) {
        job_added_.wait(lock);
        continue;
      }
      Job& job = **open;
      ++job.helpers;
      --idle_;
      lock.unlock();
      take_part(job);
      lock.lock();
      ++idle_;
      if (--job.helpers == 0) job.helper_left.notify_one();
    }
  }

  void take_part(Job& job) {
    for (std::size_t item = job.next++; item < job.count; item = job.next++) {
      try {
        job.work(item);
      } catch (...) {
        job.next = job.count;
        const std::scoped_lock lock(mutex_);
        if (job.failure && job.failed_item < item) return;
        job.failure = std::current_exception();
        job.failed_item = item;
      }
    }
  }

  std::mutex mutex_;
  std::condition_variable job_added_;
  std::vector<Job*> jobs_;
  std::size_t threads_ = 0;
  std::size_t idle_ = 0;
};

}  // namespace

std::size_t core_count() {
  static const std::size_t count = [] {
    cpu_set_t allowed;
    return ::sched_getaffinity(0, sizeof allowed, &allowed) == 0
               ? static_cast<unsigned>(CPU_COUNT(&allowed))
               : std::max(1U, std::thread::hardware_concurrency());
  }();
  return count;
}

void run_on_all_cores(std::size_t count, const std::function<void(std::size_t)>& work) {
  if (std::min(count, core_count()) <= 1) {
    for (std::size_t item = 0; item < count; ++item) work(item);
    return;
  }
  Job job{work, count};
  ThreadPool::of_this_process().run(job);
  if (job.failure) std::rethrow_exception(job.failure);
}

void parallel_ranges(std::size_t count, std::size_t grain,
                     const std::function<void(std::size_t, std::size_t)>& work) {
  const std::size_t parts = std::clamp<std::size_t>(count / grain, 1, core_count());
  run_on_all_cores(
      parts, [&](std::size_t part) { work(count * part / parts, count * (part + 1) / parts); });
}

}  // namespace lanewise
