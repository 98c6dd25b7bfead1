#include "runtime/io/parquet/module/conversion.h"

#include <arrow/util/decimal.h>
#include <arrow/util/float16.h>
#include <fmt/format.h>
#include <parquet/exception.h>
#include <parquet/schema.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "runtime/io/coercions.h"
#include "runtime/values/calendar.h"
#include "runtime/values/number_text.h"

namespace pipec::rt::parquet_io {
namespace {

using parquet::ByteArray;
using parquet::Int96;
using parquet::LogicalType;
using Physical = parquet::Type;

constexpr std::int64_t kJulianDayOf1970 = 2'440'588;
constexpr int kMostDecimalPlaces = 1000;
constexpr std::int64_t kLargestExactFloat = std::int64_t{1} << 53;

int places_of(LogicalType::TimeUnit::unit unit) {
  if (unit == LogicalType::TimeUnit::MILLIS) return 3;
  return unit == LogicalType::TimeUnit::MICROS ? 6 : 9;
}

int scale_of(const LogicalType& logical) {
  if (logical.is_decimal()) return static_cast<const parquet::DecimalLogicalType&>(logical).scale();
  if (logical.is_time()) return places_of(static_cast<const parquet::TimeLogicalType&>(logical).time_unit());
  if (logical.is_timestamp())
    return places_of(static_cast<const parquet::TimestampLogicalType&>(logical).time_unit());
  return 0;
}

bool fits(Meaning meaning, Kind kind) {
  const bool is_number = kind == Kind::kInt || kind == Kind::kFloat;
  const bool is_time = kind == Kind::kDate || kind == Kind::kTimestamp;
  switch (meaning) {
    case Meaning::kNull:
      return true;
    case Meaning::kBool:
      return kind == Kind::kBool;
    case Meaning::kSigned:
    case Meaning::kUnsigned:
    case Meaning::kDecimal:
      return is_number || kind == Kind::kString;
    case Meaning::kFloat:
      return is_number;
    case Meaning::kDate:
    case Meaning::kInstant:
      return is_time;
    case Meaning::kText:
      return is_time || kind == Kind::kString;
    default:
      return kind == Kind::kString;
  }
}

std::string_view view(const ByteArray& bytes) {
  return {reinterpret_cast<const char*>(bytes.ptr), bytes.len};
}

bool store(Word* out, String text) {
  std::memcpy(out, &text, sizeof text);
  return true;
}

bool store(Word* out, double number) {
  *out = std::bit_cast<Word>(number);
  return true;
}

bool store_if(bool fits, Word word, Word* out) {
  *out = word;
  return fits;
}

bool store_float_as(Kind kind, double number, Word* out) {
  return kind == Kind::kFloat ? store(out, number) : whole_float_to_int(number, *out);
}

/// `convert(value, out)` gives whether the value fits, and `show(value)` its text for a message.
template <typename Stored, typename Convert, typename Show>
void convert_each(const void* stored, std::size_t count, const Target& target, Convert convert, Show show) {
  Word* out = target.words;
  const std::size_t stride = target.stride;
  for (std::size_t i = 0; i < count; ++i, out += stride) {
    Stored value;
    std::memcpy(&value, static_cast<const char*>(stored) + i * sizeof value, sizeof value);
    if (!convert(value, out)) [[unlikely]] {
      *out = 0;
      target.misfits.push_back({i, show(value)});
    }
  }
}

template <typename Stored>
void convert_floats(Kind kind, const void* stored, std::size_t count, const Target& target) {
  const auto each = [&](auto convert) {
    convert_each<Stored>(stored, count, target, convert,
                         [](double number) { return fmt::to_string(number); });
  };
  if (kind == Kind::kFloat) return each([](double number, Word* out) { return store(out, number); });
  each([](double number, Word* out) { return whole_float_to_int(number, *out); });
}

__int128 micros_of(const Int96& time) {
  const auto nanos = static_cast<std::int64_t>(std::uint64_t{time.value[1]} << 32 | time.value[0]);
  return __int128{static_cast<std::int32_t>(time.value[2]) - kJulianDayOf1970} * kMicrosPerDay +
         floor_divide(nanos, 1000);
}

std::string time_of_day_text(std::int64_t ticks, int places) {
  const auto per_second = static_cast<std::int64_t>(digits::kFloatPowersOfTen[places]);
  const std::int64_t seconds = ticks / per_second;
  const std::string clock = fmt::format("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
  return ticks % per_second == 0 ? clock : fmt::format("{}.{:0{}}", clock, ticks % per_second, places);
}

std::string uuid_text(const ByteArray& bytes) {
  std::string text;
  for (std::uint32_t i = 0; i < bytes.len; ++i) {
    if (i == 4 || i == 6 || i == 8 || i == 10) text += '-';
    text += fmt::format("{:02x}", bytes.ptr[i]);
  }
  return text;
}

/// Big-endian two's complement, if it fits 64 bits.
std::optional<std::int64_t> small_integer(const ByteArray& bytes) {
  if (bytes.len == 0 || bytes.len > sizeof(__int128)) return std::nullopt;
  __int128 number = static_cast<std::int8_t>(bytes.ptr[0]);
  for (std::uint32_t i = 1; i < bytes.len; ++i) number = number << 8 | bytes.ptr[i];
  const auto narrow = static_cast<std::int64_t>(number);
  return narrow == number ? std::optional(narrow) : std::nullopt;
}

/// Both operands are exact, so the quotient is rounded once.
bool divide_exactly(std::int64_t unscaled, int scale, Word* out) {
  if (unscaled < -kLargestExactFloat || unscaled > kLargestExactFloat ||
      scale >= std::ssize(digits::kFloatPowersOfTen))
    return false;
  return store(out, static_cast<double>(unscaled) / digits::kFloatPowersOfTen[scale]);
}

}  // namespace

Meaning meaning_of(const parquet::ColumnDescriptor& column) {
  const LogicalType& logical = *column.logical_type();
  if (logical.is_null()) return Meaning::kNull;
  if (logical.is_decimal()) return Meaning::kDecimal;
  if (logical.is_date()) return Meaning::kDate;
  if (logical.is_timestamp()) return Meaning::kInstant;
  if (logical.is_time()) return Meaning::kTimeOfDay;
  if (logical.is_UUID()) return Meaning::kUuid;
  if (logical.is_float16()) return Meaning::kFloat;
  if (logical.is_int() && !static_cast<const parquet::IntLogicalType&>(logical).is_signed())
    return Meaning::kUnsigned;
  switch (column.physical_type()) {
    case Physical::BOOLEAN:
      return Meaning::kBool;
    case Physical::INT32:
    case Physical::INT64:
      return Meaning::kSigned;
    case Physical::INT96:
      return Meaning::kInstant;
    case Physical::FLOAT:
    case Physical::DOUBLE:
      return Meaning::kFloat;
    default:
      return Meaning::kText;
  }
}

Conversion::Conversion(const parquet::ColumnDescriptor& column, const Type* type)
    : column_(&column), type_(type), meaning_(meaning_of(column)), scale_(scale_of(*column.logical_type())) {
  if (scale_ > kMostDecimalPlaces) throw parquet::ParquetException("a decimal has more than 1000 places");
}

std::optional<Conversion> Conversion::between(const parquet::ColumnDescriptor& column, const Type* type) {
  return fits(meaning_of(column), type->kind) ? std::optional(Conversion(column, type)) : std::nullopt;
}

bool Conversion::keeps_order() const {
  return meaning_ != Meaning::kNull && (meaning_ == Meaning::kText) == (type_->kind == Kind::kString);
}

bool Conversion::is_stored_as_it_is() const {
  if (column_->physical_type() == Physical::DOUBLE) return type_->kind == Kind::kFloat;
  return column_->physical_type() == Physical::INT64 && meaning_ == Meaning::kSigned &&
         type_->kind == Kind::kInt;
}

bool Conversion::store_decimal_text(const std::string& text, Word* out, Arena& arena) const {
  if (type_->kind == Kind::kString) return store(out, arena.copy(text));
  if (double number = 0; type_->kind == Kind::kFloat) return parse_float(text, number) && store(out, number);
  return parse_whole_decimal(text, *reinterpret_cast<std::int64_t*>(out));
}

template <typename Stored>
void Conversion::convert_integers(const void* stored, std::size_t count, const Target& target) const {
  const Kind kind = type_->kind;
  const int scale = scale_;
  const bool counts_days = meaning_ == Meaning::kDate;
  const auto micros = [=](std::int64_t ticks) -> __int128 {
    if (counts_days) return __int128{ticks} * kMicrosPerDay;
    if (scale == 3) return __int128{ticks} * 1000;
    return scale == 6 ? ticks : floor_divide(ticks, 1000);
  };
  const auto show = [&](Stored number) {
    if (kind == Kind::kDate || kind == Kind::kTimestamp) return describe_instant(micros(number));
    return place_decimal_point(fmt::to_string(number), scale);
  };
  const auto each = [&](auto convert) { convert_each<Stored>(stored, count, target, convert, show); };

  if (kind == Kind::kInt && scale == 0) {
    each([](Stored number, Word* out) { return store_if(std::in_range<std::int64_t>(number), number, out); });
  } else if (kind == Kind::kFloat && scale == 0) {
    each([](Stored number, Word* out) { return store(out, static_cast<double>(number)); });
  } else if (kind == Kind::kDate && counts_days) {
    each([](Stored days, Word* out) { return store_if(is_date_in_range(days), days, out); });
  } else if (kind == Kind::kTimestamp && scale == 6) {
    each([](Stored ticks, Word* out) { return store_if(is_timestamp_in_range(ticks), ticks, out); });
  } else if (kind == Kind::kDate || kind == Kind::kTimestamp) {
    each([=](Stored ticks, Word* out) { return store_instant(kind, micros(ticks), *out); });
  } else if (meaning_ == Meaning::kTimeOfDay) {
    each([&](Stored ticks, Word* out) {
      return store(out, target.arena.copy(time_of_day_text(ticks, scale)));
    });
  } else {
    each([&](Stored number, Word* out) {
      return (kind == Kind::kFloat && divide_exactly(number, scale, out)) ||
             store_decimal_text(show(number), out, target.arena);
    });
  }
}

void Conversion::convert_bytes(const void* stored, std::size_t count, const Target& target) const {
  const Kind kind = type_->kind;
  const auto half_float = [](const ByteArray& bytes) {
    return arrow::util::Float16::FromLittleEndian(bytes.ptr).ToDouble();
  };
  const auto show = [&](const ByteArray& bytes) {
    if (meaning_ == Meaning::kFloat) return fmt::to_string(half_float(bytes));
    if (meaning_ != Meaning::kDecimal) return std::string(view(bytes));
    PARQUET_ASSIGN_OR_THROW(
        const auto number, arrow::Decimal256::FromBigEndian(bytes.ptr, static_cast<std::int32_t>(bytes.len)));
    return place_decimal_point(number.ToIntegerString(), scale_);
  };
  const auto each = [&](auto convert) { convert_each<ByteArray>(stored, count, target, convert, show); };

  if (meaning_ == Meaning::kFloat) {
    each([&](const ByteArray& bytes, Word* out) { return store_float_as(kind, half_float(bytes), out); });
  } else if (meaning_ == Meaning::kUuid) {
    each([&](const ByteArray& bytes, Word* out) { return store(out, target.arena.copy(uuid_text(bytes))); });
  } else if (meaning_ == Meaning::kDecimal) {
    each([&](const ByteArray& bytes, Word* out) {
      const std::optional<std::int64_t> small = small_integer(bytes);
      if (small && kind == Kind::kInt && scale_ == 0) return store_if(true, *small, out);
      return (small && kind == Kind::kFloat && divide_exactly(*small, scale_, out)) ||
             store_decimal_text(show(bytes), out, target.arena);
    });
  } else if (kind == Kind::kString) {
    each([](const ByteArray& bytes, Word* out) {
      return store(out, bytes.len == 0 ? String{} : String::borrow(view(bytes).data(), bytes.len));
    });
  } else {
    each([&](const ByteArray& bytes, Word* out) { return parse_time_as(kind, view(bytes), *out); });
  }
}

void Conversion::convert(const void* stored, std::size_t count, const Target& target) const {
  if (meaning_ == Meaning::kNull && count > 0)
    throw parquet::ParquetException("a column of nulls holds a value");
  const Kind kind = type_->kind;
  const bool is_unsigned = meaning_ == Meaning::kUnsigned;
  if (target.stride == 1 && is_stored_as_it_is()) {
    std::copy_n(static_cast<const char*>(stored), count * sizeof(Word),
                reinterpret_cast<char*>(target.words));
    return;
  }
  switch (column_->physical_type()) {
    case Physical::BOOLEAN:
      for (std::size_t i = 0; i < count; ++i)
        target.words[i * target.stride] = static_cast<const std::uint8_t*>(stored)[i] & 1;
      return;
    case Physical::INT32:
      if (is_unsigned) return convert_integers<std::uint32_t>(stored, count, target);
      return convert_integers<std::int32_t>(stored, count, target);
    case Physical::INT64:
      if (is_unsigned) return convert_integers<std::uint64_t>(stored, count, target);
      return convert_integers<std::int64_t>(stored, count, target);
    case Physical::INT96:
      return convert_each<Int96>(
          stored, count, target,
          [&](const Int96& time, Word* out) { return store_instant(kind, micros_of(time), *out); },
          [](const Int96& time) { return describe_instant(micros_of(time)); });
    case Physical::FLOAT:
      return convert_floats<float>(kind, stored, count, target);
    case Physical::DOUBLE:
      return convert_floats<double>(kind, stored, count, target);
    default:
      return convert_bytes(stored, count, target);
  }
}

}  // namespace pipec::rt::parquet_io
