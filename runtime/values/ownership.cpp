// Counting references, and moving values between owned and borrowed memory.
#include <cstring>

#include "runtime/abi/entry_points.h"
#include "runtime/values/block_cache.h"
#include "runtime/values/maps.h"
#include "runtime/values/string_blocks.h"
#include "runtime/values/value_ops.h"

namespace pipec::rt {
namespace {

const String& as_string(const Reference& reference) {
  return *reinterpret_cast<const String*>(&reference);
}

/// Calls `visit(type, reference)` for each Reference that lies directly in the values, except inline Strings.
template <typename Visit>
void for_each_reference(const Type* type, const Word* values, std::size_t count, Visit visit) {
  const auto visit_leaf = [&](const Type* leaf_type, bool is_string, const Word* words) {
    List& reference = as_list(const_cast<Word*>(words));
    if (!is_string || !as_string(reference).is_inline()) visit(leaf_type, reference);
  };
  const std::size_t stride = type->words;
  if (type->references.size() == 1) {
    const Type::Leaf leaf = type->references[0];
    const bool is_string = leaf.type->kind == Kind::kString;
    for (std::size_t i = 0; i < count; ++i)
      visit_leaf(leaf.type, is_string, values + i * stride + leaf.offset);
    return;
  }
  for (std::size_t i = 0; i < count && !type->is_plain(); ++i) {
    for (const Type::Leaf& leaf : type->references) {
      visit_leaf(leaf.type, leaf.type->kind == Kind::kString, values + i * stride + leaf.offset);
    }
  }
}

/// Calls `visit(type, reference)` for each Reference that lies directly in what `holder` points to.
template <typename Visit>
void for_each_held(const Type* type, const List& holder, Visit visit) {
  if (type->kind == Kind::kString || type->kind == Kind::kRdd || holds_plain_parts(type)) return;
  if (type->kind == Kind::kList)
    return for_each_reference(type->parts[0], holder.items(), holder.length(), visit);
  for_each_map_part(type, holder,
                    [&](const Type* part, Word* words) { for_each_reference(part, words, 1, visit); });
}

/// The bytes that a Reference points to. Zero if it needs no memory of its own.
std::size_t bytes_behind(const Type* type, const List& reference) {
  switch (type->kind) {
    case Kind::kString:
      return as_string(reference).size();
    case Kind::kList:
      return reference.length() * type->parts[0]->words * sizeof(Word);
    case Kind::kRdd:
      return 0;
    default:
      return map_bytes(reference);
  }
}

std::size_t whole_words(std::size_t bytes) {
  return (bytes + sizeof(Word) - 1) & ~(sizeof(Word) - 1);
}

[[gnu::noinline]] void release_held(const Type* type, List reference);

[[gnu::always_inline]] inline void destroy(const Type* type, const List& reference) {
  const std::size_t capacity = reference.header().capacity;
  if (type->kind == Kind::kString) return recycle_block(reference.data, string_block_size(capacity));
  if (type->kind != Kind::kList || !type->parts[0]->is_plain()) release_held(type, reference);
  if (type->kind == Kind::kRdd) return free_block(reference.data);
  if (type->kind != Kind::kList) return free_map_block(reference);
  recycle_block(reference.data, capacity * type->parts[0]->words * sizeof(Word));
}

[[gnu::always_inline]] inline void release_reference(const Type* type, const List& reference) {
  if (reference.is_owned() && --reference.header().references == 0) destroy(type, reference);
}

void release_held(const Type* type, List reference) {
  if (type->kind == Kind::kRdd) delete &handle_of(reference);
  for_each_held(type, reference, [](const Type* part, const List& held) { release_reference(part, held); });
}

Reference shallow_copy(const Type* type, const List& reference) {
  if (type->kind == Kind::kString) return make_string(as_string(reference).view());
  if (type->kind == Kind::kList) return copy_items(type->parts[0], reference.items(), reference.length());
  return reference.length() == 0 ? List{} : copy_map(type, reference);
}

template <bool kUnshare>
void detach_reference(const Type* type, List& reference) {
  if (type->kind == Kind::kRdd) return;
  if (kUnshare ? !is_unshared(reference) : !reference.is_owned()) {
    const List copy = {shallow_copy(type, reference)};
    release_reference(type, reference);
    reference = copy;
  }
  for_each_held(type, reference, detach_reference<kUnshare>);
}

std::size_t flat_size_behind(const Type* type, const List& reference) {
  std::size_t size = whole_words(bytes_behind(type, reference));
  for_each_held(type, reference,
                [&](const Type* part, const List& held) { size += flat_size_behind(part, held); });
  return size;
}

void flatten_reference(const Type* type, List& reference, std::byte*& heap) {
  const std::size_t bytes = bytes_behind(type, reference);
  reference.size_and_flags &= ~kOwnedBit;
  if (bytes == 0) {
    if (type->kind != Kind::kRdd) reference.data = nullptr;
    return;
  }
  // The last word is cleared first, so that no stale bytes reach a file or another rank.
  std::memset(heap + whole_words(bytes) - sizeof(Word), 0, sizeof(Word));
  reference.data = std::memcpy(heap, reference.data, bytes);
  heap += whole_words(bytes);
  for_each_held(type, reference, [&](const Type* part, List& held) { flatten_reference(part, held, heap); });
}

void relocate_reference(const Type* type, List& reference, std::ptrdiff_t distance) {
  if (reference.data == nullptr) return;
  reference.data = reinterpret_cast<void*>(reinterpret_cast<std::uintptr_t>(reference.data) + distance);
  for_each_held(type, reference,
                [&](const Type* part, List& held) { relocate_reference(part, held, distance); });
}

}  // namespace

Reference make_handle(std::unique_ptr<Handle> object) {
  void* data = allocate_block(sizeof(void*), 1);
  *static_cast<Handle**>(data) = object.release();
  return {data, kOwnedBit};
}

Handle& handle_of(const Reference& reference) {
  return **static_cast<Handle**>(reference.data);
}

void retain(const Type* type, const Word* values, std::size_t count) {
  for_each_reference(type, values, count, [](const Type*, const List& reference) {
    if (reference.is_owned()) ++reference.header().references;
  });
}

void release(const Type* type, const Word* values, std::size_t count) {
  for_each_reference(type, values, count,
                     [](const Type* part, const List& held) { release_reference(part, held); });
}

void detach(const Type* type, Word* values, std::size_t count) {
  for_each_reference(type, values, count, detach_reference<true>);
}

std::size_t flat_size(const Type* type, const Word* value) {
  std::size_t size = 0;
  for_each_reference(type, value, 1,
                     [&](const Type* part, const List& held) { size += flat_size_behind(part, held); });
  return size;
}

std::byte* flatten(const Type* type, Word* value, std::byte* heap) {
  for_each_reference(type, value, 1,
                     [&](const Type* part, List& held) { flatten_reference(part, held, heap); });
  return heap;
}

void relocate(const Type* type, Word* values, std::size_t count, std::ptrdiff_t distance) {
  for_each_reference(type, values, count,
                     [&](const Type* part, List& held) { relocate_reference(part, held, distance); });
}

extern "C" void pipe_release(const Type* type, void* data, Word size_and_flags) {
  release_reference(type, {{data, size_and_flags}});
}

void pipe_detach(const Type* type, Word* value) {
  for_each_reference(type, value, 1, detach_reference<false>);
}

}  // namespace pipec::rt
