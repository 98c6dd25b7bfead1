#pragma once

#include <utility>

#include "runtime/abi/rows.h"

namespace pipec::rt {

/// A function of a Batch, as a RowSink.
template <typename Push>
class SinkOf final : public RowSink {
 public:
  explicit SinkOf(Push push) : push_(std::move(push)) {}

  bool push(Batch batch) override { return push_(batch); }

 private:
  Push push_;
};

}  // namespace pipec::rt
