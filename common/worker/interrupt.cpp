#include "common/worker/interrupt.hpp"

#include <csignal>
#include <cstdio>
#include <initializer_list>

namespace lanewise {
namespace {

volatile std::sig_atomic_t noted_signal = 0;

}  // namespace

void defer_interrupts() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    const auto before = std::signal(number, [](int arrived) { noted_signal = arrived; });
    if (number == SIGHUP && before == SIG_IGN) std::signal(number, SIG_IGN);  // as under nohup
  }
}

void throw_if_interrupted() {
  if (noted_signal != 0) throw Interrupted();
}

void finish_interrupt() {
  if (noted_signal == 0) return;
  std::fflush(nullptr);
  std::signal(noted_signal, SIG_DFL);
  std::raise(noted_signal);
}

}  // namespace lanewise
