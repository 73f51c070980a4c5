#include "simulator/memory/storage.hpp"

#include <algorithm>
#include <bit>
#include <thread>

namespace lanewise::sim {
namespace {

Contents all_of(std::byte value) {
  return [value](u64 /*offset*/, std::span<std::byte> part) {
    std::memset(part.data(), std::to_integer<int>(value), part.size());
  };
}

}  // namespace

u64 first_nonzero(const std::byte* bytes, u64 size) {
  u64 at = 0;
  for (std::array<u64, 4> words; at + sizeof words <= size; at += sizeof words) {
    std::memcpy(words.data(), bytes + at, sizeof words);
    if ((words[0] | words[1] | words[2] | words[3]) != 0) break;
  }
  while (at < size && bytes[at] == std::byte{0}) ++at;
  return at;
}

Storage::Storage(u64 size, Filling filling, std::byte* bytes)
    : size_(size),
      is_lazy_(filling == Filling::lazy),
      own_bytes_(bytes == nullptr ? size : 0),
      data_(bytes == nullptr ? own_bytes_.data() : bytes),
      undefined_(size),
      defined_below_(size),
      written_(bytes == nullptr ? ZeroedArray<u8>() : ZeroedArray<u8>(size)),
      states_(pages()) {
  std::memset(states_.data(), kReady, pages());
}

Storage::PageState Storage::claim(u64 page, PageState enough) {
  for (;;) {
    u8 state = state_of(page).load(std::memory_order_acquire);
    if (state >= enough) return static_cast<PageState>(state);
    if (state != kBusy && state_of(page).compare_exchange_weak(state, kBusy))
      return static_cast<PageState>(state);
    std::this_thread::yield();
  }
}

void Storage::fill_page(u64 page) {
  const u64 offset = page * kPageBytes;
  contents_(offset, {data_ + offset, size_of(page)});
  if (!contents_are_defined_) std::memset(&undefined_[offset], 0xff, size_of(page));
  pending_.fetch_sub(1, std::memory_order_release);
}

void Storage::prepare(u64 begin, u64 end) {
  if (is_prepared()) return;
  for (u64 page = begin / kPageBytes; page * kPageBytes < end; ++page) {
    if (claim(page, kReady) != kPending) continue;
    fill_page(page);
    state_of(page).store(kReady, std::memory_order_release);
  }
}

std::span<const std::byte> Storage::bytes(u64 offset, u64 size) {
  prepare(offset, offset + size);
  return {data_ + offset, size};
}

void Storage::find_defined() {
  while (defined_below_ < size_) {
    const u64 page = defined_below_ / kPageBytes;
    const u64 end = page * kPageBytes + size_of(page);
    if (states_[page] == kPending && !contents_are_defined_) return;
    defined_below_ = next_undefined(defined_below_, end);
    if (defined_below_ < end) return;
  }
}

u64 Storage::next_undefined(u64 begin, u64 end) const {
  for (u64 at = std::max(begin, defined_below_); at < end;) {
    const u64 page = at / kPageBytes;
    const u64 stop = std::min(end, (page + 1) * kPageBytes);
    at = states_[page] == kPending ? stop : at + first_nonzero(&undefined_[at], stop - at);
    if (at < stop) return at;
  }
  return end;
}

void Storage::start_anew(Contents contents, bool is_defined) {
  contents_ = std::move(contents);
  contents_are_defined_ = is_defined;
  unwritten_is_unknown_ = false;
  if (is_defined && defined_below_ < size_) undefined_ = ZeroedArray<std::byte>(size_);
  defined_below_ = is_defined ? size_ : 0;
  stored_numbers_ = {};
  stored_.clear();
  std::memset(states_.data(), kPending, pages());
  pending_ = pages();
}

void Storage::generate(Contents contents) {
  start_anew(std::move(contents), true);
  if (!is_lazy_) prepare(0, size_);
}

void Storage::define(u64 offset, u64 size) {
  if (offset + size <= defined_below_) return;
  prepare(offset, offset + size);
  std::memset(&undefined_[offset], 0, size);
  if (offset <= defined_below_) defined_below_ = offset + size;
}

void Storage::write(u64 offset, std::span<const std::byte> bytes) {
  if (bytes.empty()) return;
  if (is_whole(bytes.size())) start_anew([](u64, std::span<std::byte>) {}, true);
  prepare(offset, offset + bytes.size());
  std::memmove(data_ + offset, bytes.data(), bytes.size());
  define(offset, bytes.size());
}

void Storage::fill(u64 offset, u64 size, std::byte value) {
  if (is_whole(size)) return start_anew(all_of(value), true);
  prepare(offset, offset + size);
  std::memset(data_ + offset, std::to_integer<int>(value), size);
  define(offset, size);
}

void Storage::mark_undefined(u64 offset, u64 size) {
  if (size == 0) return;
  prepare(offset, offset + size);
  std::memset(&undefined_[offset], 0xff, size);
  if (stored_numbers_) std::fill_n(&stored_numbers_[offset], size, 0);
  defined_below_ = std::min(defined_below_, offset);
}

void Storage::unset(u64 offset, u64 size, std::byte pattern) {
  if (is_whole(size)) return start_anew(all_of(pattern), false);
  mark_undefined(offset, size);
  std::memset(data_ + offset, std::to_integer<int>(pattern), size);
  if (size < size_) return;
  stored_.clear();
  unwritten_is_unknown_ = false;
}

void Storage::copy(u64 offset, Storage& source, u64 source_offset, u64 size) {
  const std::span<const std::byte> bytes = source.bytes(source_offset, size);
  const u64 end = source_offset + size;
  if (source.next_undefined(source_offset, end) == end) {
    if (&source != this || offset != source_offset) write(offset, bytes);
    return;
  }
  if (&source == this) {  // The two may overlap.
    Storage between(size);
    between.copy(0, source, source_offset, size);
    return copy(offset, between, 0, size);
  }
  mark_undefined(offset, size);
  std::memcpy(data_ + offset, bytes.data(), size);
  std::memcpy(&undefined_[offset], &source.undefined_[source_offset], size);
  const bool knows_origins = source.stored_numbers_ || source.unwritten_is_unknown_;
  for (u64 at = source_offset; knows_origins && (at = source.next_undefined(at, end)) < end; ++at) {
    if (const Stored* stored = source.stored_at(at))
      taint(offset + at - source_offset, 1, std::to_integer<u64>(source.undefined_[at]), *stored);
  }
}

void Storage::forget_all_but(std::span<const ByteSet::Interval> known) {
  contents_ = all_of(kUnsetPattern);
  contents_are_defined_ = false;
  unwritten_is_unknown_ = true;
  const auto forget = [&](u64 at, u64 end) {
    if (at < end) defined_below_ = std::min(defined_below_, at);
    for (u64 stop = 0; at < end; at = stop) {
      stop = std::min(end, (at / kPageBytes + 1) * kPageBytes);
      if (states_[at / kPageBytes] != kPending) mark_undefined(at, stop - at);
    }
  };
  u64 last = 0;
  for (const auto& [begin, end] : known) forget(std::exchange(last, end), begin);
  forget(last, size_);
}

void Storage::taint(u64 offset, u64 size, u64 bits, const Stored& stored) {
  // Past this many, an entry for the same two instructions will do, though it names other threads.
  constexpr std::size_t kMostExact = 4096;
  write_number(&undefined_[offset], size, bits);
  defined_below_ = std::min(defined_below_, offset);
  if (!stored_numbers_) stored_numbers_ = ZeroedArray<u32>(size_);

  const auto is_alike = [&](const Stored& other) {
    return other.storer.pc == stored.storer.pc && other.origin.maker.pc == stored.origin.maker.pc &&
           other.origin.is_unknown() == stored.origin.is_unknown() &&
           other.origin.first_use == stored.origin.first_use;
  };
  auto alike = stored_.rend();
  if (stored_.size() >= kMostExact || stored.origin.is_unknown())
    alike = std::find_if(stored_.rbegin(), stored_.rend(), is_alike);
  if (alike == stored_.rend()) {
    stored_.push_back(stored);
    alike = stored_.rbegin();
  }
  std::fill_n(&stored_numbers_[offset], size, static_cast<u32>(stored_.rend() - alike));
}

const Storage::Stored* Storage::stored_at(u64 offset) const {
  static const Stored kUnknown;
  if (stored_numbers_ && stored_numbers_[offset] != 0) return &stored_[stored_numbers_[offset] - 1];
  return unwritten_is_unknown_ ? &kUnknown : nullptr;
}

}  // namespace lanewise::sim
