// How a cache keeps a partition: as Columns, so that a reader touches only the leaves that it uses, and
// caches share the leaves that they have in common. A partition of few rows is one Runs of whole rows
// instead.
#pragma once

#include <cstddef>
#include <deque>
#include <optional>
#include <vector>

#include "runtime/schedule/node.h"

namespace pipec::rt {

/// Up to here, a Runs for each leaf would take more memory than its values.
inline constexpr std::int64_t kFewCachedRows = 128;

/// Whether there are columns, and none is null.
bool is_whole(const Columns& columns);
bool is_columnar(const Type* type, const MapOutput& cached);

Columns columns_of(const Runs& rows);

/// The sink must take columns. Gives false if it stopped.
bool read_cached(const Type* type, const MapOutput& cached, const Demand& demand, RowSink& sink);
/// How much `read_cached` reads.
std::size_t cached_bytes(const Type* type, const MapOutput& cached, const Demand& demand);

class CacheWriter final : public RowSink {
 public:
  /// It writes only the columns that are null.
  CacheWriter(const Type* type, Columns shared);

  bool push(Batch batch) override;
  bool takes_columns() const override { return true; }
  bool push_columns(ColumnBatch batch) override;
  MapOutput finish();
  /// From now on it writes columns, however few the rows.
  void open_columns();

 private:
  struct Column {
    Column(const Type* type, std::size_t leaf, std::size_t writers);

    std::size_t leaf;
    RunsWriter writer;
  };

  /// Counts more rows. If they are too many, it moves the earlier ones to columns.
  bool still_has_few_rows(std::size_t more);

  const Type* type_;
  Columns columns_;
  std::optional<RunsWriter> few_rows_;
  std::int64_t row_count_ = 0;
  std::deque<Column> open_;
};

}  // namespace pipec::rt
