// Keeps what the stages did, for the job's report. Every rank keeps all of it, so any can write it.
#pragma once

#include <cstdint>
#include <map>
#include <span>

#include "runtime/report/report.h"
#include "runtime/schedule/placement.h"
#include "runtime/schedule/recovery.h"

namespace pipec::rt {

class Journal {
 public:
  void record(Stage& stage, const Placement& placement, std::int64_t start_microseconds,
              std::span<const TaskReport> reports);

  /// All but the job's name and error.
  JobReport report(const Recovery& recovery) const;

 private:
  void record_lineage(Node& node);

  std::map<std::int64_t, NodeRecord> nodes_;
  std::vector<StageRecord> stages_;
};

}  // namespace pipec::rt
