// The one format of rows at rest: in memory, on disk and on the wire.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include "runtime/memory/budget.h"
#include "runtime/memory/reclaim.h"
#include "runtime/memory/row_layout.h"
#include "runtime/memory/row_packing.h"
#include "runtime/memory/runs.h"
#include "runtime/memory/spill_file.h"

namespace pipec::rt {

/// The rows of one bucket in a page, followed by their heap. It ends where the next Slice starts; a last one
/// marks the end of the page.
struct Slice {
  std::uint32_t bucket;
  std::uint32_t first_row;
  std::uint32_t first_word;
};

/// Consecutive slices, which are consecutive bytes of their page.
struct Slices {
  const Slice* first;
  const Slice* end;

  bool empty() const { return first == end; }
  std::size_t rows() const { return end->first_row - first->first_row; }
  std::size_t offset() const { return first->first_word * sizeof(Word); }
  std::size_t bytes() const { return (end->first_word - first->first_word) * sizeof(Word); }
  Slices within(BucketRange buckets) const { return {seek(buckets.first), seek(buckets.end)}; }
  /// The first slice whose bucket is not below this one.
  const Slice* seek(std::uint32_t bucket) const;
  /// Mends a copy of these slices, whose pointers still suit the address `origin`.
  void relocate(const RowLayout& layout, std::byte* copy, std::uintptr_t origin) const;
};

/// Immutable slices in the order of their buckets, with none for an empty bucket. Its index stays in memory.
class Page final : public Reclaimable {
 public:
  /// Keeps a page in memory, if it still is.
  class Pin {
   public:
    explicit Pin(Page& page);
    Pin(const Pin&) = delete;
    Pin& operator=(const Pin&) = delete;
    ~Pin();

    explicit operator bool() const { return page_ != nullptr; }

   private:
    Page* page_ = nullptr;
  };

  /// `index` holds the Slices. From now on the budget may spill the page.
  static std::shared_ptr<Page> make(Buffer contents, Buffer index, bool has_heap, RowPacking packing = {});
  Page(Buffer contents, Buffer index, bool has_heap, RowPacking packing);

  Slices slices() const { return slices_; }
  /// Whether its rows hold pointers, which packed ones never do.
  bool has_heap() const { return has_heap_; }
  const RowPacking& packing() const { return packing_; }
  /// What the slices would take if they were not packed, which depends on their rows alone.
  std::size_t plain_bytes(Slices slices) const {
    return slices.bytes() + slices.rows() * packing_.bytes_saved_per_row();
  }
  /// Where the slices lie, or lay: this may be read only under a Pin.
  const std::byte* address_of(Slices slices) const { return address_ + slices.offset(); }
  /// Copies bytes as they are, from memory or disk.
  void copy(Slices slices, void* to);
  /// Moves the contents to disk for good.
  void reclaim() override;
  /// Frees the contents, unless they have spilled. Nobody may read them again.
  void discard();

 private:
  void unpin();

  Buffer contents_;
  const Buffer index_;
  const std::byte* const address_;
  const Slices slices_;
  const bool has_heap_;
  const RowPacking packing_;
  std::atomic<int> pins_ = 1;  // One is the page's own, until it spills.
  std::atomic_flag spilling_;
  std::optional<SpillExtent> on_disk_;
};

}  // namespace pipec::rt
