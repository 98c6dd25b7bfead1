// The numbers around a percentile, found without sorting or shuffling. The input is computed once and kept.
// Each pass over it counts the numbers in the bins of a range, and the next looks only at the bin that has
// the wanted rank, until few enough are left to gather.
#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <span>
#include <string>
#include <vector>

#include "runtime/schedule/jobs.h"
#include "runtime/shuffle/key_order.h"
#include "runtime/shuffle/sink_of.h"

namespace pipec::rt {
namespace {

constexpr int kBinBits = 11;
constexpr std::uint64_t kFewEnough = 1 << 16;

/// Some numbers, as their digits (see KeyOrder).
struct Range {
  void add(const Range& other) {
    least = std::min(least, other.least);
    greatest = std::max(greatest, other.greatest);
    count += other.count;
  }

  Word least = ~Word{0};
  Word greatest = 0;
  std::uint64_t count = 0;
};

template <typename T>
std::string to_bytes(const std::vector<T>& items) {
  return {reinterpret_cast<const char*>(items.data()), items.size() * sizeof(T)};
}

template <typename T>
void append_from_bytes(std::vector<T>& items, const std::string& bytes) {
  items.resize(items.size() + bytes.size() / sizeof(T));
  bytes.copy(reinterpret_cast<char*>(items.data() + items.size()) - bytes.size(), bytes.size());
}

class Selector {
 public:
  explicit Selector(const NodePtr& numbers) : order_(numbers->row_type, true) {
    ensure_planned(*numbers);
    numbers_ = materialized(numbers);
  }

  /// The bins of a range, in order, each narrowed to the numbers that it has.
  std::vector<Range> split(const Range& range) const {
    const int shift = std::max(std::bit_width(range.greatest - range.least) - kBinBits, 0);
    const auto bin_of = [=](Word digit) { return (digit - range.least) >> shift; };
    const auto count_bins = [&](int partition, Task& task) {
      std::vector<Range> bins(1 << kBinBits);
      for_each_in(range, partition, task, [&](Word digit) { bins[bin_of(digit)].add({digit, digit, 1}); });
      std::erase_if(bins, [](const Range& bin) { return bin.count == 0; });
      return to_bytes(bins);
    };
    std::vector<Range> bins(1 << kBinBits);
    for (const std::string& summary : summarize_partitions(*numbers_, "percentile", count_bins)) {
      std::vector<Range> found;
      append_from_bytes(found, summary);
      for (const Range& bin : found) bins[bin_of(bin.least)].add(bin);
    }
    std::erase_if(bins, [](const Range& bin) { return bin.count == 0; });
    return bins;
  }

  /// The digits at `rank` and after it among the bins' numbers. After the last comes the last again.
  std::array<Word, 2> select(std::vector<Range> bins, std::uint64_t rank) const {
    while (true) {
      auto bin = bins.begin();
      for (; rank >= bin->count; ++bin) rank -= bin->count;
      if (rank + 1 == bin->count)
        return {bin->greatest, bin + 1 == bins.end() ? bin->greatest : bin[1].least};
      if (bin->least == bin->greatest) return {bin->least, bin->least};
      if (bin->count <= kFewEnough) {
        std::vector<Word> digits = gather(*bin);
        const auto next = digits.begin() + static_cast<std::ptrdiff_t>(rank + 1);
        std::ranges::nth_element(digits, next);
        return {*std::max_element(digits.begin(), next), *next};
      }
      bins = split(*bin);
    }
  }

 private:
  std::vector<Word> gather(const Range& range) const {
    const auto find = [&](int partition, Task& task) {
      std::vector<Word> found;
      for_each_in(range, partition, task, [&](Word digit) { found.push_back(digit); });
      return to_bytes(found);
    };
    std::vector<Word> digits;
    for (const std::string& summary : summarize_partitions(*numbers_, "percentile", find)) {
      append_from_bytes(digits, summary);
    }
    return digits;
  }

  void for_each_in(const Range& range, int partition, Task& task, const auto& visit) const {
    std::vector<Word> digits;
    SinkOf visitor([&, least = range.least, width = range.greatest - range.least](Batch batch) {
      digits.resize(batch.count);
      order_.digits(order_.first(), batch, 1, nullptr, digits.data());
      for (const Word digit : digits) {
        if (digit - least <= width) visit(digit);
      }
      return true;
    });
    task.read(*numbers_, partition, {.order_matters = false}, visitor);
  }

  KeyOrder order_;
  NodePtr numbers_;
};

Word number_of(const Type* type, Word digit) {
  constexpr Word kSignBit = Word{1} << 63;
  return type->kind == Kind::kFloat && (digit & kSignBit) == 0 ? ~digit : digit ^ kSignBit;
}

}  // namespace

/// Gives a `(List[T], Float)`: the two numbers around position `p * (n - 1)`, or none if there are no rows,
/// and how far it lies from the first to the second.
extern "C" void pipe_rdd_percentile(Word* result, const Type* number, const Reference* rows, double p,
                                    Site /*site*/) {
  const Selector selector(node_of(*rows));
  std::vector<Range> bins = selector.split({0, ~Word{0}});
  Range all;
  for (const Range& bin : bins) all.add(bin);

  std::array<Word, 2> digits{};
  double fraction = 0;
  if (all.count > 0) {
    const double position = p * double(all.count - 1);
    const std::uint64_t rank = std::min(static_cast<std::uint64_t>(position), all.count - 1);
    digits = selector.select(std::move(bins), rank);
    fraction = position - double(rank);
  }
  const List around = make_list(number, all.count > 0 ? 2 : 0);
  for (std::int64_t i = 0; i < around.length(); ++i) around.items()[i] = number_of(number, digits[i]);
  std::memcpy(result, &around, sizeof around);
  result[2] = std::bit_cast<Word>(fraction);
}

}  // namespace pipec::rt
