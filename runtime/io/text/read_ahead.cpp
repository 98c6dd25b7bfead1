#include "runtime/io/text/read_ahead.h"

#include <array>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <string_view>
#include <thread>
#include <utility>

#include "runtime/io/block_copy.h"
#include "runtime/memory/budget.h"

namespace pipec::rt {
namespace {

constexpr std::size_t kBlockBytes = 256 << 10;
/// Enough that neither thread runs dry while the other is being woken.
constexpr std::size_t kBlocksAhead = 16;

class ReadAhead final : public ByteStream {
 public:
  ReadAhead(std::unique_ptr<ByteStream> input, bool in_background) : input_(std::move(input)) {
    if (in_background) filler_ = std::jthread([this](const std::stop_token& stop) { fill_ring(stop); });
  }

  std::size_t read(char* into, std::size_t size) override {
    return copy_from_blocks(ready_, into, size, [&] {
      if (has_ended_) return false;
      take_block();
      return true;
    });
  }

 private:
  struct Block {
    Buffer bytes;
    std::size_t size = 0;
    std::exception_ptr error;

    bool is_last() const { return size < kBlockBytes; }
  };

  Block& fill(Block& block) {
    try {
      block.size = 0;
      if (block.bytes.size() == 0) block.bytes = Buffer(kBlockBytes);
      block.size = input_->read(block.bytes.data<char>(), kBlockBytes);
    } catch (...) {
      block.error = std::current_exception();
    }
    return block;
  }

  void fill_ring(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    // The block that was taken last is still in use.
    while (changed_.wait(lock, stop, [&] { return filled_ + 1 < taken_ + ring_.size(); }) &&
           !stop.stop_requested()) {
      lock.unlock();
      const bool is_last = fill(ring_[filled_ % ring_.size()]).is_last();
      lock.lock();
      ++filled_;
      changed_.notify_all();
      if (is_last) return;
    }
  }

  Block& wait_for_block() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return taken_ < filled_; });
    changed_.notify_all();
    return ring_[taken_++ % ring_.size()];
  }

  void take_block() {
    const Block& block = filler_.joinable() ? wait_for_block() : fill(ring_[0]);
    has_ended_ = block.is_last();
    if (block.error) std::rethrow_exception(block.error);
    ready_ = {block.bytes.data<char>(), block.size};
  }

  std::unique_ptr<ByteStream> input_;
  std::array<Block, kBlocksAhead> ring_;
  std::string_view ready_;
  bool has_ended_ = false;
  std::size_t filled_ = 0;
  std::size_t taken_ = 0;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::jthread filler_;
};

}  // namespace

std::unique_ptr<ByteStream> read_ahead(std::unique_ptr<ByteStream> input, bool in_background) {
  return std::make_unique<ReadAhead>(std::move(input), in_background);
}

}  // namespace pipec::rt
