// The interface behind which each kind of input stands.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "runtime/abi/error.h"
#include "runtime/abi/rows.h"

namespace pipec::rt {

class Source {
 public:
  virtual ~Source() = default;

  /// Looks at the outside world, on one rank, and describes what there is to read.
  virtual std::string survey() = 0;
  /// Takes that description, on every rank, and gives the number of partitions.
  virtual int plan(const std::string& survey) = 0;
  /// Pushes one partition, on a worker. It always gives the same rows. Gives false if the sink stopped.
  virtual bool read(int partition, const Demand& demand, RowSink& sink) = 0;
  /// Called on every rank when a stage that has read from it ends, before any of that stage's work counts.
  virtual void end_stage() {}
  /// A guess at the size of all rows, or -1.
  virtual std::int64_t estimated_bytes() const { return -1; }
};

/// An owned RDD value that reads from the source. A JobError without a site gets this one.
Reference make_source_rdd(std::string label, const Type* row_type, std::unique_ptr<Source> source, Site site);

}  // namespace pipec::rt
