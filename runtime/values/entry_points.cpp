// The entry points of runtime/abi for values and failures. The tiniest are in inline.cpp.
#include "runtime/abi/entry_points.h"

#include <fmt/format.h>
#include <pthread.h>

#include <algorithm>

#include "runtime/values/utf8.h"
#include "runtime/values/value_ops.h"

namespace pipec::rt {
namespace {

/// The lowest address that this thread's recursion may reach, leaving room for natives and for unwinding.
std::uintptr_t find_stack_limit() {
  constexpr std::size_t kMostUsed = std::size_t{1} << 30;  // The main thread's stack may be unlimited.
  pthread_attr_t attributes;
  void* lowest = nullptr;
  std::size_t size = 0;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) throw JobError("cannot find the thread's stack");
  pthread_attr_getstack(&attributes, &lowest, &size);
  pthread_attr_destroy(&attributes);
  return reinterpret_cast<std::uintptr_t>(lowest) + size -
         std::min(size - std::min(kStackReserve, size / 2), kMostUsed);
}

}  // namespace

std::int64_t pipe_equal(const Type* type, const Word* left, const Word* right) {
  return equal(type, left, right) ? 1 : 0;
}

std::int64_t pipe_compare(const Type* type, const Word* left, const Word* right) {
  return compare(type, left, right);
}

void pipe_list_append(const Type* list_type, List* list, const List* more) {
  const Type* item = list_type->parts[0];
  const std::int64_t added = more->length();
  if (added == 0) return;
  const bool is_itself = more->data == list->data && added <= list->length();
  reserve(item, *list, added);
  const Word* items = is_itself ? list->items() : more->items();
  std::copy_n(items, added * item->words, list->items() + list->length() * item->words);
  if (!item->is_plain()) retain(item, items, added);
  list->size_and_flags += added;
}

void pipe_list_reserve(const Type* list_type, List* list, std::int64_t extra, Site site) {
  try {
    reserve(list_type->parts[0], *list, extra);
  } catch (JobError& error) {
    error.site = site;
    throw;
  }
}

void pipe_fail(const String* message, Site site) {
  throw JobError(std::string(message->view()), site);
}

void pipe_fail_overflow(Site site) {
  throw JobError("integer overflow: the result does not fit in an Int", site);
}

void pipe_fail_division(Site site) {
  throw JobError("division by zero", site);
}

void pipe_fail_index(std::int64_t index, std::int64_t length, Site site) {
  throw JobError(fmt::format("index {} is out of range for a List of length {}", index, length), site);
}

void pipe_fail_key(const Type* key_type, const Word* key, Site site) {
  std::string text;
  append_text_form(text, key_type, key);
  JobError error("the Map has no key " + (key_type->kind == Kind::kString ? quote_for_message(text) : text),
                 site);
  error.notes.emplace_back("hint: `get` and `getOrElse` allow for a missing key");
  throw error;
}

void pipe_check_stack(Site site) {
  thread_local std::uintptr_t limit = UINTPTR_MAX;
  const auto here = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
  if (here > limit) [[likely]]
    return;
  if (limit == UINTPTR_MAX) limit = find_stack_limit();
  if (here <= limit) throw JobError("recursion is too deep: the stack is used up", site);
}

}  // namespace pipec::rt
