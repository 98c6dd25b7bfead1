#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "runtime/schedule/node.h"

namespace pipec::rt {

/// Writes the bucket of each of at most kBatchRows rows. It sees the rows of one map task, in order.
using Router = std::function<void(Batch rows, std::uint32_t* buckets)>;

/// Scatters rows as a Router says. Of each row it keeps the last words, which make a `kept_type`.
class RoutedWriter final : public MapWriter {
 public:
  RoutedWriter(const Type* row_type, const Type* kept_type, std::uint32_t bucket_count, Router router);

  bool push(Batch batch) override;
  MapOutput finish() override { return {writer_.finish()}; }

 private:
  std::size_t row_words_;
  std::size_t kept_words_;
  Router router_;
  std::vector<Word> kept_rows_;
  RunsWriter writer_;
};

/// A shuffle that only moves rows, and keeps their order within each bucket.
class RoutedShuffle final : public Shuffle {
 public:
  using MakeRouter = std::function<Router(int first_input_partition)>;

  RoutedShuffle(NodePtr rows, const Type* kept_type, int partitions, MakeRouter make_router);

  std::unique_ptr<MapWriter> open(int first_input_partition) const override;
  /// Holds at least the buckets of this partition.
  RunsPtr fetch(int partition, Task& task) const;

 private:
  const Type* kept_type_;
  MakeRouter make_router_;
};

}  // namespace pipec::rt
