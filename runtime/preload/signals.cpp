// Keeps SIGSEGV and SIGTRAP for the watchers, and passes the rest to the handlers that the program
// believes it has set.

#include <pthread.h>
#include <sys/mman.h>
#include <ucontext.h>

#include <array>
#include <cerrno>

#include "runtime/preload/interpose.hpp"

namespace lanewise::preload {
namespace {

using Action = struct sigaction;

std::array<const Watcher*, 4> added;
std::atomic<std::size_t> added_count;
pthread_mutex_t adding = PTHREAD_MUTEX_INITIALIZER;

std::atomic<bool> has_taken_signals;
Action programs_segv;
Action programs_trap;

Action* programs_action(int signal) {
  if (!has_taken_signals) return nullptr;
  if (signal == SIGSEGV) return &programs_segv;
  return signal == SIGTRAP ? &programs_trap : nullptr;
}

void pass_on(int signal, siginfo_t* info, void* context) {
  const Action action = *programs_action(signal);
  const bool was_sent = info->si_code <= 0;
  if (action.sa_handler == SIG_IGN && was_sent) return;
  if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) {
    const Action fatal{};
    LANEWISE_NEXT(sigaction)(signal, &fatal, nullptr);
    static_cast<void>(raise(signal));
    return;
  }
  if ((action.sa_flags & SA_RESETHAND) != 0) *programs_action(signal) = {};
  sigset_t blocked = action.sa_mask;
  if ((action.sa_flags & SA_NODEFER) == 0) sigaddset(&blocked, signal);
  pthread_sigmask(SIG_BLOCK, &blocked, nullptr);
  if ((action.sa_flags & SA_SIGINFO) != 0)
    action.sa_sigaction(signal, info, context);
  else
    action.sa_handler(signal);
}

struct Offer {
  int signal;
  siginfo_t* info;
  void* context;
  bool is_claimed;
};
thread_local Offer* offered;

void offer_to_watchers() {
  Offer& offer = *offered;
  for (const Watcher* watcher : watchers())
    offer.is_claimed =
        offer.is_claimed || watcher->claims_signal(offer.signal, offer.info, offer.context);
}

// The stack that a program sets aside for signals may be too small for writing a finding.
void offer_on_large_stack() {
  constexpr std::size_t kStackBytes = 1 << 20;
  void* stack =
      mmap(nullptr, kStackBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (stack == MAP_FAILED) return offer_to_watchers();
  auto* contexts = static_cast<ucontext_t*>(stack);
  getcontext(&contexts[0]);
  contexts[0].uc_stack = {&contexts[2], 0, kStackBytes - 2 * sizeof(ucontext_t)};
  contexts[0].uc_link = &contexts[1];
  sigfillset(&contexts[0].uc_sigmask);  // Another signal would start at the top of the small one.
  makecontext(&contexts[0], offer_to_watchers, 0);
  swapcontext(&contexts[1], &contexts[0]);
  munmap(stack, kStackBytes);
}

void on_signal(int signal, siginfo_t* info, void* context) {
  const int error = errno;
  Offer offer{signal, info, context, false};
  offered = &offer;
  if ((programs_action(signal)->sa_flags & SA_ONSTACK) != 0)
    offer_on_large_stack();
  else
    offer_to_watchers();
  errno = error;
  if (!offer.is_claimed) pass_on(signal, info, context);
}

// A handler for stack overflows needs the stack that the program has set aside for it.
void take(int signal) {
  Action ours{};
  ours.sa_sigaction = on_signal;
  ours.sa_flags =
      SA_SIGINFO | SA_NODEFER | SA_RESTART | (programs_action(signal)->sa_flags & SA_ONSTACK);
  LANEWISE_NEXT(sigaction)(signal, &ours, nullptr);
}

sighandler_t set_handler(int signal, sighandler_t handler, unsigned flags) {
  Action action{};
  Action old{};
  action.sa_handler = handler;
  action.sa_flags = static_cast<int>(flags);
  sigaction(signal, &action, &old);
  return old.sa_handler;
}

}  // namespace

std::span<const Watcher* const> watchers() { return {added.data(), added_count}; }

// NOLINTBEGIN(bugprone-reserved-identifier, readability-inconsistent-declaration-parameter-name)

LANEWISE_EXPORT void lanewise_add_watcher(const Watcher* watcher) {
  pthread_mutex_lock(&adding);
  if (!has_taken_signals) {
    LANEWISE_NEXT(sigaction)(SIGSEGV, nullptr, &programs_segv);
    LANEWISE_NEXT(sigaction)(SIGTRAP, nullptr, &programs_trap);
    has_taken_signals = true;
    take(SIGSEGV);
    take(SIGTRAP);
    // A child has none of the threads that may hold a watcher's lock.
    pthread_atfork(nullptr, nullptr, [] { added_count = 0; });
  }
  if (added_count < added.size()) {
    added[added_count] = watcher;
    ++added_count;
  }
  pthread_mutex_unlock(&adding);
}

}  // namespace lanewise::preload

using lanewise::preload::programs_action;
using lanewise::preload::set_handler;

LANEWISE_EXPORT int sigaction(int number, const struct sigaction* action,
                              struct sigaction* old) noexcept {
  struct sigaction* kept = programs_action(number);
  if (kept == nullptr) return LANEWISE_NEXT(sigaction)(number, action, old);
  const struct sigaction before = *kept;
  if (action != nullptr) *kept = *action;
  if (old != nullptr) *old = before;
  lanewise::preload::take(number);
  return 0;
}

LANEWISE_EXPORT sighandler_t signal(int number, sighandler_t handler) noexcept {
  if (programs_action(number) == nullptr) return LANEWISE_NEXT(signal)(number, handler);
  return set_handler(number, handler, SA_RESTART);
}

// What `signal` is in strict ISO C.
LANEWISE_EXPORT sighandler_t __sysv_signal(int number, sighandler_t handler) noexcept {
  if (programs_action(number) == nullptr) return LANEWISE_NEXT(__sysv_signal)(number, handler);
  return set_handler(number, handler, SA_RESETHAND | SA_NODEFER);
}

// NOLINTEND(bugprone-reserved-identifier, readability-inconsistent-declaration-parameter-name)
