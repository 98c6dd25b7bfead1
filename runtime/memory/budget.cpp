#include "runtime/memory/budget.h"

#include <algorithm>
#include <atomic>
#include <deque>
#include <mutex>
#include <new>
#include <utility>

#include "runtime/abi/value.h"
#include "runtime/memory/extents.h"
#include "runtime/memory/huge_page_pool.h"
#include "runtime/memory/reclaim.h"
#include "runtime/memory/spill_file.h"

namespace pipec::rt {
namespace {

constexpr std::size_t kAlignment = 64;
constexpr std::size_t kSmallestPooled = 16 << 10;
constexpr std::size_t kSmallestTaskLimit = 256 << 10;

class ReclaimQueue {
 public:
  void push(std::weak_ptr<Reclaimable> holder) {
    const std::scoped_lock lock(mutex_);
    if (holders_.size() >= next_sweep_) {
      std::erase_if(holders_, [](const auto& known) { return known.expired(); });
      next_sweep_ = 2 * holders_.size() + 64;
    }
    holders_.push_back(std::move(holder));
  }

  std::shared_ptr<Reclaimable> pop() {
    const std::scoped_lock lock(mutex_);
    std::shared_ptr<Reclaimable> oldest;
    for (; !oldest && !holders_.empty(); holders_.pop_front()) oldest = holders_.front().lock();
    return oldest;
  }

 private:
  std::mutex mutex_;
  std::deque<std::weak_ptr<Reclaimable>> holders_;
  std::size_t next_sweep_ = 0;
};

struct Budget {
  void make_room(std::size_t bytes) {
    while (used + bytes > limit) {
      const std::shared_ptr<Reclaimable> holder = offers.pop();
      if (!holder) return;
      has_run_short = true;
      holder->reclaim();
    }
  }

  std::size_t limit = std::size_t{1} << 30;
  std::size_t threads = 1;
  std::atomic<std::size_t> used = 0;
  std::atomic<bool> has_run_short = false;
  ReclaimQueue offers;
  HugePagePool pool;
};

Budget& budget() {
  // Never destroyed: threads may still hold Buffers while the process exits.
  static auto& instance = *new Budget;
  return instance;
}

std::size_t footprint(std::size_t bytes) {
  return round_up(bytes + kReadPadding, kAlignment);
}

}  // namespace

void configure_memory(std::size_t budget_bytes, int threads, std::string spill_folder) {
  budget().limit = budget_bytes;
  budget().threads = std::max(threads, 1);
  set_spill_folder(std::move(spill_folder));
}

std::size_t memory_budget() {
  return budget().limit;
}

std::size_t task_memory_limit() {
  // Beside its own working memory, a task may have a reader and a writer of pages open.
  return std::max(budget().limit / (3 * budget().threads), kSmallestTaskLimit);
}

bool memory_has_run_short() {
  return budget().has_run_short;
}

bool memory_is_plentiful() {
  return budget().used < budget().limit / 4 * 3;
}

void offer_to_budget(std::weak_ptr<Reclaimable> holder) {
  budget().offers.push(std::move(holder));
}

Buffer::Buffer(std::size_t bytes) : size_(bytes) {
  const std::size_t taken = footprint(bytes);
  budget().make_room(taken);
  data_ = taken < kSmallestPooled ? operator new(taken, std::align_val_t{kAlignment})
                                  : budget().pool.take(taken, budget().limit);
  budget().used += taken;
}

Buffer::Buffer(Buffer&& other) noexcept
    : data_(std::exchange(other.data_, nullptr)), size_(std::exchange(other.size_, 0)) {}

Buffer& Buffer::operator=(Buffer&& other) noexcept {
  Buffer taken(std::move(other));
  std::swap(data_, taken.data_);
  std::swap(size_, taken.size_);
  return *this;
}

Buffer::~Buffer() {
  if (data_ == nullptr) return;
  const std::size_t taken = footprint(size_);
  if (taken < kSmallestPooled) {
    operator delete(data_, std::align_val_t{kAlignment});
  } else {
    budget().pool.give_back(data_, taken);
  }
  budget().used -= taken;
}

}  // namespace pipec::rt
