#include "runtime/order/page_guard.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "runtime/order/shared_pages.hpp"

namespace lanewise::runtime {
namespace {

// Each run splits a mapping in three, and Linux allows a process 65,530.
constexpr u64 kMostRuns = 8192;

u64 page_of(u64 address) { return address - address % page_bytes(); }

}  // namespace

void PageGuard::guard(Span span, bool from_reads) {
  const u64 first = page_of(span.first);
  const bool is_apart = !pages_.contains(first) && !pages_.contains(first - page_bytes());
  if (is_apart && ++runs_ > kMostRuns) return;
  for (u64 address = first; address < span.second; address += page_bytes()) {
    Page& page = pages_[address];
    page.wanted = std::max(page.wanted, from_reads ? Guard::from_all : Guard::from_writes);
    page.faults = 0;
  }
  changed_ = {std::min(changed_.first, first), std::max(changed_.second, span.second)};
}

void PageGuard::drop(Span span) {
  const auto end = pages_.lower_bound(span.second);
  for (auto page = pages_.lower_bound(page_of(span.first)); page != end; ++page)
    page->second.wanted = Guard::none;
  changed_ = {std::min(changed_.first, span.first), std::max(changed_.second, span.second)};
}

void PageGuard::apply() {
  const Span changed = std::exchange(changed_, {~u64{0}, 0});
  if (changed.first < changed.second) apply(changed);
  runs_ = std::min<u64>(runs_, pages_.size());
}

void PageGuard::hold(Span span) {
  held_.insert(span);
  apply(span);
}

void PageGuard::release(Span span) {
  if (const auto found = held_.find(span); found != held_.end()) held_.erase(found);
  apply(span);
}

u64 PageGuard::count_fault(u64 address) {
  const auto page = pages_.find(page_of(address));
  return page == pages_.end() ? 0 : ++page->second.faults;
}

void PageGuard::apply(Span span) {
  Span run;
  Guard of_run = Guard::none;
  auto next = pages_.lower_bound(page_of(span.first));
  while (next != pages_.end() && next->first < span.second) {
    const u64 address = next->first;
    Page& page = next->second;
    const bool is_held = std::ranges::any_of(held_, [&](const Span& held) {
      return page_of(held.first) <= address && address < held.second;
    });
    const Guard guard = is_held ? Guard::none : page.wanted;
    if (guard != std::exchange(page.applied, guard)) {
      if (address != run.second || guard != of_run) {
        protect(run, of_run);
        run.first = address;
        of_run = guard;
      }
      run.second = address + page_bytes();
    }
    next = page.wanted == Guard::none ? pages_.erase(next) : std::next(next);
  }
  protect(run, of_run);
}

void PageGuard::protect(Span span, Guard guard) {
  constexpr std::array kAllowed{PROT_READ | PROT_WRITE, PROT_READ, PROT_NONE};
  if (span.first == span.second) return;
  mprotect(std::bit_cast<void*>(span.first), span.second - span.first,
           kAllowed[static_cast<std::size_t>(guard)]);
}

}  // namespace lanewise::runtime
