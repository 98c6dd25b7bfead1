#include "runtime/io/parquet/module/value_encoder.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <limits>

#include "runtime/io/arena.h"
#include "runtime/io/numbering.h"
#include "runtime/io/parquet/module/runs.h"
#include "runtime/memory/budget.h"
#include "runtime/values/value_ops.h"

namespace pipec::rt::parquet_io {
namespace {

constexpr std::size_t kLargestDictionary = 128 << 10;
/// If this many values are nearly all different, the dictionary would soon be too large.
constexpr std::size_t kTrialValues = 2048;
constexpr std::size_t kPrefetchDistance = 16;

template <typename Plain>
std::string bytes_of(Plain value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

// Each kind of value says how it is compared and written, and keeps the least and the greatest.

template <typename Stored>
class Numbers {
 public:
  using Value = Word;

  static Word hash(Word value) { return hash_word(value); }
  static bool are_same(Word a, Word b) { return a == b; }
  static Word kept(Word value, Arena& /*arena*/) { return value; }
  static std::size_t size_of(Word /*value*/) { return sizeof(Stored); }

  static char* write(char* out, Word value) {
    std::memcpy(out, &value, sizeof(Stored));
    return out + sizeof(Stored);
  }

  /// A NaN loses every comparison, and so is left out.
  void bound(const Word* values, std::size_t count, std::size_t stride) {
    Stored least = least_;
    Stored greatest = greatest_;
    for (std::size_t i = 0; i < count; ++i) {
      Stored number;
      std::memcpy(&number, values + i * stride, sizeof number);
      least = number < least ? number : least;
      greatest = number > greatest ? number : greatest;
    }
    least_ = least;
    greatest_ = greatest;
  }

  void set_bounds(parquet::EncodedStatistics& statistics) const {
    if (least_ > greatest_) return;
    // The format wants the bounds to cover both zeros.
    statistics.set_min(bytes_of(least_ == 0 ? -Stored{} : least_))
        .set_max(bytes_of(greatest_ == 0 ? Stored{} : greatest_));
    statistics.set_is_signed(true);
  }

 private:
  using Limits = std::numeric_limits<Stored>;

  Stored least_ = Limits::has_infinity ? Limits::infinity() : Limits::max();
  Stored greatest_ = Limits::has_infinity ? -Limits::infinity() : Limits::min();
};

class Texts {
 public:
  using Value = String;

  static Word hash(const String& text) { return hash_string(text); }
  static bool are_same(const String& a, const String& b) { return equal(a, b); }
  static String kept(const String& text, Arena& arena) {
    return text.is_inline() ? text : arena.copy(text.view());
  }
  static std::size_t size_of(const String& text) { return sizeof(std::uint32_t) + text.size(); }

  /// It may write into the padding.
  static char* write(char* out, const String& text) {
    const auto size = static_cast<std::uint32_t>(text.size());
    std::memcpy(out, &size, sizeof size);
    out += sizeof size;
    if (text.is_inline()) {
      std::memcpy(out, &text, sizeof text);
    } else if (size <= kReadPadding) {
      std::memcpy(out, text.data, kReadPadding);
    } else {
      std::memcpy(out, text.data, size);
    }
    return out + size;
  }

  void bound(const Word* values, std::size_t count, std::size_t stride) {
    for (std::size_t i = 0; i < count; ++i) {
      const String& text = as_string(values + i * stride);
      const Word prefix = std::byteswap(load_word(text.bytes()));
      if (prefix <= least_.prefix || prefix >= greatest_.prefix) widen({prefix, text.view()});
    }
  }

  void set_bounds(parquet::EncodedStatistics& statistics) const {
    if (has_bounds_) statistics.set_min(least_.text).set_max(greatest_.text);
  }

 private:
  struct Bound {
    Word prefix;  // The first eight bytes, which settle most comparisons.
    std::string text;
  };

  void widen(std::pair<Word, std::string_view> value) {
    const auto [prefix, text] = value;
    if (!has_bounds_ || (prefix <= least_.prefix && text < least_.text))
      std::tie(least_.prefix, least_.text) = value;
    if (!has_bounds_ || (prefix >= greatest_.prefix && text > greatest_.text))
      std::tie(greatest_.prefix, greatest_.text) = value;
    has_bounds_ = true;
  }

  Bound least_ = {~Word{0}};
  Bound greatest_ = {0};
  bool has_bounds_ = false;
};

template <typename Values>
class DictionaryEncoder final : public ValueEncoder {
 public:
  void add(const Shreds& shreds) override {
    const auto value_at = [values = shreds.values, stride = shreds.stride](std::size_t i) -> const Value& {
      return *reinterpret_cast<const Value*>(values + i * stride);
    };
    if (uses_dictionary_) return add_indexes(shreds.count, value_at);
    add_plain(shreds.count, value_at);
    bounds_.bound(shreds.values, shreds.count, shreds.stride);
  }

  std::size_t page_bytes() const override {
    return uses_dictionary_ ? indexes_.size() * width() / 8 : plain_size_;
  }

  std::string_view end_page() override {
    if (!uses_dictionary_) return {plain_.data<char>(), std::exchange(plain_size_, 0)};
    runs_ = static_cast<char>(width());
    append_runs(runs_, indexes_, width());
    indexes_.clear();
    return runs_;
  }

  bool uses_dictionary() const override { return uses_dictionary_; }

  bool dictionary_pays() const override {
    const bool are_all_different = indexed_ >= kTrialValues && entries_.size() > indexed_ - indexed_ / 32;
    return entry_bytes_ <= kLargestDictionary && !are_all_different;
  }

  std::size_t plain_bytes() const override {
    std::size_t size = 0;
    for (const std::uint32_t index : indexes_) size += Values::size_of(entries_[index]);
    return size;
  }

  void stop_dictionary() override {
    uses_dictionary_ = false;
    add_plain(indexes_.size(), [&](std::size_t i) -> const Value& { return entries_[indexes_[i]]; });
    indexes_ = {};
  }

  std::int32_t dictionary_size() const override { return static_cast<std::int32_t>(entries_.size()); }

  std::string dictionary_page() const override {
    std::string page(entry_bytes_ + kReadPadding, '\0');
    char* out = page.data();
    for (const Value& entry : entries_) out = Values::write(out, entry);
    page.resize(entry_bytes_);
    return page;
  }

  void set_bounds(parquet::EncodedStatistics& statistics) const override {
    Values all = bounds_;
    all.bound(reinterpret_cast<const Word*>(entries_.data()), entries_.size(), sizeof(Value) / sizeof(Word));
    all.set_bounds(statistics);
  }

 private:
  using Value = Values::Value;

  unsigned width() const { return std::bit_width(std::max<std::size_t>(entries_.size(), 2) - 1); }

  template <typename ValueAt>
  void add_indexes(std::size_t count, const ValueAt& value_at) {
    indexes_.resize(indexes_.size() + count);
    std::uint32_t* const out = indexes_.data() + indexes_.size() - count;
    for (std::size_t i = 0; i < count; ++i) {
      // With many columns, a table has left the cache by its next turn.
      if (sizeof(Value) == sizeof(Word) && i + kPrefetchDistance < count)
        numbering_.prefetch(Values::hash(value_at(i + kPrefetchDistance)));
      const Value& value = value_at(i);
      out[i] = numbering_.number_of(
          Values::hash(value), [&](std::uint32_t index) { return Values::are_same(entries_[index], value); },
          [&] {
            entries_.push_back(Values::kept(value, arena_));
            entry_bytes_ += Values::size_of(value);
          });
    }
    indexed_ += count;
  }

  template <typename ValueAt>
  void add_plain(std::size_t count, const ValueAt& value_at) {
    std::size_t size = plain_size_;
    for (std::size_t i = 0; i < count; ++i) size += Values::size_of(value_at(i));
    if (size > plain_.size()) {
      const Buffer outgrown = std::exchange(plain_, Buffer(2 * size));
      std::copy_n(outgrown.data(), plain_size_, plain_.data());
    }
    char* out = plain_.data<char>() + std::exchange(plain_size_, size);
    for (std::size_t i = 0; i < count; ++i) out = Values::write(out, value_at(i));
  }

  bool uses_dictionary_ = true;
  Numbering numbering_;
  std::vector<Value> entries_;
  Arena arena_;
  std::size_t entry_bytes_ = 0;
  std::size_t indexed_ = 0;
  std::vector<std::uint32_t> indexes_;
  std::string runs_;

  Buffer plain_;
  std::size_t plain_size_ = 0;
  Values bounds_;  // Of the values that are not in the dictionary.
};

/// A bit each, which no dictionary could better.
class BoolEncoder final : public ValueEncoder {
 public:
  void add(const Shreds& shreds) override {
    for (std::size_t i = 0; i < shreds.count; ++i) {
      bits_.push_back(shreds.values[i * shreds.stride]);
      seen_ |= 1 << bits_.back();
    }
  }

  std::size_t page_bytes() const override { return bits_.size() / 8; }

  std::string_view end_page() override {
    packed_.clear();
    append_packed(packed_, bits_, 1);
    bits_.clear();
    return packed_;
  }

  bool uses_dictionary() const override { return false; }
  bool dictionary_pays() const override { return false; }
  std::size_t plain_bytes() const override { return page_bytes(); }
  void stop_dictionary() override {}
  std::int32_t dictionary_size() const override { return 0; }
  std::string dictionary_page() const override { return {}; }

  void set_bounds(parquet::EncodedStatistics& statistics) const override {
    if (seen_ == 0) return;
    statistics.set_min(bytes_of((seen_ & 1) == 0)).set_max(bytes_of((seen_ & 2) != 0));
    statistics.set_is_signed(true);
  }

 private:
  std::vector<std::uint32_t> bits_;
  std::string packed_;
  unsigned seen_ = 0;  // A bit for false, and one for true.
};

}  // namespace

std::unique_ptr<ValueEncoder> ValueEncoder::make(const Type* type) {
  switch (type == nullptr ? Kind::kBool : type->kind) {
    case Kind::kBool:
      return std::make_unique<BoolEncoder>();
    case Kind::kDate:
      return std::make_unique<DictionaryEncoder<Numbers<std::int32_t>>>();
    case Kind::kFloat:
      return std::make_unique<DictionaryEncoder<Numbers<double>>>();
    case Kind::kString:
      return std::make_unique<DictionaryEncoder<Texts>>();
    default:
      return std::make_unique<DictionaryEncoder<Numbers<std::int64_t>>>();
  }
}

}  // namespace pipec::rt::parquet_io
