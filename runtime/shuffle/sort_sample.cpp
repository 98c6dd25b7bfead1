#include "runtime/shuffle/sort_sample.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "runtime/memory/messages.h"
#include "runtime/schedule/jobs.h"
#include "runtime/shuffle/key_sampler.h"
#include "runtime/shuffle/keyed_node.h"
#include "runtime/shuffle/order_check.h"
#include "runtime/shuffle/sink_of.h"
#include "runtime/shuffle/sort_radix.h"

namespace pipec::rt {
namespace {

/// Very long keys make the sample smaller rather than its memory larger.
constexpr std::size_t kBytesPerKey = 256;

/// A summary is this, the encoded ends and the encoded keys.
struct SummaryHeader {
  double rows;
  double row_bytes;
  std::size_t ends_bytes;
};

std::string encode(const RowArray& keys) {
  RunsWriter writer(keys.type());
  writer.push(keys.rows());
  return encode_whole(*writer.finish());
}

void decode(std::string_view message, RowArray& keys) {
  decode_whole(keys.type(), message)->read({0, 1}, keys);
}

/// Of a value, only what it points to matters, for its size.
Demand keys_and_sizes(const Type* pair) {
  Demand demand = {.used_leaves = std::string(pair->parts[0]->leaves.size(), '1')};
  for (const Type::Leaf& leaf : pair->parts[1]->leaves)
    demand.used_leaves += leaf.type->is_reference() ? '1' : '0';
  return demand;
}

std::string summarize(Node& input, int partition, Task& task, const KeyOrder& order,
                      KeySampler::Limits limits) {
  KeySampler sampler(order.key(), input.row_type, limits);
  OrderCheck check(order, input.row_type);
  RowArray ends(order.key());
  SinkOf watcher([&](Batch batch) {
    if (ends.size() == 0 && batch.count > 0) ends.push({batch.rows, 1});
    check.push(batch);
    return sampler.push(batch);
  });
  task.read(input, partition, keys_and_sizes(input.row_type), watcher);

  ends.push(check.last_key().rows());
  const std::string encoded_ends = check.holds() ? encode(ends) : "";
  const SummaryHeader header = {double(sampler.rows_seen()), sampler.row_bytes(), encoded_ends.size()};
  return std::string(reinterpret_cast<const char*>(&header), sizeof header) + encoded_ends +
         encode(sampler.keys());
}

/// Empty if a row fails: only a pass over all rows can tell which is the earliest to.
std::string summarize_start(Node& input, int partition, Task& task, const KeyOrder& order,
                            KeySampler::Limits limits) {
  task.guesses = Task::Guesses::kHarmless;
  try {
    return summarize(input, partition, task, order, limits);
  } catch (const JobError&) {
    return {};
  }
}

SummaryHeader header_of(const std::string& summary) {
  SummaryHeader header{};
  summary.copy(reinterpret_cast<char*>(&header), sizeof header);
  return header;
}

std::size_t keys_per_partition(const Node& input, std::size_t size) {
  return std::max<std::size_t>(size / std::max(input.partitions, 1), 16);
}

}  // namespace

SortSample SortSample::of_all_rows(Node& input, const KeyOrder& order, std::size_t size) {
  const auto take = [&](const std::function<std::size_t(int)>& keys_of) {
    SortSample sample(order);
    sample.add_parts(summarize_partitions(input, "sample", [&](int partition, Task& task) {
      const std::size_t keys = keys_of(partition);
      return summarize(input, partition, task, order, {2 * keys, keys * kBytesPerKey});
    }));
    return sample;
  };
  SortSample sample = take([&](int) { return keys_per_partition(input, size); });

  double rows = 0;
  double most_rows = 0;
  for (const Part& part : sample.parts_) {
    rows += part.rows;
    most_rows = std::max(most_rows, part.rows);
  }
  const double even_keys = double(keys_per_partition(input, size));
  if (most_rows > 2 * even_keys && double(size) * most_rows / rows > 4 * even_keys) {
    sample = take(
        [&](int partition) { return std::size_t(double(size) * sample.parts_[partition].rows / rows) + 4; });
  }
  sample.sort();
  return sample;
}

std::optional<SortSample> SortSample::of_first_rows(Node& input, const KeyOrder& order, std::size_t size) {
  const std::size_t keys = keys_per_partition(input, size);
  const std::vector<std::string> summaries =
      summarize_partitions(input, "sample", [&](int partition, Task& task) {
        return summarize_start(input, partition, task, order, {keys, keys * kBytesPerKey, keys});
      });
  if (std::ranges::any_of(summaries, &std::string::empty)) return std::nullopt;

  SortSample sample(order);
  sample.add_parts(summaries);
  const double partition_bytes = double(likely_bytes(input)) / input.partitions;
  for (Part& part : sample.parts_) {
    if (part.rows == double(keys))
      part.rows = std::max(part.rows, partition_bytes / std::max(part.row_bytes, 1.0));
  }
  if (!sample.parts_look_alike(sample.sort())) return std::nullopt;
  return sample;
}

bool SortSample::first_rows_are_few(Node& input, const KeyOrder& order, std::size_t size) {
  constexpr int kFewestPartitions = 4;
  if (input.partitions < kFewestPartitions) return false;
  const int probed = input.partitions / 2;
  const std::size_t enough_rows = 8 * keys_per_partition(input, size);
  const std::vector<std::string> summaries =
      summarize_partitions(input, "sample", [&](int partition, Task& task) {
        return partition == probed ? summarize_start(input, partition, task, order, {1, 1, enough_rows}) : "";
      });
  return header_of(summaries[probed]).rows == double(enough_rows);
}

bool SortSample::is_presorted() const {
  constexpr double kLargestPartition = 128 << 20;
  constexpr double kMostDeviation = 1.25;
  const auto count = double(parts_.size());
  if (ends_.size() != 2 * parts_.size() || bytes_ > count * kLargestPartition) return false;
  for (std::size_t i = 0; i < parts_.size(); ++i) {
    const double share = parts_[i].rows * count / rows();
    // The last piece of a file is whatever is left.
    if (share > kMostDeviation || (share < 1 / kMostDeviation && i + 1 < parts_.size())) return false;
    if (i == 0) continue;
    const Word* last_before = ends_.row(2 * i - 1);
    if (order_.compare(last_before, ends_.row(2 * i)) > 0) return false;
    if (order_.compare(last_before, ends_.row(2 * i + 1)) == 0) return false;
  }
  return true;
}

void SortSample::add_parts(const std::vector<std::string>& summaries) {
  for (const std::string& summary : summaries) {
    const SummaryHeader header = header_of(summary);
    const std::string_view encoded = std::string_view(summary).substr(sizeof header);
    const std::size_t first_key = keys_.size();
    decode(encoded.substr(0, header.ends_bytes), ends_);
    decode(encoded.substr(header.ends_bytes), keys_);
    parts_.push_back({first_key, keys_.size(), header.rows, header.row_bytes});
  }
}

std::vector<float> SortSample::sort() {
  std::vector<double> weights;
  for (const Part& part : parts_) {
    weights.resize(part.end_key, part.rows / double(std::max<std::size_t>(part.end_key - part.first_key, 1)));
    bytes_ += part.rows * part.row_bytes;
  }
  RadixSorter sorter(order_);
  const std::span<const std::uint32_t> sorted = sorter.sort(keys_);
  std::vector<float> shares(sorted.size());
  double rows = 0;
  for (std::size_t first = 0, end = 0; first < sorted.size(); first = end) {
    do {
      rows += weights[sorted[end++]];
    } while (end < sorted.size() && order_.compare(keys_.row(sorted[first]), keys_.row(sorted[end])) == 0);
    points_.push_back({sorted[first], rows});
    for (std::size_t i = first; i < end; ++i)
      shares[sorted[i]] = float(first + end) / float(2 * sorted.size());
  }
  return shares;
}

bool SortSample::parts_look_alike(const std::vector<float>& shares) const {
  // If keys are drawn alike everywhere, the mean share of n of them is 1/2, with a variance of 1/(12 n). Each
  // half of a part is tried, so that partitions that are each sorted show too.
  double squared_scores = 0;
  double halves = 0;
  for (const Part& part : parts_) {
    const std::size_t middle = std::midpoint(part.first_key, part.end_key);
    for (const auto& [first, end] : {std::pair(part.first_key, middle), std::pair(middle, part.end_key)}) {
      if (first == end) continue;
      const double count = double(end - first);
      const double offset = std::accumulate(&shares[first], shares.data() + end, 0.0) / count - 0.5;
      squared_scores += offset * offset / (1 / (12 * count) + 0.0025);
      halves += 1;
    }
  }
  return squared_scores <= 2.5 * halves;
}

}  // namespace pipec::rt
