#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/abi/type.h"
#include "runtime/abi/value.h"

namespace pipec::rt::json {

/// Writes values of one type as compact JSON.
class Encoder {
 public:
  explicit Encoder(const Type* type);

  void write(const Word* value) { write(shape_, value); }
  void end_line() { put('\n'); }

  std::string_view text() const { return {buffer_.data(), size_}; }
  void clear() { size_ = 0; }

 private:
  struct Shape {
    const Type* type;
    int offset = 0;
    std::string lead;  // What comes before it as a field, such as `,"name":`, and then padding.
    std::size_t lead_size = 0;
    std::vector<Shape> parts;
  };

  static Shape shape_of(const Type* type);
  void write(const Shape& shape, const Word* value);
  void write_float(double number);
  void write_string(const String& text);
  void write_option(const Shape& shape, const Word* value);
  void write_fields(const Shape& shape, const Word* value);
  void write_items(const Shape& shape, const List& items);
  void write_key(const Shape& shape, const Word* key);

  char* room(std::size_t size) {
    if (size > buffer_.size() - size_) buffer_.resize(2 * (size_ + size));
    return buffer_.data() + size_;
  }
  void advance_to(const char* end) { size_ = end - buffer_.data(); }
  void put(char c) {
    *room(1) = c;
    ++size_;
  }
  void put(std::string_view text);

  std::vector<char> buffer_;
  std::size_t size_ = 0;
  Shape shape_;
};

}  // namespace pipec::rt::json
