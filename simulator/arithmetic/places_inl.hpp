// Part of vector_units.cpp: moves a subgroup's values between its registers and memory.

HWY_INLINE u32 first_of(LaneBits bits) {
  return bits[0] != 0 ? std::countr_zero(bits[0]) : 64 + std::countr_zero(bits[1]);
}

HWY_INLINE u32 count_of(LaneBits bits) { return std::popcount(bits[0]) + std::popcount(bits[1]); }

HWY_INLINE Mask<u32> exceeds(Vector<u32> values, u32 most) {
  return hn::Ne(hn::Min(values, all<u32>(most)), values);
}

// How far the lanes from `lane` on lie from the lane `model`, as signed numbers. Adds to `too_far`
// those for which that does not fit.
HWY_INLINE Vector<u32> distances(const Addressing& from, std::size_t lane, std::size_t model,
                                 Mask<u32>& too_far) {
  constexpr u32 kTopBit = 1U << 31;
  Vector<u32> distance = all<u32>(0);
  const auto add = [&](Vector<u32> values, u32 own, u32 most, u64 stride) HWY_ATTR {
    const Vector<u32> difference = hn::Sub(values, all<u32>(own));
    too_far = hn::Or(too_far, exceeds(hn::Add(difference, all<u32>(most)), 2 * most));
    distance = hn::Add(distance, stride == 1 ? difference : hn::Mul(difference, all<u32>(stride)));
  };
  if (from.indices != nullptr) {
    const Vector<u32> indices = load<u32>(from.indices, lane);
    too_far = exceeds(indices, static_cast<u32>(std::min<u64>(from.count - 1, kTopBit - 1)));
    add(indices, from.indices[model],
        static_cast<u32>(u64{Places::kMostReach} >> std::bit_width(from.stride >> 1)), from.stride);
  }
  if (from.bases != nullptr) {
    Vector<u32> low;
    Vector<u32> high;
    hn::LoadInterleaved2(kTag<u32>, from.bases + 2 * lane, low, high);
    const Vector<u32> other_stretch =
        hn::Or(hn::Xor(high, all<u32>(from.bases[2 * model + 1])),
               hn::And(hn::Xor(low, all<u32>(from.bases[2 * model])), all<u32>(kTopBit)));
    too_far = hn::Or(too_far, hn::Ne(other_stretch, all<u32>(0)));
    add(low, from.bases[2 * model], Places::kMostReach, 1);
  }
  return distance;
}

// For deltas that are still distances from one of the lanes, and follow no pattern.
HWY_INLINE void count_from_the_lowest(Places& places, LaneBits chosen, u32 lanes) {
  Vector<i32> least = all<i32>(0);
  Vector<i32> most = least;
  for (std::size_t lane = 0; lane < lanes; lane += kLanes<u32>) {
    least = hn::Min(least, load<i32>(places.deltas.data(), lane));
    most = hn::Max(most, load<i32>(places.deltas.data(), lane));
  }
  least = hn::MinOfLanes(kTag<i32>, least);
  for (std::size_t lane = 0; lane < lanes; lane += kLanes<u32>) {
    store<i32>(hn::IfThenElseZero(mask_at<i32>(chosen, lane),
                                  hn::Sub(load<i32>(places.deltas.data(), lane), least)),
               places.deltas.data(), lane);
  }
  places.lowest += hn::GetLane(least);
  places.reach = hn::GetLane(hn::MaxOfLanes(kTag<i32>, most)) - hn::GetLane(least);
}

HWY_INLINE bool is_zero(Vector<u32> bits) {
  return hn::AllTrue(kTag<u32>, hn::Eq(bits, all<u32>(0)));
}

