// Equality, order and hashes of values as keys.
#include <algorithm>

#include "runtime/values/maps.h"
#include "runtime/values/value_ops.h"

namespace pipec::rt {
namespace {

bool equal_lists(const Type* item, const List& left, const List& right) {
  if (left.length() != right.length()) return false;
  const std::int64_t words = left.length() * item->words;
  if (item->is_plain() && !item->has_float)
    return std::equal(left.items(), left.items() + words, right.items());
  for (std::int64_t at = 0; at < words; at += item->words) {
    if (!equal(item, left.items() + at, right.items() + at)) return false;
  }
  return true;
}

bool equal_maps(const Type* type, const List& left, const List& right) {
  if (left.length() != right.length()) return false;
  for (const Word* entry = nullptr; (entry = map_next(left, entry)) != nullptr;) {
    const Word* value = map_find(type, right, entry);
    if (value == nullptr) return false;
    if (type->kind == Kind::kMap && !equal(type->parts[1], entry + type->parts[0]->words, value))
      return false;
  }
  return true;
}

bool equal_leaves(const Type* type, const Word* left, const Word* right) {
  switch (type->kind) {
    case Kind::kFloat:
      return canonical_float(*left) == canonical_float(*right);
    case Kind::kString:
      return equal(as_string(left), as_string(right));
    case Kind::kList:
      return equal_lists(type->parts[0], as_list(left), as_list(right));
    case Kind::kMap:
    case Kind::kSet:
      return equal_maps(type, as_list(left), as_list(right));
    default:
      return *left == *right;
  }
}

int compare_lists(const Type* item, const List& left, const List& right) {
  const std::int64_t words = std::min(left.length(), right.length()) * item->words;
  for (std::int64_t at = 0; at < words; at += item->words) {
    if (const int result = compare(item, left.items() + at, right.items() + at)) return result;
  }
  return compare_numbers(left.length(), right.length());
}

/// Maps and Sets have no order, and the checker lets none be compared.
int compare_leaves(const Type* type, const Word* left, const Word* right) {
  switch (type->kind) {
    case Kind::kFloat:
      return compare_numbers(float_order(*left), float_order(*right));
    case Kind::kString:
      return compare(as_string(left), as_string(right));
    case Kind::kList:
      return compare_lists(type->parts[0], as_list(left), as_list(right));
    default:
      return compare_numbers(static_cast<std::int64_t>(*left), static_cast<std::int64_t>(*right));
  }
}

Word hash_onto(Word seed, const Type* type, const Word* value);

Word hash_list(Word seed, const Type* item, const List& list) {
  seed = hash_word(list.length(), seed);
  for (std::int64_t i = 0; i < list.length(); ++i)
    seed = hash_onto(seed, item, list.items() + i * item->words);
  return seed;
}

/// A sum, since order does not count in equality.
Word hash_map(Word seed, const Type* type, const List& map) {
  const Type* key_type = type->parts[0];
  Word sum = 0;
  for (const Word* entry = nullptr; (entry = map_next(map, entry)) != nullptr;) {
    const Word of_key = hash(key_type, entry);
    sum += avalanche(type->kind == Kind::kMap ? hash_onto(of_key, type->parts[1], entry + key_type->words)
                                              : of_key);
  }
  return hash_word(sum, seed);
}

Word hash_onto(Word seed, const Type* type, const Word* value) {
  for (const Type::Leaf& leaf : type->leaves) {
    const Word* words = value + leaf.offset;
    switch (leaf.type->kind) {
      case Kind::kFloat:
        seed = hash_word(canonical_float(*words), seed);
        break;
      case Kind::kString:
        seed = hash_string(as_string(words), seed);
        break;
      case Kind::kList:
        seed = hash_list(seed, leaf.type->parts[0], as_list(words));
        break;
      case Kind::kMap:
      case Kind::kSet:
        seed = hash_map(seed, leaf.type, as_list(words));
        break;
      default:
        seed = hash_word(*words, seed);
    }
  }
  return seed;
}

}  // namespace

bool equal(const Type* type, const Word* left, const Word* right) {
  return std::ranges::all_of(type->leaves, [&](const Type::Leaf& leaf) {
    return equal_leaves(leaf.type, left + leaf.offset, right + leaf.offset);
  });
}

int compare(const Type* type, const Word* left, const Word* right) {
  for (const Type::Leaf& leaf : type->leaves) {
    const int result = compare_leaves(leaf.type, left + leaf.offset, right + leaf.offset);
    if (result != 0) return leaf.descending ? -result : result;
  }
  return 0;
}

std::uint64_t hash(const Type* type, const Word* value) {
  return hash_onto(0, type, value);
}

}  // namespace pipec::rt
