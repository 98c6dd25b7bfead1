#include "runtime/shuffle/precombiner.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "runtime/memory/extents.h"
#include "runtime/values/vector_dispatch.h"

namespace pipec::rt {
namespace {

/// Where it decides how a fold is grouped, the size of a table must be a constant.
constexpr std::size_t kTableBytes = 6 << 20;
constexpr std::size_t kExactTableBytes = 96 << 20;
/// Past this, two passes in cache beat one through a table in main memory, unless most rows have a few keys.
constexpr std::size_t kQuickTableBytes = 16 << 20;
/// A table of fewer keys is cheap whatever its hit rate.
constexpr std::size_t kFewKeys = 8192;
/// Below this, folding costs more than it saves.
constexpr double kWorthwhileHitRate = 0.6;
/// Filling a table is costly too, so a forecast must promise more.
constexpr double kPromisingHitRate = 0.9;
constexpr std::size_t kSketchRows = 64 << 10;

constexpr std::size_t kWordBits = 64;

/// Bit i says whether hash i has none of `bits`.
PIPE_VECTORIZED Word all_clear(const KeyHash* hashes, std::size_t count, KeyHash bits) {
  Word result = 0;
  for (std::size_t i = 0; i < count; ++i) result |= static_cast<Word>((hashes[i] & bits) == 0) << i;
  return result;
}

std::size_t table_byte_limit(const Aggregation& aggregation) {
  // A table that grows holds its old entries and twice as many new ones.
  return aggregation.exact ? std::min(task_memory_limit() / 3, kExactTableBytes) : kTableBytes;
}

}  // namespace

NoveltySketch::NoveltySketch(std::size_t table_keys) : tags_(std::bit_ceil(table_keys / kSampling + 1)) {}

void NoveltySketch::observe(const KeyHash* hashes, std::size_t count) {
  constexpr KeyHash kSampleBits = (kSampling - 1) << 24;
  for (std::size_t first = 0; first < count; first += kWordBits) {
    Word sampled = all_clear(hashes + first, std::min(kWordBits, count - first), kSampleBits);
    for (; sampled != 0; sampled &= sampled - 1) {
      const KeyHash hash = hashes[first + std::countr_zero(sampled)];
      const auto tag = static_cast<std::uint32_t>(hash);
      misses_ +=
          static_cast<std::size_t>(std::exchange(tags_[(hash >> 32) & (tags_.size() - 1)], tag) != tag);
    }
  }
}

std::size_t NoveltySketch::take_novel_rows() {
  return std::exchange(misses_, 0) * kSampling;
}

Precombiner::Precombiner(const Aggregation& aggregation, Radix radix)
    : aggregation_(aggregation), radix_(radix), byte_limit_(table_byte_limit(aggregation)) {
  begin_phase();
}

bool Precombiner::push(Batch batch) {
  const std::size_t stride = aggregation_.input->words;
  for (std::size_t done = 0; done < batch.count;) {
    const std::size_t count = std::min({batch.count - done, kBatchRows, next_review_ - rows_});
    const KeyedRows rows{batch.rows + done * stride, stride, count};
    table_ ? table_->add(rows) : write_raw(rows);
    done += count;
    rows_ += count;
    if (rows_ == next_review_) review();
  }
  return true;
}

MapOutput Precombiner::finish() {
  end_phase();
  while (phase() < kPhases) {
    output_.push_back(
        RunsWriter(phase() % 2 == 0 ? aggregation_.output : aggregation_.input, radix_.count).finish());
  }
  return std::move(output_);
}

void Precombiner::begin_phase() {
  const bool folds = phase() % 2 == 0;
  scatter_.emplace(folds ? aggregation_.output : aggregation_.input, aggregation_.key, radix_);
  if (folds) table_.emplace(aggregation_);
  table_start_ = rows_;
  mark_ = {rows_, 0};
}

void Precombiner::end_phase() {
  if (table_) scatter_->push(table_->keys().entries());
  table_.reset();
  sketch_.reset();
  state_bytes_ = 0;
  output_.push_back(scatter_->finish());
}

void Precombiner::next_phase() {
  end_phase();
  begin_phase();
}

void Precombiner::write_table() {
  scatter_->push(table_->keys().entries());
  table_->clear();
  table_start_ = rows_;
  state_bytes_ = 0;
}

void Precombiner::write_raw(KeyedRows rows) {
  KeyHash hashes[kBatchRows];
  hash_keys(aggregation_.key, rows, hashes);
  if (sketch_) sketch_->observe(hashes, rows.count);
  scatter_->add(rows, hashes);
}

/// States that hold Lists or Maps grow, so they are measured, but too seldom to cost more than the rows do.
std::size_t Precombiner::table_bytes() {
  if (!aggregation_.state->is_plain() && rows_ >= next_measure_) {
    constexpr std::size_t kRowsPerKey = 4;
    constexpr std::size_t kBytesPerRow = 64;
    state_bytes_ = table_->measure_states();
    // A long key is a cost of each raw row that folding saves.
    const KeyTable& keys = table_->keys();
    const std::size_t row_bytes = (aggregation_.input->words - aggregation_.key->words) * sizeof(Word) +
                                  keys.heap_bytes() / keys.size();
    states_hoard_ = state_bytes_ > (rows_ - table_start_) * row_bytes * 3 / 4;
    next_measure_ = rows_ + kRowsPerKey * keys.size() + std::min(state_bytes_, byte_limit_) / kBytesPerRow;
  }
  return table_->keys().bytes() + state_bytes_;
}

/// Large keys are reviewed more often, so that they cannot outgrow the table by much.
void Precombiner::review() {
  constexpr std::size_t kMostRows = 4096;
  constexpr std::size_t kMostKeyBytes = kTableBytes / 4;
  const std::size_t key_bytes = table_ ? table_->keys().bytes() / table_->keys().size() : 1;
  next_review_ =
      std::min(round_up(rows_ + 1, kMostRows), rows_ + std::max(kMostKeyBytes / key_bytes, kBatchRows));
  table_ ? review_table() : review_raw_rows();
}

void Precombiner::review_table() {
  const std::size_t keys = table_->keys().size();
  const std::size_t bytes = table_bytes();
  const bool is_full = bytes >= byte_limit_;
  if (!is_full && keys < std::max(kFewKeys, 2 * mark_.keys)) return;

  const HitRate now{static_cast<double>(keys + mark_.keys) / 2,
                    1 - static_cast<double>(keys - mark_.keys) / static_cast<double>(rows_ - mark_.rows)};
  const std::size_t key_limit = std::min(byte_limit_, kQuickTableBytes) * keys / bytes;
  const bool looks_hopeless = phase() == 0 && now.foretell(last_hit_rate_, key_limit) < kPromisingHitRate;
  if (states_hoard_ || (now.rate < kWorthwhileHitRate && (is_full || looks_hopeless))) {
    next_phase();
    if (phase() == 1 && !states_hoard_) sketch_.emplace(key_limit);
    return;
  }
  if (is_full) write_table();
  mark_ = {rows_, table_->keys().size()};
  last_hit_rate_ = is_full ? HitRate{} : now;
}

/// Where all keys are equally likely, the rate grows in proportion to the table. The more skewed they are,
/// the lower the power by which it grows.
double Precombiner::HitRate::foretell(HitRate earlier, std::size_t later_keys) const {
  const double power = earlier.rate > 0 ? std::log(rate / earlier.rate) / std::log(keys / earlier.keys) : 1;
  return rate * std::pow(static_cast<double>(later_keys) / keys, std::clamp(power, 0.0, 1.0));
}

void Precombiner::review_raw_rows() {
  const std::size_t rows = rows_ - mark_.rows;
  if (!sketch_ || rows < kSketchRows) return;
  mark_.rows = rows_;
  if (sketch_->take_novel_rows() < rows / 3) next_phase();
}

}  // namespace pipec::rt
