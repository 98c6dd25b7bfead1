// The text form of a value, as `toString` gives it.
#include <algorithm>
#include <bit>

#include "runtime/abi/entry_points.h"
#include "runtime/values/maps.h"
#include "runtime/values/number_text.h"
#include "runtime/values/text_buffer.h"
#include "runtime/values/time_text.h"
#include "runtime/values/value_ops.h"

namespace pipec::rt {
namespace {

/// The room that a number or a time needs.
constexpr std::size_t kRoom = std::max(kNumberTextRoom, kTimeTextRoom);

class TextFormWriter {
 public:
  explicit TextFormWriter(TextBuffer& text) : text_(text) {}

  void value(const Type* type, const Word* words) {
    switch (type->kind) {
      case Kind::kUnit:
        return write("()");
      case Kind::kBool:
        return write(*words != 0 ? "true" : "false");
      case Kind::kInt:
        return scalar(write_int, words);
      case Kind::kFloat:
        return scalar(write_float, words);
      case Kind::kDate:
        return scalar(write_date, words);
      case Kind::kTimestamp:
        return scalar(write_timestamp, words);
      case Kind::kString:
        return write(as_string(words).view());
      case Kind::kTuple:
        return fields("", type, words);
      case Kind::kRecord:
        return fields(type->name, type, words);
      case Kind::kOption:
        return *words != 0 ? fields("Some", type, words) : write("None");
      case Kind::kDesc:
        return fields("desc", type, words);
      case Kind::kList:
        return items(type->parts[0], as_list(words));
      case Kind::kMap:
      case Kind::kSet:
        return entries(type, as_list(words));
      case Kind::kRdd:
        return write(type->name);
    }
  }

 private:
  void write(std::string_view more) { text_.append(more); }

  template <typename Scalar>
  void scalar(char* (*writer)(char*, Scalar), const Word* word) {
    text_.write_within(kRoom, [&](char* out) { return writer(out, std::bit_cast<Scalar>(*word)); });
  }

  void fields(std::string_view name, const Type* type, const Word* words) {
    const bool is_record = type->kind == Kind::kRecord;
    write(name);
    write("(");
    for (std::size_t i = 0; i < type->parts.size(); ++i) {
      if (i > 0) write(is_record ? ", " : ",");
      if (is_record) {
        write(type->field_names[i]);
        write("=");
      }
      value(type->parts[i], words + type->offsets[i]);
    }
    write(")");
  }

  void items(const Type* item, const List& list) {
    write("[");
    for (std::int64_t i = 0; i < list.length(); ++i) {
      if (i > 0) write(", ");
      value(item, list.items() + i * item->words);
    }
    write("]");
  }

  void entries(const Type* type, const List& map) {
    const Word* first = map_next(map, nullptr);
    write("{");
    for (const Word* entry = first; entry != nullptr; entry = map_next(map, entry)) {
      if (entry != first) write(", ");
      value(type->parts[0], entry);
      if (type->kind == Kind::kSet) continue;
      write(": ");
      value(type->parts[1], entry + type->parts[0]->words);
    }
    write("}");
  }

  TextBuffer& text_;
};

}  // namespace

void append_text_form(std::string& text, const Type* type, const Word* value) {
  TextBuffer form;
  TextFormWriter(form).value(type, value);
  text += form.view();
}

void pipe_append_text_form(const Type* type, String* text, const Word* value) {
  if (type->kind == Kind::kString) return append(*text, as_string(value));
  TextBuffer form;
  TextFormWriter(form).value(type, value);
  append(*text, form.borrowed());
}

}  // namespace pipec::rt
