#include "simulator/machine/storage.hpp"

#include <algorithm>

namespace lanewise::sim {

void Storage::unset(std::size_t offset, std::size_t size, std::byte pattern) {
  if (size == 0) return;
  undefined_.resize(bytes_.size());
  std::memset(&bytes_[offset], std::to_integer<int>(pattern), size);
  std::memset(&undefined_[offset], 0xff, size);
  if (stored_numbers_) std::fill_n(&stored_numbers_[offset], size, 0);
  if (size == bytes_.size()) stored_.clear();
}

void Storage::write(std::size_t offset, std::span<const std::byte> bytes) {
  if (bytes.empty()) return;
  std::memcpy(&bytes_.at(offset), bytes.data(), bytes.size());
  if (bytes.size() == size()) undefined_ = Bytes();
  if (!undefined_.empty()) std::memset(&undefined_[offset], 0, bytes.size());
}

void Storage::taint(std::size_t offset, std::size_t size, u64 bits, const Stored& stored) {
  // Past this many, an entry for the same two instructions will do, though it names other threads.
  constexpr std::size_t kMostExact = 4096;
  undefined_.resize(bytes_.size());
  write_number(&undefined_[offset], size, bits);
  if (!stored_numbers_) stored_numbers_ = ZeroedArray<u32>(bytes_.size());

  auto alike = stored_.rend();
  if (stored_.size() >= kMostExact) {
    alike = std::find_if(stored_.rbegin(), stored_.rend(), [&](const Stored& other) {
      return other.storer.pc == stored.storer.pc && other.origin.maker.pc == stored.origin.maker.pc;
    });
  }
  if (alike == stored_.rend()) {
    stored_.push_back(stored);
    alike = stored_.rbegin();
  }
  std::fill_n(&stored_numbers_[offset], size, static_cast<u32>(stored_.rend() - alike));
}

const Storage::Stored* Storage::stored_at(std::size_t offset) const {
  return stored_numbers_ && stored_numbers_[offset] != 0 ? &stored_[stored_numbers_[offset] - 1]
                                                         : nullptr;
}

}  // namespace lanewise::sim