// For deltas that are still distances from the first lane.
HWY_INLINE void find_pattern(Places& places, LaneBits chosen, u32 lanes) {
  const u32 first = first_of(chosen);
  Vector<u32> all_bits = all<u32>(0);
  Vector<u32> off_the_run = all_bits;
  Vector<u32> run = hn::Mul(hn::Iota(kTag<u32>, 0 - first), all<u32>(places.bytes));
  for (std::size_t lane = 0; lane < lanes; lane += kLanes<u32>) {
    const Vector<u32> distance = load<u32>(places.deltas.data(), lane);
    all_bits = hn::Or(all_bits, distance);
    off_the_run =
        hn::Or(off_the_run, hn::IfThenElseZero(mask_at<u32>(chosen, lane), hn::Xor(distance, run)));
    run = hn::Add(run, all<u32>(places.bytes * kLanes<u32>));
  }
  places.reach = places.delta_bits = places.step = 0;
  places.has_no_gaps = true;
  if (is_zero(all_bits)) return;

  const u32 count = count_of(chosen);
  places.delta_bits = places.bytes & (0 - places.bytes);
  places.reach = (count - 1) * places.bytes;
  const u32 end =
      chosen[1] != 0 ? 128 - std::countl_zero(chosen[1]) : 64 - std::countl_zero(chosen[0]);
  if (is_zero(off_the_run) && first + count == end) {
    places.step = count == lanes ? places.bytes : 0;
    return;
  }
  places.has_no_gaps = false;
  while (!is_zero(hn::And(all_bits, all<u32>(places.delta_bits - 1)))) places.delta_bits /= 2;
  count_from_the_lowest(places, chosen, lanes);
}

// NOLINTNEXTLINE(misc-definitions-in-headers): each inclusion is in a namespace of its own.
bool find_places(const Addressing& given, LaneBits chosen, u32 lanes, Places& places) {
  const Addressing from = given;  // so that no store to `places` can be thought to change it
  const std::size_t model = first_of(chosen);
  Vector<u32> changes = all<u32>(0);
  const Mask<u32> none = hn::Ne(changes, changes);
  Mask<u32> any_too_far = none;
  for (std::size_t lane = 0; lane < lanes; lane += kLanes<u32>) {
    const Mask<u32> takes_part = mask_at<u32>(chosen, lane);
    Mask<u32> too_far = none;
    const Vector<u32> distance =
        hn::IfThenElseZero(takes_part, distances(from, lane, model, too_far));
    any_too_far = hn::Or(any_too_far, hn::And(too_far, takes_part));
    changes = hn::Or(changes, hn::Xor(distance, load<u32>(places.deltas.data(), lane)));
    store<u32>(distance, places.deltas.data(), lane);
  }
  if (!hn::AllFalse(kTag<u32>, any_too_far)) {
    places.bytes = 0;
    return false;
  }

  places.lowest = from.indices == nullptr ? 0 : from.indices[model] * from.stride;
  if (from.bases != nullptr)
    places.lowest += from.bases[2 * model] | u64{from.bases[2 * model + 1]} << 32;
  if (places.chosen[0] != chosen[0] || places.chosen[1] != chosen[1] ||
      places.bytes != from.bytes || !is_zero(changes)) {
    places.chosen = chosen;
    places.bytes = from.bytes;
    find_pattern(places, chosen, lanes);
  }
  return true;
}

template <class Visit>
HWY_INLINE LaneBits lanes_where(LaneBits chosen, const Visit& holds) {
  LaneBits found{};
  for (std::size_t word = 0; word < chosen.size(); ++word) {
    for (u64 rest = chosen[word]; rest != 0; rest &= rest - 1) {
      const int bit = std::countr_zero(rest);
      found[word] |= u64{holds(64 * word + bit)} << bit;
    }
  }
  return found;
}

// A number of memory, and the lane that holds it.
template <class Number>
using LaneOf = std::conditional_t<sizeof(Number) == sizeof(u64), u64, u32>;

template <class Number>
HWY_INLINE Number number_at(const void* place) {
  Number number;
  std::memcpy(&number, place, sizeof number);
  return number;
}

