#include "runtime/memory/row_packing.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <utility>

#include "runtime/values/vector_dispatch.h"

namespace pipec::rt {
namespace {

using Coding = PackedField::Coding;
using Column = std::array<Word, kBatchRows>;

constexpr int kWordBits = 64;
constexpr int kSizeTurn = 8;
constexpr std::array kPowersOfTen = {1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7};
/// Adding this rounds a Float to a whole number, and leaves that in its low bits.
constexpr double kRounder = 0x1.8p52;

Word to_decimal(Word bits, double scale) {
  return std::bit_cast<Word>(std::bit_cast<double>(bits) * scale + kRounder);
}

Word from_decimal(Word code, double scale) {
  return std::bit_cast<Word>((std::bit_cast<double>(code) - kRounder) / scale);
}

/// One word of each row of a batch.
struct SparseColumn {
  const Word* first;
  std::size_t stride;
  std::size_t count;
};

template <std::size_t kStride = 1>
[[gnu::always_inline]] inline void load_column(SparseColumn words, Word* __restrict column) {
  if constexpr (kStride > 4) {
#pragma clang loop vectorize(disable) unroll_count(4)
    for (std::size_t i = 0; i < words.count; ++i) column[i] = words.first[i * words.stride];
  } else if (words.stride == kStride) {
    for (std::size_t i = 0; i < words.count; ++i) column[i] = words.first[i * kStride];
  } else {
    load_column<kStride + 1>(words, column);
  }
}

PIPE_VECTORIZED void encode(const PackedField& field, SparseColumn words, Word* __restrict codes) {
  load_column(words, codes);
  if (field.coding == Coding::kDecimal) {
    const double scale = kPowersOfTen[field.decimals];
    for (std::size_t i = 0; i < words.count; ++i) codes[i] = to_decimal(codes[i], scale);
  } else if (field.coding == Coding::kSize) {
    for (std::size_t i = 0; i < words.count; ++i) codes[i] = std::rotl(codes[i], kSizeTurn);
  } else if (field.coding == Coding::kInlineBytes) {
    Column sizes;
    load_column({words.first + 1, words.stride, words.count}, sizes.data());
    for (std::size_t i = 0; i < words.count; ++i)
      codes[i] = (sizes[i] & String::kLongBit) != 0 ? 0 : codes[i];
  }
}

PIPE_VECTORIZED bool are_decimals(SparseColumn floats, int decimals) {
  Column bits;
  load_column(floats, bits.data());
  const double scale = kPowersOfTen[decimals];
  Word difference = 0;
  for (std::size_t i = 0; i < floats.count; ++i) {
    difference |= from_decimal(to_decimal(bits[i], scale), scale) ^ bits[i];
  }
  return difference == 0;
}

struct Range {
  std::int64_t least = INT64_MAX;
  std::int64_t greatest = INT64_MIN;

