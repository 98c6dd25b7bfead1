#pragma once

#include <cstddef>
#include <ctime>
#include <span>

namespace pipec::rt {

/// Keeps little of a mapped file resident, however the calling thread reads it. The kernel would keep all
/// that was ever touched, until the whole machine ran short.
///
/// A timer's signal drops the mapping's pages on that very thread. Another thread could not keep up with it
/// on a busy machine.
class MappingSweeper {
 public:
  explicit MappingSweeper(std::span<std::byte> mapping);
  MappingSweeper(const MappingSweeper&) = delete;
  /// On the same thread.
  ~MappingSweeper();

 private:
  std::span<std::byte> mapping_;
  timer_t timer_ = {};
};

}  // namespace pipec::rt