// The words of a vector's lanes, if they lie within a vector's length of its first lane's. Picking
// them from one load takes a fraction of a gather's time.
HWY_INLINE bool pick_words(const std::byte* lowest, u64 room, const u32* deltas,
                           Vector<u32>& words) {
  constexpr u32 kBytes = kLanes<u32> * sizeof(u32);
  const Vector<u32> beyond = hn::Sub(load<u32>(deltas, 0), all<u32>(deltas[0]));
  const Vector<u32> stray_bits = hn::AndNot(all<u32>(kBytes - sizeof(u32)), beyond);
  if (deltas[0] + kBytes > room || !is_zero(stray_bits)) return false;
  words = hn::TableLookupLanes(load<u32>(reinterpret_cast<const u32*>(lowest + deltas[0]), 0),
                               hn::IndicesFromVec(kTag<u32>, hn::ShiftRight<2>(beyond)));
  return true;
}

template <class Number>
void gather(const std::byte* lowest, u64 room, const Places& places, LaneBits chosen, u32 lanes,
            u32* row) {
  using T = LaneOf<Number>;
  const bool is_full = count_of(chosen) == lanes;
  const auto fill = [&](const auto& values_at) HWY_ATTR {
    for (std::size_t lane = 0; lane < lanes; lane += kLanes<T>) {
      const Vector<T> values = values_at(lane);
      store<T>(
          is_full ? values : hn::IfThenElse(mask_at<T>(chosen, lane), values, load<T>(row, lane)),
          row, lane);
    }
  };
  if (places.reach == 0) {
    const Vector<T> value = all<T>(number_at<Number>(lowest));
    return fill([&](std::size_t /*lane*/) HWY_ATTR { return value; });
  }
  if (places.step == sizeof(Number)) {
    return fill([&](std::size_t lane) HWY_ATTR {
      return load<T, Number>(reinterpret_cast<const u32*>(lowest), lane);
    });
  }
  if (places.reach + sizeof(T) <= room) {  // A smaller number is cut from a whole lane's worth.
    return fill([&](std::size_t lane) HWY_ATTR {
      if constexpr (sizeof(Number) == sizeof(u32)) {
        if (Vector<u32> words; pick_words(lowest, room, &places.deltas[lane], words)) return words;
      }
      const auto offsets =
          hn::BitCast(kTag<std::make_signed_t<T>>, load<T, u32>(places.deltas.data(), lane));
      return hn::And(hn::GatherOffset(kTag<T>, reinterpret_cast<const T*>(lowest), offsets),
                     all<T>(std::numeric_limits<Number>::max()));
    });
  }
  lanes_where(chosen, [&](std::size_t lane) {
    const T value = number_at<Number>(lowest + places.deltas[lane]);
    std::memcpy(reinterpret_cast<T*>(row) + lane, &value, sizeof value);
    return true;
  });
}

template <class Number>
LaneBits scatter(std::byte* lowest, const Places& places, LaneBits chosen, u32 lanes,
                 const u32* row) {
  using T = LaneOf<Number>;
  if (places.step != sizeof(Number) || lanes > 64) {
    return lanes_where(chosen, [&](std::size_t lane) {
      const auto value = static_cast<Number>(number_at<T>(reinterpret_cast<const T*>(row) + lane));
      const auto old = number_at<Number>(lowest + places.deltas[lane]);
      std::memcpy(lowest + places.deltas[lane], &value, sizeof value);
      return old != value;
    });
  }
  u32* const memory = reinterpret_cast<u32*>(lowest);
  u64 changed = 0;
  for (std::size_t lane = 0; lane < lanes; lane += kLanes<T>) {
    const Vector<T> values =
        hn::And(load<T>(row, lane), all<T>(std::numeric_limits<Number>::max()));
    u64 bits = 0;
    hn::StoreMaskBits(kTag<T>, hn::Ne(values, load<T, Number>(memory, lane)),
                      reinterpret_cast<std::uint8_t*>(&bits));
    changed |= bits << lane;
    store<T, Number>(values, memory, lane);
  }
  return {changed, 0};
}
