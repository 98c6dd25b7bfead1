// Walking the References within values. A visitor has `text(String&)`, which is given inline Strings too, so
// that it need not branch on them, and `other(const Type*, List&)` for Lists, Maps, Sets and RDDs.
#pragma once

#include <cstddef>
#include <span>

#include "runtime/values/lists.h"
#include "runtime/values/maps.h"

namespace pipec::rt {

/// Visits each Reference that lies directly in the values.
[[gnu::always_inline]] inline void for_each_reference(const Type* type, const Word* values, std::size_t count,
                                                      auto&& visitor) {
  if (type->is_plain()) return;
  auto* value = const_cast<Word*>(values);
  if (type->kind == Kind::kString) {
    for (String& text : std::span(reinterpret_cast<String*>(value), count)) visitor.text(text);
    return;
  }
  for (std::size_t i = 0; i < count; ++i, value += type->words) {
    for (const Type::Leaf& leaf : type->references) {
      if (leaf.type->kind == Kind::kString) {
        visitor.text(*reinterpret_cast<String*>(value + leaf.offset));
      } else {
        visitor.other(leaf.type, as_list(value + leaf.offset));
      }
    }
  }
}

[[gnu::noinline]] void for_each_reference_in_map(const Type* type, const List& map, auto&& visitor) {
  if (holds_plain_parts(type)) return;
  const Type* key_type = type->parts[0];
  for (const Word* entry = nullptr; (entry = map_next(map, entry)) != nullptr;) {
    for_each_reference(key_type, entry, 1, visitor);
    if (type->kind == Kind::kMap) for_each_reference(type->parts[1], entry + key_type->words, 1, visitor);
  }
}

/// Visits each Reference that lies directly in what `holder`, which is no String, points to.
[[gnu::always_inline]] inline void for_each_held(const Type* type, const List& holder, auto&& visitor) {
  if (type->kind == Kind::kList) {
    for_each_reference(type->parts[0], holder.items(), holder.length(), visitor);
  } else if (type->kind != Kind::kRdd) {
    for_each_reference_in_map(type, holder, visitor);
  }
}

}  // namespace pipec::rt