  int bits() const { return std::bit_width(static_cast<Word>(greatest) - static_cast<Word>(least)); }
};

PIPE_VECTORIZED Range widened(Range range, const Word* codes, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) {
    const auto code = static_cast<std::int64_t>(codes[i]);
    range.least = code < range.least ? code : range.least;
    range.greatest = code > range.greatest ? code : range.greatest;
  }
  return range;
}

PIPE_VECTORIZED void deposit(const PackedField& field, const Word* codes, std::size_t count,
                             Word* __restrict packed, std::size_t stride) {
  const Word least = field.least;
  const int shift = field.shift;
  if (stride == 1) {
    for (std::size_t i = 0; i < count; ++i) packed[i] |= (codes[i] - least) << shift;
    return;
  }
#pragma clang loop vectorize(disable) unroll_count(4)
  for (std::size_t i = 0; i < count; ++i) packed[i * stride] |= (codes[i] - least) << shift;
}

/// Gives codes, and for all but decimals those are the words.
PIPE_VECTORIZED void extract(const RowPacking::Lanes& fields, SparseColumn packed, Word* __restrict words,
                             std::size_t stride) {
  using Vector [[clang::ext_vector_type(RowPacking::kLanes)]] = Word;
  const auto shift = __builtin_bit_cast(Vector, fields.shift);
  const auto mask = __builtin_bit_cast(Vector, fields.mask);
  const auto least = __builtin_bit_cast(Vector, fields.least);
  const auto turn = __builtin_bit_cast(Vector, fields.turn);
  const auto [first, second, third, fourth] = fields.word;
  for (std::size_t i = 0; i < packed.count; ++i) {
    const Word* row = packed.first + i * packed.stride;
    Vector codes =
        packed.stride == 1 ? Vector(row[0]) : Vector{row[first], row[second], row[third], row[fourth]};
    codes = (codes >> shift & mask) + least;
    codes = codes >> turn | codes << (-turn & (kWordBits - 1));
    std::memcpy(words + i * stride, &codes, sizeof codes);
  }
}

PIPE_VECTORIZED void decode_decimals(int decimals, Word* words, std::size_t stride, std::size_t count) {
  Column column;
  load_column({words, stride, count}, column.data());
  const double scale = kPowersOfTen[decimals];
  for (std::size_t i = 0; i < count; ++i) column[i] = from_decimal(column[i], scale);
#pragma clang loop vectorize(disable) unroll_count(4)
  for (std::size_t i = 0; i < count; ++i) words[i * stride] = column[i];
}

/// Floats get as many decimals as the first rows need.
std::vector<PackedField> choose_codings(const Type* type, Batch first_rows) {
  std::vector<PackedField> fields(type->words);
  for (const Type::Leaf& leaf : type->leaves) {
    PackedField& field = fields[leaf.offset];
    if (leaf.type->kind == Kind::kString) {
      field.coding = Coding::kInlineBytes;
      fields[leaf.offset + 1].coding = Coding::kSize;
    } else if (leaf.type->kind == Kind::kList) {
      field.coding = Coding::kDropped;
    } else if (leaf.type->kind == Kind::kFloat) {
      const SparseColumn floats{first_rows.rows + leaf.offset, fields.size(), first_rows.count};
      while (field.decimals < kPowersOfTen.size() && !are_decimals(floats, field.decimals)) ++field.decimals;
      if (field.decimals < kPowersOfTen.size()) field.coding = Coding::kDecimal;
    }
  }
  return fields;
}

/// Widens a field to hold these words too.
void admit(SparseColumn words, PackedField& field, Range& range) {
  if (field.coding == Coding::kDropped || field.bits == kWordBits) return;
  if (field.coding == Coding::kDecimal && !are_decimals(words, field.decimals)) {
    field = {.bits = kWordBits};
    return;
  }
  Column codes;
  encode(field, words, codes.data());
  range = widened(range, codes.data(), words.count);
  field.least = range.least;
  field.bits = range.bits();
}

/// Puts each field in the first word that has room for it. Gives the number of words.
std::size_t place(std::span<PackedField> fields) {
  std::vector<int> used_bits = {0};
  for (PackedField& field : fields) {
    auto word = std::ranges::find_if(used_bits, [&](int used) { return used + field.bits <= kWordBits; });
    if (word == used_bits.end()) word = used_bits.insert(word, 0);
    field.word = word - used_bits.begin();
    field.shift = std::exchange(*word, *word + field.bits) % kWordBits;
  }
  return used_bits.size();
}

}  // namespace

RowPacking::RowPacking(std::vector<PackedField> fields)
    : fields_(std::move(fields)), lanes_((fields_.size() + kLanes - 1) / kLanes) {
  for (std::size_t i = 0; i < fields_.size(); ++i) {
    const PackedField& field = fields_[i];
    Lanes& lanes = lanes_[i / kLanes];
    const std::size_t lane = i % kLanes;
    lanes.word[lane] = field.word;
    lanes.shift[lane] = field.shift;
    lanes.mask[lane] = field.bits == kWordBits ? ~Word{0} : (Word{1} << field.bits) - 1;
    lanes.least[lane] = field.least;
    lanes.turn[lane] = field.coding == Coding::kSize ? kSizeTurn : 0;
    words_ = std::max<std::size_t>(words_, field.word + 1);
  }
}

RowPacking RowPacking::fitted_to(const RowLayout& layout, Batch rows) {
  const std::size_t words = layout.words();
  if (layout.is_nested() || words < 2) return {};
  std::vector<PackedField> fields =
      choose_codings(layout.type(), {rows.rows, std::min(rows.count, kBatchRows)});
  std::vector<Range> ranges(words);
  const auto saves_enough = [&] { return place(fields) <= words * 3 / 4; };
  for (std::size_t done = 0; done < rows.count; done += kBatchRows) {
    const std::size_t count = std::min(kBatchRows, rows.count - done);
    for (std::size_t i = 0; i < words; ++i)
      admit({rows.rows + done * words + i, words, count}, fields[i], ranges[i]);
    if (done == 0 && !saves_enough()) return {};
  }
  return saves_enough() ? RowPacking(std::move(fields)) : RowPacking();
}

void RowPacking::pack(Batch rows, Word* packed) const {
  std::fill_n(packed, rows.count * words_, 0);
  for (std::size_t i = 0; i < fields_.size(); ++i) {
    const PackedField& field = fields_[i];
    if (field.bits == 0) continue;
    Column codes;
    encode(field, {rows.rows + i, fields_.size(), rows.count}, codes.data());
    deposit(field, codes.data(), rows.count, packed + field.word, words_);
  }
}

void RowPacking::unpack(const Word* packed, std::size_t count, Word* rows) const {
  const std::size_t stride = fields_.size();
  // The last lanes go first, since their spare ones overwrite the start of the next row.
  for (std::size_t i = lanes_.size(); i-- > 0;)
    extract(lanes_[i], {packed, words_, count}, rows + i * kLanes, stride);
  for (std::size_t i = 0; i < stride; ++i) {
    if (fields_[i].coding == Coding::kDecimal) decode_decimals(fields_[i].decimals, rows + i, stride, count);
  }
}

}  // namespace pipec::rt
