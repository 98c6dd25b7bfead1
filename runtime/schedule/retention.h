// Decides what stays stored. Lineage can bring back all that is dropped, so a wrong guess costs only time.
#pragma once

#include <cstdint>
#include <vector>

#include "runtime/schedule/dataset.h"

namespace pipec::rt {

/// Drops every cache and shuffle that neither the program's RDDs nor `roots` can need. Where a rank may be
/// lost, that spares all that recovery would need. Gives the number of datasets that it had to look at.
std::int64_t drop_unreachable(const std::vector<Dataset*>& roots);

/// Those of `candidates` that `drop_unreachable` would drop if `completed` were complete.
std::vector<Dataset*> unwanted_after(const std::vector<const Dataset*>& completed,
                                     const std::vector<Dataset*>& roots, std::vector<Dataset*> candidates);

/// The bytes that this rank holds of a dataset and may evict.
std::int64_t evictable_bytes(const Dataset& dataset);

/// The ids of the datasets, least recently used first, that this rank must evict for the rest to fit in
/// `room` bytes. Those of the stage numbered `now` stay.
std::vector<std::int64_t> choose_evictions(std::int64_t room, std::int64_t now);
void record_eviction(std::int64_t dataset, int rank);

}  // namespace pipec::rt
