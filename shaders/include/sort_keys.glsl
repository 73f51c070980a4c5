// The library's other orders of keys. In an exercise all of this folds away.

// In registers a key is an unsigned word that ascends in the order wanted. A negative float's
// magnitude counts backwards.
const uint kFlip = (KEY_TYPE != 0 ? 0x80000000u : 0u) ^ (DESCENDING == 1 ? 0xffffffffu : 0u);
uint unfolded(uint bits) { return KEY_TYPE == 2 ? bits ^ uint(int(bits) >> 31) >> 1 : bits; }
uint ordered(uint stored) { return unfolded(stored) ^ kFlip; }
uint as_stored(uint key) { return unfolded(key ^ kFlip); }

// The bits that are sorted by, once they are shifted down by `first_bit`.
uint range_mask() { return ~0u >> 32 - bit_count; }
