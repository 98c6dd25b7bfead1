#include "runtime/io/json/encoder.h"

#include <bit>
#include <cmath>
#include <cstring>

#include "runtime/io/json/escapes.h"
#include "runtime/io/json/plan.h"
#include "runtime/values/maps.h"
#include "runtime/values/time_text.h"
#include "runtime/values/value_ops.h"

namespace pipec::rt::json {
namespace {

/// A lead is copied in steps of this many bytes.
constexpr std::size_t kLeadStride = 16;

bool ends_in_none(const Type* type, const Word* value) {
  return type->kind == Kind::kOption && (value[0] == 0 || ends_in_none(type->parts[0], value + 1));
}

std::string quote(std::string text) {
  const std::size_t size = text.size();
  text.resize(size + kEscapeStride);
  std::string escaped(size * kLongestEscape + kEscapeStride, '\0');
  escaped.resize(escape({text.data(), size}, escaped.data()) - escaped.data());
  return '"' + escaped + '"';
}

}  // namespace

Encoder::Encoder(const Type* type) : shape_(shape_of(type)) {}

Encoder::Shape Encoder::shape_of(const Type* type) {
  if (type->kind == Kind::kDesc) return shape_of(type->parts[0]);
  Shape shape = {.type = type};
  int offset = 0;
  for (std::size_t i = 0; i < type->parts.size(); ++i) {
    Shape& part = shape.parts.emplace_back(shape_of(type->parts[i]));
    part.offset = offset;
    offset += part.type->words;
    if (i > 0) part.lead = ",";
    if (type->kind == Kind::kRecord) part.lead += quote(type->field_names[i]) + ':';
    part.lead_size = part.lead.size();
    part.lead.resize(part.lead_size + kLeadStride);
  }
  return shape;
}

void Encoder::put(std::string_view text) {
  size_ += text.copy(room(text.size()), text.size());
}

void Encoder::write(const Shape& shape, const Word* value) {
  switch (shape.type->kind) {
    case Kind::kBool:
      std::memcpy(room(5), *value != 0 ? "true " : "false", 5);
      size_ += 5 - *value;
      return;
    case Kind::kInt:
      return advance_to(write_int(room(kNumberTextRoom), static_cast<std::int64_t>(*value)));
    case Kind::kFloat:
      return write_float(std::bit_cast<double>(*value));
    case Kind::kDate:
    case Kind::kTimestamp:
      put('"');
      advance_to((shape.type->kind == Kind::kDate ? write_date : write_timestamp)(
          room(kTimeTextRoom), static_cast<std::int64_t>(*value)));
      return put('"');
    case Kind::kString:
      return write_string(as_string(value));
    case Kind::kOption:
      return write_option(shape, value);
    case Kind::kList:
    case Kind::kSet:
    case Kind::kMap:
      return write_items(shape, as_list(value));
    default:
      return write_fields(shape, value);
  }
}

void Encoder::write_float(double number) {
  if (std::isfinite(number)) return advance_to(rt::write_float(room(kNumberTextRoom), number));
  if (std::isnan(number)) return put(R"("NaN")");
  put(number > 0 ? R"("Infinity")" : R"("-Infinity")");
}

void Encoder::write_string(const String& text) {
  const String padded[2] = {text};  // An inline String has no padding of its own.
  char* out = room(text.size() * kLongestEscape + kEscapeStride + 2);
  *out++ = '"';
  out = escape(padded->view(), out);
  *out++ = '"';
  advance_to(out);
}

void Encoder::write_option(const Shape& shape, const Word* value) {
  if (value[0] == 0) return put("null");
  const bool is_wrapped = ends_in_none(shape.type->parts[0], value + 1);
  if (is_wrapped) put(kSomeOfNone);
  write(shape.parts[0], value + 1);
  if (is_wrapped) put('}');
}

void Encoder::write_fields(const Shape& shape, const Word* value) {
  const bool is_record = shape.type->kind == Kind::kRecord;
  put(is_record ? '{' : '[');
  for (const Shape& field : shape.parts) {
    char* out = room(field.lead.size());
    for (std::size_t i = 0; i < field.lead_size; i += kLeadStride)
      std::memcpy(out + i, &field.lead[i], kLeadStride);
    size_ += field.lead_size;
    write(field, value + field.offset);
  }
  put(is_record ? '}' : ']');
}

void Encoder::write_items(const Shape& shape, const List& items) {
  const Kind kind = shape.type->kind;
  const Shape& last = shape.parts.back();
  put(kind == Kind::kMap ? '{' : '[');
  const Word* item = nullptr;
  for (std::int64_t i = 0; i < items.length(); ++i) {
    item = kind == Kind::kList ? items.items() + i * last.type->words : map_next(items, item);
    if (i > 0) put(',');
    if (kind == Kind::kMap) write_key(shape.parts[0], item);
    write(last, item + last.offset);
  }
  put(kind == Kind::kMap ? '}' : ']');
}

void Encoder::write_key(const Shape& shape, const Word* key) {
  const std::size_t start = size_;
  write(shape, key);
  if (!is_text_key(shape.type)) {
    const std::string quoted = quote(std::string(text().substr(start)));
    size_ = start;
    put(quoted);
  }
  put(':');
}

}  // namespace pipec::rt::json
