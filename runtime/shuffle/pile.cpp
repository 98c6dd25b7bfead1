#include "runtime/shuffle/pile.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "runtime/schedule/interrupt.h"
#include "runtime/shuffle/sink_of.h"
#include "runtime/values/vector_dispatch.h"

namespace pipec::rt {
namespace {

PIPE_VECTORIZED void pick_buckets(Radix radix, const KeyHash* hashes, std::size_t count,
                                  std::uint32_t* buckets) {
  for (std::size_t i = 0; i < count; ++i) buckets[i] = radix.bucket_of(hashes[i]);
}

Pile scatter_again(const Pile& pile, const Type* key, Radix radix) {
  std::vector<Pile::Input> inputs;
  for (const Pile::Part& part : pile.parts()) {
    KeyScatter scatter(part.type(), key, radix);
    part.read(scatter);
    inputs.push_back({scatter.finish(), part.side()});
  }
  Pile result;
  result.append(inputs, {0, radix.count});
  return result;
}

/// Twice what a middling bucket weighs, if there are enough of them to tell.
std::size_t twice_the_median(const Pile& pile, Radix radix,
                             const std::function<std::size_t(const Pile&)>& weigh) {
  constexpr std::uint32_t kFewestBuckets = 4;
  if (radix.count < kFewestBuckets) return SIZE_MAX;
  std::vector<std::size_t> weights;
  for (std::uint32_t index = 0; index < radix.count; ++index) weights.push_back(weigh(pile.bucket(index)));
  const auto middle = weights.begin() + radix.count / 2;
  std::ranges::nth_element(weights, middle);
  return 2 * *middle;
}

}  // namespace

KeyScatter::KeyScatter(const Type* row, const Type* key, Radix radix)
    : row_(row), key_(key), radix_(radix), writer_(row, radix.count) {}

bool KeyScatter::push(Batch batch) {
  if (radix_.count == 1) return writer_.push(batch);
  return for_each_slice(batch, row_->words, [&](KeyedRows rows) {
    KeyHash hashes[kBatchRows];
    hash_keys(key_, rows, hashes);
    add(rows, hashes);
    return true;
  });
}

void KeyScatter::add(KeyedRows rows, const KeyHash* hashes) {
  std::uint32_t buckets[kBatchRows];
  pick_buckets(radix_, hashes, rows.count, buckets);
  writer_.scatter({rows.first, rows.count}, buckets);
}

struct Pile::Part::Source {
  Source(RunsPtr rows, BucketRange buckets, std::size_t readers)
      : runs(std::move(rows)), reader(*runs, buckets, readers) {}

  RunsPtr runs;
  BucketReader reader;
};

const Type* Pile::Part::type() const {
  return source_->runs->type();
}

bool Pile::Part::read(RowSink& sink) const {
  for (std::uint32_t bucket = buckets_.first; bucket < buckets_.end; ++bucket) {
    if (!source_->reader.read(bucket, sink)) return false;
  }
  return true;
}

void Pile::Part::for_each(const std::function<void(KeyedRows)>& visit) const {
  SinkOf sink([&, stride = type()->words](Batch batch) {
    return for_each_slice(batch, stride, [&](KeyedRows rows) {
      visit(rows);
      return true;
    });
  });
  read(sink);
}

void Pile::append(const std::vector<Input>& inputs, BucketRange buckets) {
  // Neighbours of one side and type are read as one, which makes longer batches.
  std::vector<std::pair<int, std::vector<RunsPtr>>> groups;
  for (const Input& input : inputs) {
    if (input.runs->next_filled_bucket(buckets.first) >= buckets.end) continue;
    const bool goes_on = !groups.empty() && groups.back().first == input.side &&
                         groups.back().second[0]->type() == input.runs->type();
    if (!goes_on) groups.push_back({input.side, {}});
    groups.back().second.push_back(input.runs);
  }
  for (const auto& [side, members] : groups) {
    const RunsPtr runs = concatenate(members);
    Part part;
    part.source_ = std::make_shared<Part::Source>(runs, buckets, groups.size());
    part.buckets_ = buckets;
    part.side_ = side;
    add(std::move(part), runs->rows(buckets), runs->bytes(buckets));
  }
}

Pile Pile::bucket(std::uint32_t index) const {
  Pile result;
  result.parts_.reserve(parts_.size());
  for (Part part : parts_) {
    const std::uint32_t bucket = part.buckets_.first + index;
    const BucketReader& reader = part.source_->reader;
    part.buckets_ = {bucket, bucket + 1};
    if (const std::size_t rows = reader.rows(bucket); rows > 0)
      result.add(std::move(part), rows, reader.bytes(bucket));
  }
  return result;
}

void Pile::add(Part part, std::size_t rows, std::size_t bytes) {
  rows_[part.side_] += rows;
  bytes_[part.side_] += bytes;
  parts_.push_back(std::move(part));
}

bool Pile::read(int side, RowSink& sink) const {
  return std::ranges::all_of(parts_,
                             [&](const Part& part) { return part.side() != side || part.read(sink); });
}

void Pile::for_each(int side, const std::function<void(KeyedRows, const Type*)>& visit) const {
  for (const Part& part : parts_) {
    if (part.side() == side) part.for_each([&](KeyedRows rows) { visit(rows, part.type()); });
  }
}

bool PileCutter::cut(const Pile& pile, Radix radix, std::size_t weight_bound) const {
  constexpr std::size_t kMostPieces = 512;
  if (pile.parts().empty()) return true;
  if (weigh(pile) <= kIdealPile) return visit(pile);

  // Keys spread evenly, so a bucket that weighs far more than its share has a hot key, which no cut would
  // part.
  std::optional<std::size_t> bound_by_peers;
  for (std::uint32_t index = 0; index < radix.count; ++index) {
    pipe_check_interrupt();
    const Pile bucket = pile.bucket(index);
    if (bucket.parts().empty()) continue;
    std::size_t weight = std::min(weigh(bucket), weight_bound);
    if (weight > kHeaviestPile && !parts_hot_keys) {
      if (!bound_by_peers) bound_by_peers = twice_the_median(pile, radix, weigh);
      weight = std::min(weight, *bound_by_peers);
    }
    if (weight <= kHeaviestPile) {
      if (!visit(bucket)) return false;
      continue;
    }
    const Radix finer = radix.refined(std::min(weight / kIdealPile, kMostPieces));
    if (!cut(scatter_again(bucket, key, finer), finer, 2 * weight / finer.count)) return false;
  }
  return true;
}

}  // namespace pipec::rt
