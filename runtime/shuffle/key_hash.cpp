#include "runtime/shuffle/key_hash.h"

#include <algorithm>

#include "runtime/values/value_ops.h"

namespace pipec::rt {
namespace {

/// A last multiplication carries every bit into the high ones, which pick the bucket.
constexpr Word kSpread = 0xd6e8feb86659fd93;

/// Mixes one leaf of every key into its hash, a column at a time, so that the loop has no test of its kind.
template <bool kFirst>
void mix_leaf(const Type::Leaf& leaf, KeyedRows rows, KeyHash* hashes) {
  const auto mix_each = [&](auto mix) {
    const Word* value = rows.first + leaf.offset;
#pragma clang loop vectorize(disable) unroll_count(4)
    for (std::size_t i = 0; i < rows.count; ++i, value += rows.stride) {
      // Rows at rest mostly go on where a batch ends. Asking here spaces the requests, which a burst would
      // lose.
      if constexpr (kFirst) __builtin_prefetch(value + rows.count * rows.stride);
      hashes[i] = mix(kFirst ? 0 : hashes[i], value) * kSpread;
    }
  };

  if (leaf.type->kind == Kind::kString) {
    mix_each([](Word seed, const Word* value) {
      // The bytes of long Strings at rest lie in the order of their rows too.
      constexpr std::size_t kBytesAhead = 4096;
      const String& text = as_string(value);
      if (!text.is_inline()) __builtin_prefetch(text.bytes() + kBytesAhead);
      return hash_string(text, seed);
    });
  } else if (leaf.type->is_reference()) {
    mix_each([type = leaf.type](Word seed, const Word* value) { return hash_word(hash(type, value), seed); });
  } else if (leaf.type->kind == Kind::kFloat) {
    mix_each([](Word seed, const Word* value) { return hash_word(canonical_float(*value), seed); });
  } else {
    mix_each([](Word seed, const Word* value) { return hash_word(*value, seed); });
  }
}

}  // namespace

void hash_keys(const Type* key, KeyedRows rows, KeyHash* hashes) {
  if (key->leaves.empty()) {
    std::fill_n(hashes, rows.count, 0);
    return;
  }
  mix_leaf<true>(key->leaves.front(), rows, hashes);
  for (std::size_t i = 1; i < key->leaves.size(); ++i) mix_leaf<false>(key->leaves[i], rows, hashes);
}

}  // namespace pipec::rt
