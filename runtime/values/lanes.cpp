#include "runtime/abi/lanes.h"

#include <algorithm>
#include <span>

#include "runtime/values/value_ops.h"

namespace pipec::rt {

void pipe_interleave_rows(List* result, const List* matrix) {
  constexpr std::int64_t kLeastRows = 3;
  constexpr std::int64_t kMostNumbers = std::int64_t{1} << 22;

  *result = {};
  const std::int64_t count = matrix->length();
  if (count < kLeastRows) return;
  const std::span rows(static_cast<const List*>(matrix->data), static_cast<std::size_t>(count));
  const std::int64_t columns = rows[0].length();
  const std::int64_t numbers = (count + kLanes - 1) / kLanes * kLanes * columns;
  if (numbers == 0 || numbers > kMostNumbers ||
      !std::ranges::all_of(rows, [&](const List& row) { return row.length() == columns; }))
    return;

  *result = make_list(Type::of(Kind::kFloat), numbers);
  std::fill_n(result->items(), numbers, 0);
  for (std::int64_t row = 0; row < count; ++row) {
    const std::int64_t lane = row % kLanes;
    Word* first = result->items() + (row - lane) * columns + lane;
    for (std::int64_t column = 0; column < columns; ++column)
      first[column * kLanes] = rows[row].items()[column];
  }
}

}  // namespace pipec::rt
