#include "runtime/shuffle/routed_shuffle.h"

#include <algorithm>
#include <array>
#include <utility>

#include "runtime/memory/strided.h"

namespace pipec::rt {

RoutedWriter::RoutedWriter(const Type* row_type, const Type* kept_type, std::uint32_t bucket_count,
                           Router router)
    : row_words_(row_type->words),
      kept_words_(kept_type->words),
      router_(std::move(router)),
      kept_rows_(kept_words_ < row_words_ ? kBatchRows * kept_words_ : 0),
      writer_(kept_type, bucket_count) {}

bool RoutedWriter::push(Batch batch) {
  std::array<std::uint32_t, kBatchRows> buckets;
  for (std::size_t done = 0; done < batch.count; done += kBatchRows) {
    Batch part = {batch.rows + done * row_words_, std::min(kBatchRows, batch.count - done)};
    router_(part, buckets.data());
    if (!kept_rows_.empty()) {
      copy_strided({kept_rows_.data(), kept_words_}, {part.rows + (row_words_ - kept_words_), row_words_},
                   part.count, kept_words_);
      part.rows = kept_rows_.data();
    }
    writer_.scatter(part, buckets.data());
  }
  return true;
}

RoutedShuffle::RoutedShuffle(NodePtr rows, const Type* kept_type, int partitions, MakeRouter make_router)
    : kept_type_(kept_type), make_router_(std::move(make_router)) {
  // Each pair of a map task and a partition costs time, even when it has no row.
  const int most_tasks = partitions > 1024 ? 256 : 1024;
  input = std::move(rows);
  this->partitions = partitions;
  inputs_per_task = std::max(1, (input->partitions + most_tasks - 1) / most_tasks);
}

std::unique_ptr<MapWriter> RoutedShuffle::open(int first_input_partition) const {
  return std::make_unique<RoutedWriter>(input->row_type, kept_type_, partitions * buckets_per_partition,
                                        make_router_(first_input_partition));
}

RunsPtr RoutedShuffle::fetch(int partition, Task& task) const {
  std::vector<RunsPtr> parts;
  for (MapOutput& output : task.fetch(*this, partition)) parts.push_back(std::move(output.front()));
  if (parts.empty()) return RunsWriter(kept_type_, partitions * buckets_per_partition).finish();
  return concatenate(parts);
}

}  // namespace pipec::rt
