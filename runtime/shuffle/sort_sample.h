#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "runtime/memory/row_array.h"
#include "runtime/schedule/node.h"
#include "runtime/shuffle/key_order.h"

namespace pipec::rt {

/// The keys of a sort's input in miniature, which is the same on every rank. Its makers are collective.
class SortSample {
 public:
  /// A distinct key, and about how many rows have it or an earlier one.
  struct Point {
    std::uint32_t key;
    double rows_so_far;
  };

  /// From all the rows, which it reads once, or twice if its partitions are very unequal.
  static SortSample of_all_rows(Node& input, const KeyOrder& order, std::size_t size);
  /// From only the first rows of each partition, which costs next to nothing. Gives none if those differ from
  /// place to place, as those of sorted rows do.
  static std::optional<SortSample> of_first_rows(Node& input, const KeyOrder& order, std::size_t size);
  /// Whether such a sample would be only a small part of the rows, judging by one partition.
  static bool first_rows_are_few(Node& input, const KeyOrder& order, std::size_t size);

  const std::vector<Point>& points() const { return points_; }
  const Word* key(const Point& point) const { return keys_.row(point.key); }
  std::size_t size() const { return keys_.size(); }
  /// Estimates for the whole input.
  double rows() const { return points_.empty() ? 0 : points_.back().rows_so_far; }
  double bytes() const { return bytes_; }

  /// Whether a sample of all rows found them sorted, in partitions that a sort might have made.
  bool is_presorted() const;
  /// If so, the first and the last key of each partition.
  const RowArray& ends() const { return ends_; }

 private:
  struct Part {
    std::size_t first_key;
    std::size_t end_key;
    double rows;
    double row_bytes;
  };

  explicit SortSample(const KeyOrder& order) : order_(order), keys_(order.key()), ends_(order.key()) {}

  void add_parts(const std::vector<std::string>& summaries);
  /// Makes the points. Gives the share of the sample that comes before each key, taking the middle of ties.
  std::vector<float> sort();
  bool parts_look_alike(const std::vector<float>& shares) const;

  KeyOrder order_;
  RowArray keys_;
  RowArray ends_;  // Of each part that is sorted and has rows.
  std::vector<Part> parts_;
  std::vector<Point> points_;
  double bytes_ = 0;
};

}  // namespace pipec::rt
