// The text form of a value, as `toString` gives it.
#include <bit>

#include "runtime/abi/entry_points.h"
#include "runtime/values/maps.h"
#include "runtime/values/number_text.h"
#include "runtime/values/time_text.h"
#include "runtime/values/value_ops.h"

namespace pipec::rt {
namespace {

void append(std::string& text, std::string_view more) {
  text += more;
}

/// Text is a String or a std::string.
template <typename Text>
class TextFormWriter {
 public:
  explicit TextFormWriter(Text& text) : text_(text) {}

  void value(const Type* type, const Word* words) {
    static_assert(kNumberTextRoom >= kTimeTextRoom);
    char room[kNumberTextRoom];
    const auto integer = [&] { return static_cast<std::int64_t>(*words); };
    switch (type->kind) {
      case Kind::kUnit:
        return write("()");
      case Kind::kBool:
        return write(*words != 0 ? "true" : "false");
      case Kind::kInt:
        return write({room, write_int(room, integer())});
      case Kind::kFloat:
        return write({room, write_float(room, std::bit_cast<double>(*words))});
      case Kind::kDate:
        return write({room, write_date(room, integer())});
      case Kind::kTimestamp:
        return write({room, write_timestamp(room, integer())});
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
  void write(std::string_view more) { append(text_, more); }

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

  Text& text_;
};

}  // namespace

void append_text_form(std::string& text, const Type* type, const Word* value) {
  TextFormWriter(text).value(type, value);
}

void pipe_append_text_form(const Type* type, String* text, const Word* value) {
  TextFormWriter(*text).value(type, value);
}

}  // namespace pipec::rt
