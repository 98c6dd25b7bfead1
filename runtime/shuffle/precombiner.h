// The map side of a combine.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "runtime/schedule/node.h"
#include "runtime/shuffle/combine_table.h"
#include "runtime/shuffle/pile.h"

namespace pipec::rt {

/// Counts the rows whose keys a table would not hold, by watching a small sample of all keys.
class NoveltySketch {
 public:
  explicit NoveltySketch(std::size_t table_keys);

  void observe(const KeyHash* hashes, std::size_t count);
  /// Since the last call.
  std::size_t take_novel_rows();

 private:
  static constexpr std::size_t kSampling = 128;

  std::vector<std::uint32_t> tags_;
  std::size_t misses_ = 0;
};

/// Folds rows into a table while that makes them fewer, and otherwise writes them to their buckets as they
/// are. It works in up to four phases, each with a Runs of its own, so that the rows of a key keep their
/// order:
///
///   0. states, until the hit rate foretells more keys than a table holds, or states only hoard their values;
///   1. raw rows, until a sketch shows that keys do come again, as they do when the input cycles
///      through them;
///   2. states, until a table fills with little gain;
///   3. raw rows.
///
/// A table that fills with good gain is written and begun again. Every choice is made from the rows alone,
/// wherever batches end, unless the aggregation is exact: then the table may grow as memory allows.
class Precombiner final : public MapWriter {
 public:
  Precombiner(const Aggregation& aggregation, Radix radix);

  bool push(Batch batch) override;
  MapOutput finish() override;

 private:
  static constexpr std::size_t kPhases = 4;

  struct HitRate {
    double foretell(HitRate earlier, std::size_t later_keys) const;

    double keys = 0;  // In the table, on average, while it was measured.
    double rate = 0;
  };

  std::size_t phase() const { return output_.size(); }
  void begin_phase();
  void end_phase();
  void next_phase();
  void write_table();
  void write_raw(KeyedRows rows);
  void review();
  void review_table();
  void review_raw_rows();
  std::size_t table_bytes();

  const Aggregation& aggregation_;
  Radix radix_;
  std::size_t byte_limit_;
  MapOutput output_;
  std::optional<KeyScatter> scatter_;
  std::optional<CombineTable> table_;
  std::optional<NoveltySketch> sketch_;

  std::size_t rows_ = 0;
  std::size_t next_review_ = kBatchRows;
  struct {
    std::size_t rows = 0;
    std::size_t keys = 0;
  } mark_;  // Hit rates are measured from here.
  HitRate last_hit_rate_;
  std::size_t table_start_ = 0;  // The rows before the table's first.
  std::size_t state_bytes_ = 0;
  bool states_hoard_ = false;  // They are about as large as their values, so folding saves nothing.
  std::size_t next_measure_ = 0;
};

}  // namespace pipec::rt
