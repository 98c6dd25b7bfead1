#include "runtime/io/text/read_ahead.h"

#include <future>
#include <string_view>
#include <utility>

#include "runtime/memory/budget.h"

namespace pipec::rt {
namespace {

constexpr std::size_t kBlockBytes = 1 << 20;

class ReadAhead final : public ByteStream {
 public:
  ReadAhead(std::unique_ptr<ByteStream> input, bool in_background)
      : input_(std::move(input)), launch_(in_background ? std::launch::async : std::launch::deferred) {
    start_next();
  }

  std::size_t read(char* into, std::size_t size) override {
    std::size_t written = 0;
    while (written < size && (!ready_.empty() || next_size_.valid())) {
      if (ready_.empty()) take_next();
      const std::size_t copied = ready_.copy(into + written, size - written);
      ready_.remove_prefix(copied);
      written += copied;
    }
    return written;
  }

 private:
  void start_next() {
    next_size_ = std::async(launch_, [this] { return input_->read(next_.data<char>(), kBlockBytes); });
  }

  void take_next() {
    const std::size_t size = next_size_.get();
    std::swap(block_, next_);
    ready_ = {block_.data<char>(), size};
    if (size == kBlockBytes) start_next();
  }

  std::unique_ptr<ByteStream> input_;
  std::launch launch_;
  Buffer block_{kBlockBytes};
  Buffer next_{kBlockBytes};
  std::string_view ready_;
  std::future<std::size_t> next_size_;  // Last, so that it is waited for before the rest is destroyed.
};

}  // namespace

std::unique_ptr<ByteStream> read_ahead(std::unique_ptr<ByteStream> input, bool in_background) {
  return std::make_unique<ReadAhead>(std::move(input), in_background);
}

}  // namespace pipec::rt
