// Part of vector_units.cpp: rows under a mask, and products of matrices.

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
constexpr hn::ScalableTag<T> kTag;
template <class T>
using Vector = hn::Vec<hn::ScalableTag<T>>;
template <class T>
using Mask = hn::Mask<hn::ScalableTag<T>>;
template <class T>
constexpr std::size_t kLanes = hn::MaxLanes(kTag<T>);

template <class T, class Value>
HWY_INLINE Vector<T> all(Value value) {
  return hn::Set(kTag<T>, static_cast<T>(value));
}

// The lanes of a row of `Stored` from `lane` on, as lanes of T.
template <class T, class Stored = T>
HWY_INLINE Vector<T> load(const u32* row, std::size_t lane) {
  const auto stored = hn::LoadU(hn::Rebind<Stored, hn::ScalableTag<T>>(),
                                reinterpret_cast<const Stored*>(row) + lane);
  if constexpr (sizeof(Stored) < sizeof(T)) {
    return hn::PromoteTo(kTag<T>, stored);
  } else {
    return stored;
  }
}

template <class T, class Stored = T>
HWY_INLINE void store(Vector<T> values, u32* row, std::size_t lane) {
  const hn::Rebind<Stored, hn::ScalableTag<T>> tag;
  Stored* const place = reinterpret_cast<Stored*>(row) + lane;
  if constexpr (sizeof(Stored) < sizeof(T)) {
    hn::StoreU(hn::TruncateTo(tag, values), tag, place);
  } else {
    hn::StoreU(values, tag, place);
  }
}

template <class T>
HWY_INLINE Mask<T> mask_at(LaneBits chosen, std::size_t lane) {
  const u64 bits = (lane < 64 ? chosen[0] : chosen[1]) >> (lane % 64);
  return hn::LoadMaskBits(kTag<T>, reinterpret_cast<const std::uint8_t*>(&bits));
}

HWY_INLINE u64 nonzero_word(const u32* row, u32 lanes) {
  u64 found = 0;
  for (std::size_t lane = 0; lane < lanes; lane += kLanes<u32>) {
    u64 bits = 0;
    hn::StoreMaskBits(kTag<u32>, hn::Ne(load<u32>(row, lane), all<u32>(0)),
                      reinterpret_cast<std::uint8_t*>(&bits));
    found |= bits << lane;
  }
  return found;
}

HWY_INLINE LaneBits nonzero(const u32* row, u32 lanes) {
  if (lanes <= 64) return {nonzero_word(row, lanes), 0};
  return {nonzero_word(row, 64), nonzero_word(row + 64, lanes - 64)};
}

template <class T>
void blend(u32* out, const u32* row, LaneBits chosen, u32 lanes) {
  for (std::size_t lane = 0; lane < lanes; lane += kLanes<T>) {
    store<T>(hn::IfThenElse(mask_at<T>(chosen, lane), load<T>(row, lane), load<T>(out, lane)), out,
             lane);
  }
}

template <class T>
void spread(u32* out, const u32* row, LaneBits chosen, u32 lanes, u32 model) {
  T value = 0;
  hwy::CopyBytes<sizeof(T)>(reinterpret_cast<const T*>(row) + model, &value);
  for (std::size_t lane = 0; lane < lanes; lane += kLanes<T>)
    store<T>(hn::IfThenElse(mask_at<T>(chosen, lane), load<T>(row, lane), all<T>(value)), out,
             lane);
}

// NOLINTNEXTLINE(misc-definitions-in-headers): each inclusion is in a namespace of its own.
void multiply(const double* a, const double* b, double* c, u32 m, u32 n, u32 k) {
  for (std::size_t row = 0; row < m; ++row) {
    for (std::size_t column = 0; column < n; column += kLanes<double>) {
      auto sum = hn::LoadU(kTag<double>, c + row * n + column);
      for (std::size_t i = 0; i < k; ++i) {
        sum = hn::Add(
            sum, hn::Mul(all<double>(a[row * k + i]), hn::LoadU(kTag<double>, b + i * n + column)));
      }
      hn::StoreU(sum, kTag<double>, c + row * n + column);
    }
  }
}
