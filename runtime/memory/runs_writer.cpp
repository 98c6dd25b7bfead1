#include <utility>

#include "runtime/memory/runs.h"
#include "runtime/memory/staging.h"

namespace pipec::rt {

struct RunsWriter::State {
  void add(Batch batch, std::size_t stride, const std::uint32_t* bucket_of_row, std::uint32_t bucket) {
    while (batch.count > 0) {
      const std::size_t taken = staging.add(batch, stride, bucket_of_row, bucket);
      if (taken == 0) staging.seal(pages);
      batch = {batch.rows + taken * stride, batch.count - taken};
      if (bucket_of_row != nullptr) bucket_of_row += taken;
    }
  }

  Staging staging;
  std::uint32_t bucket_count;
  Runs::Pages pages;
};

RunsWriter::RunsWriter(const Type* type, std::uint32_t bucket_count, std::size_t writers)
    : state_(std::make_unique<State>(Staging(type, bucket_count, writers), bucket_count)) {}

RunsWriter::~RunsWriter() = default;

bool RunsWriter::push(Batch batch) {
  add(batch, 0);
  return true;
}

void RunsWriter::add(Batch batch, std::uint32_t bucket) {
  state_->add(batch, state_->staging.layout().words(), nullptr, bucket);
}

void RunsWriter::gather(Batch batch, std::size_t stride) {
  state_->add(batch, stride, nullptr, 0);
}

void RunsWriter::scatter(Batch batch, const std::uint32_t* bucket_of_row) {
  state_->add(batch, state_->staging.layout().words(), bucket_of_row, 0);
}

RunsPtr RunsWriter::finish() {
  state_->staging.seal(state_->pages);
  state_->staging.release();
  return std::make_shared<Runs>(state_->staging.layout().type(), state_->bucket_count,
                                std::exchange(state_->pages, {}));
}

}  // namespace pipec::rt
