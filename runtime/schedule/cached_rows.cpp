#include "runtime/schedule/cached_rows.h"

#include <algorithm>
#include <utility>

#include "runtime/memory/runs_cursor.h"
#include "runtime/schedule/transposer.h"

namespace pipec::rt {
namespace {

bool read_columns(const Columns& columns, const Demand& demand, RowSink& sink) {
  std::vector<const Word*> leaves(columns.size(), zero_column());
  std::deque<std::pair<const Word**, RunsCursor>> used;
  for (std::size_t leaf = 0; leaf < columns.size(); ++leaf) {
    if (demand.uses(leaf)) used.emplace_back(&leaves[leaf], columns[leaf]);
  }
  for (std::size_t left = columns[0]->rows(columns[0]->all()); left > 0;) {
    std::size_t count = std::min(left, kMostColumnRows);
    for (auto& [leaf, cursor] : used) count = std::min(count, cursor.available());
    for (auto& [leaf, cursor] : used) *leaf = cursor.take(count).rows;
    if (!sink.push_columns({leaves.data(), count})) return false;
    left -= count;
  }
  return true;
}

}  // namespace

bool is_whole(const Columns& columns) {
  return !columns.empty() && !std::ranges::contains(columns, nullptr);
}

bool is_columnar(const Type* type, const MapOutput& cached) {
  return cached.size() == type->leaves.size();
}

Columns columns_of(const Runs& rows) {
  CacheWriter writer(rows.type(), Columns(rows.type()->leaves.size()));
  writer.open_columns();
  rows.read(rows.all(), writer);
  return writer.finish();
}

bool read_cached(const Type* type, const MapOutput& cached, const Demand& demand, RowSink& sink) {
  return is_columnar(type, cached) ? read_columns(cached, demand, sink)
                                   : cached[0]->read(cached[0]->all(), sink);
}

std::size_t cached_bytes(const Type* type, const MapOutput& cached, const Demand& demand) {
  std::size_t bytes = 0;
  for (std::size_t i = 0; i < cached.size(); ++i) {
    if (!is_columnar(type, cached) || demand.uses(i)) bytes += cached[i]->bytes(cached[i]->all());
  }
  return bytes;
}

CacheWriter::Column::Column(const Type* type, std::size_t leaf, std::size_t writers)
    : leaf(leaf), writer(type->leaves[leaf].type, 1, writers) {}

CacheWriter::CacheWriter(const Type* type, Columns shared) : type_(type), columns_(std::move(shared)) {
  const bool shares = std::ranges::any_of(columns_, [](const RunsPtr& column) { return column != nullptr; });
  if (shares || columns_.size() == 1) {
    open_columns();
  } else {
    few_rows_.emplace(type);
  }
}

bool CacheWriter::push(Batch batch) {
  if (still_has_few_rows(batch.count)) return few_rows_->push(batch);
  for (Column& column : open_) {
    column.writer.gather({batch.rows + type_->leaves[column.leaf].offset, batch.count}, type_->words);
  }
  return true;
}

bool CacheWriter::push_columns(ColumnBatch batch) {
  if (still_has_few_rows(batch.count)) {
    const Demand all;
    return Transposer(type_, all).push_as_rows(batch, *few_rows_);
  }
  for (Column& column : open_) column.writer.push({batch.leaves[column.leaf], batch.count});
  return true;
}

MapOutput CacheWriter::finish() {
  if (few_rows_) return {few_rows_->finish()};
  for (Column& column : open_) columns_[column.leaf] = column.writer.finish();
  return std::move(columns_);
}

void CacheWriter::open_columns() {
  const auto writers = static_cast<std::size_t>(std::ranges::count(columns_, nullptr));
  for (std::size_t leaf = 0; leaf < columns_.size(); ++leaf) {
    if (!columns_[leaf]) open_.emplace_back(type_, leaf, writers);
  }
  if (!few_rows_) return;
  const RunsPtr earlier = few_rows_->finish();
  few_rows_.reset();
  earlier->read(earlier->all(), *this);
}

bool CacheWriter::still_has_few_rows(std::size_t more) {
  row_count_ += static_cast<std::int64_t>(more);
  if (few_rows_ && row_count_ > kFewCachedRows && !columns_.empty()) open_columns();
  return few_rows_.has_value();
}

}  // namespace pipec::rt
