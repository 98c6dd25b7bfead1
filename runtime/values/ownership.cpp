// Counting references, and making values independent of what they borrow from.
#include <utility>

#include "runtime/abi/entry_points.h"
#include "runtime/values/block_cache.h"
#include "runtime/values/references.h"
#include "runtime/values/string_blocks.h"
#include "runtime/values/value_ops.h"

namespace pipec::rt {
namespace {

struct Retainer {
  static void text(const String& text) { share(text); }

  static void other(const Type* /*type*/, const List& reference) {
    if (reference.is_owned()) ++reference.header().references;
  }
};

struct Releaser {
  static void text(const String& text) { release_string(text); }

  static void other(const Type* type, const List& reference) {
    if (reference.is_owned() && --reference.header().references == 0) destroy(type, reference);
  }

  static void destroy(const Type* type, List reference) {
    for_each_held(type, reference, Releaser());
    if (type->kind == Kind::kList) {
      recycle_block(reference.data, reference.header().capacity * type->parts[0]->words * sizeof(Word));
    } else if (type->kind == Kind::kRdd) {
      delete &handle_of(reference);
      free_block(reference.data);
    } else {
      free_map_block(reference);
    }
  }
};

/// Copies what is borrowed, and with `kUnshare` also what is shared.
template <bool kUnshare>
struct Detacher {
  static bool needs_copy(const Reference& reference) {
    return kUnshare ? !is_unshared(reference) : !reference.is_owned();
  }

  static void text(String& text) {
    if (!text.is_inline() && needs_copy(text)) release_string(std::exchange(text, make_string(text.view())));
  }

  static void other(const Type* type, List& reference) {
    if (type->kind == Kind::kRdd) return;
    if (needs_copy(reference)) Releaser::other(type, std::exchange(reference, shallow_copy(type, reference)));
    for_each_held(type, reference, Detacher());
  }

  static List shallow_copy(const Type* type, const List& reference) {
    if (type->kind == Kind::kList) return copy_items(type->parts[0], reference.items(), reference.length());
    return reference.length() == 0 ? List{} : copy_map(type, reference);
  }
};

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
  for_each_reference(type, values, count, Retainer());
}

void retain_entries(const Type* map_type, const List& map) {
  for_each_reference_in_map(map_type, map, Retainer());
}

void release(const Type* type, const Word* values, std::size_t count) {
  for_each_reference(type, values, count, Releaser());
}

void detach(const Type* type, Word* values, std::size_t count) {
  for_each_reference(type, values, count, Detacher<true>());
}

extern "C" void pipe_release(const Type* type, void* data, Word size_and_flags) {
  if (type->kind == Kind::kString) return Releaser::text({{data, size_and_flags}});
  Releaser::other(type, {{data, size_and_flags}});
}

void pipe_detach(const Type* type, Word* value) {
  for_each_reference(type, value, 1, Detacher<false>());
}

}  // namespace pipec::rt
