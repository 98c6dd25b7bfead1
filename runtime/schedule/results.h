// The two ways in which an action goes through an RDD. `row_type` and `work` are as for ResultStage.
#pragma once

#include <cstddef>
#include <functional>
#include <string>

#include "runtime/schedule/stage.h"

namespace pipec::rt {

/// Runs `work` on every partition and gives the results to `accept` in order, or throws the earliest error.
void run_on_all_partitions(Node& node, const std::string& label, const Type* row_type,
                           const ResultStage::Work& work,
                           const std::function<void(ResultStage::Result&)>& accept);

/// Runs `work` on ever longer stretches of partitions, the first of one, and gives the results to `accept` in
/// order until that gives false. A result's error is thrown only if `accept` has seen it and wants more.
/// No stretch is longer than `longest`.
void run_in_stretches(Node& node, const std::string& label, const Type* row_type,
                      const ResultStage::Work& work, const std::function<bool(ResultStage::Result&)>& accept,
                      int longest = kMaxPartitions);

/// Throws if a collected result of this size cannot be held in memory.
void check_result_fits(std::size_t bytes);

}  // namespace pipec::rt
