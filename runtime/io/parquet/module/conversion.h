// Stored values as values of Pipe.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "runtime/abi/type.h"
#include "runtime/io/arena.h"

namespace parquet {
class ColumnDescriptor;
}

namespace pipec::rt::parquet_io {

/// What a stored value stands for.
enum class Meaning : std::uint8_t {
  kNull,
  kBool,
  kSigned,
  kUnsigned,
  kFloat,
  kDecimal,
  kDate,
  kInstant,
  kTimeOfDay,
  kUuid,
  kText
};

Meaning meaning_of(const parquet::ColumnDescriptor& column);

/// A value that does not fit its field.
struct Misfit {
  std::size_t index;
  std::string value;
};

/// Where converted values go.
struct Target {
  Word* words;
  std::size_t stride;
  Arena& arena;  // For text that is not in the file as such.
  std::vector<Misfit>& misfits;
};

class Conversion {
 public:
  /// Nothing if no value of the column could fit the type.
  static std::optional<Conversion> between(const parquet::ColumnDescriptor& column, const Type* type);

  const Type* type() const { return type_; }
  /// Whether the least and the greatest stored value give the least and the greatest result.
  bool keeps_order() const;

  /// `stored` is an unaligned array of the library's type for the column, but ByteArray for fixed-length
  /// bytes too. A String borrows from those bytes, which are padded.
  void convert(const void* stored, std::size_t count, const Target& target) const;

 private:
  Conversion(const parquet::ColumnDescriptor& column, const Type* type);

  bool is_stored_as_it_is() const;
  template <typename Stored>
  void convert_integers(const void* stored, std::size_t count, const Target& target) const;
  void convert_bytes(const void* stored, std::size_t count, const Target& target) const;
  bool store_decimal_text(const std::string& text, Word* out, Arena& arena) const;

  const parquet::ColumnDescriptor* column_;
  const Type* type_;
  Meaning meaning_;
  int scale_;  // Of a decimal; of a time, the decimal places of its seconds.
};

}  // namespace pipec::rt::parquet_io
