#include <algorithm>
#include <cstring>
#include <utility>
#include <vector>

#include "runtime/memory/page.h"
#include "runtime/memory/runs.h"

namespace pipec::rt {
namespace {

constexpr std::size_t kLargestWindow = 128 << 10;
constexpr std::size_t kCacheLine = 64;
/// Slices of fewer rows are gathered into one batch, since consumers prefetch within a batch.
constexpr std::size_t kFewRows = kBatchRows / 4;
constexpr std::size_t kPrefetchedSlices = 1;
constexpr std::size_t kPrefetchedBytes = 4096;

/// The part of one page that a reader covers.
struct Source {
  Page* page;
  Slices slices;
  Buffer window;  // Of a spilled page: a copy of `loaded`.
  Slices loaded;
};

struct Piece {
  Source* source;
  Slices slice;
};

void prefetch(const Piece& piece) {
  const std::byte* start = piece.source->page->address_of(piece.slice);
  const std::size_t bytes = std::min(piece.slice.bytes(), kPrefetchedBytes);
  for (std::size_t at = 0; at < bytes; at += kCacheLine) __builtin_prefetch(start + at);
}

}  // namespace

struct BucketReader::State {
  bool read(const Piece& piece, RowSink& sink) {
    Page& page = *piece.source->page;
    const Page::Pin pin(page);
    const auto* rows = reinterpret_cast<const Word*>(pin ? page.address_of(piece.slice) : load(piece));
    const std::size_t count = piece.slice.rows();

    if (page.packing()) return unpack(page.packing(), {rows, count}, piece.slice.bytes(), sink);
    if (count < kFewRows && !page.has_heap() && pieces.size() > 1) {
      if (gathered_rows + count > kBatchRows && !flush(sink)) return false;
      std::memcpy(gather(count), rows, piece.slice.bytes());
      return true;
    }
    if (!flush(sink)) return false;
    for (std::size_t done = 0; done < count; done += kBatchRows) {
      if (!sink.push({rows + done * layout.words(), std::min(kBatchRows, count - done)})) return false;
    }
    return true;
  }

  bool unpack(const RowPacking& packing, Batch packed, std::size_t bytes, RowSink& sink) {
    const std::size_t row_bytes = packed.count * packing.words() * sizeof(Word);
    const bool has_heap = bytes > row_bytes;
    const std::byte* heap = reinterpret_cast<const std::byte*>(packed.rows) + row_bytes;
    for (std::size_t done = 0; done < packed.count;) {
      const std::size_t count = std::min(packed.count - done, kBatchRows - gathered_rows);
      Word* rows = gather(count);
      packing.unpack(packed.rows + done * packing.words(), count, rows);
      if (has_heap) heap = layout.attach(rows, count, heap);
      done += count;
      // A heap is at hand only while its slice is.
      if ((has_heap || gathered_rows == kBatchRows) && !flush(sink)) return false;
    }
    return true;
  }

  /// Room for more rows of the next batch.
  Word* gather(std::size_t count) {
    if (gathered.data() == nullptr) gathered = Buffer((kBatchRows + RowPacking::kLanes) * layout.row_bytes());
    return gathered.data<Word>() + std::exchange(gathered_rows, gathered_rows + count) * layout.words();
  }

  bool flush(RowSink& sink) {
    return gathered_rows == 0 || sink.push({gathered.data<Word>(), std::exchange(gathered_rows, 0)});
  }

  /// Gives a spilled slice in memory. As many of the next slices as its window holds come with it.
  const std::byte* load(const Piece& piece) {
    Source& source = *piece.source;
    if (piece.slice.first >= source.loaded.first && piece.slice.end <= source.loaded.end) {
      return source.window.data() + (piece.slice.offset() - source.loaded.offset());
    }
    Slices wanted = piece.slice;
    while (wanted.end != source.slices.end && Slices{wanted.first, wanted.end + 1}.bytes() <= window_bytes) {
      ++wanted.end;
    }
    if (wanted.end == piece.slice.end) {
      if (single_slice.size() < wanted.bytes()) single_slice = Buffer(wanted.bytes());
      return load_into(single_slice, *source.page, wanted);
    }
    if (source.window.size() == 0) source.window = Buffer(std::min(window_bytes, source.slices.bytes()));
    source.loaded = wanted;
    return load_into(source.window, *source.page, wanted);
  }

  const std::byte* load_into(const Buffer& buffer, Page& page, Slices slices) const {
    page.copy(slices, buffer.data());
    if (page.has_heap()) {
      slices.relocate(layout, buffer.data(), reinterpret_cast<std::uintptr_t>(page.address_of(slices)));
    }
    return buffer.data();
  }

  RowLayout layout;
  std::vector<Source> sources;
  std::size_t window_bytes = 0;
  std::vector<Piece> pieces;
  Buffer single_slice;
  Buffer gathered;
  std::size_t gathered_rows = 0;
};

BucketReader::BucketReader(const Runs& runs, BucketRange buckets, std::size_t readers)
    : state_(std::make_unique<State>(RowLayout(runs.type()))) {
  for (const auto& page : runs.pages()) {
    const Slices slices = page->slices().within(buckets);
    if (!slices.empty()) state_->sources.push_back({page.get(), slices, {}, {slices.first, slices.first}});
  }
  state_->window_bytes =
      std::min(kLargestWindow, task_memory_limit() / 2 / readers / (state_->sources.size() + 1));
}

BucketReader::~BucketReader() = default;

std::size_t BucketReader::rows(std::uint32_t bucket) const {
  std::size_t total = 0;
  for (const Source& source : state_->sources) total += source.slices.within({bucket, bucket + 1}).rows();
  return total;
}

std::size_t BucketReader::bytes(std::uint32_t bucket) const {
  std::size_t total = 0;
  for (const Source& source : state_->sources) {
    total += source.page->plain_bytes(source.slices.within({bucket, bucket + 1}));
  }
  return total;
}

bool BucketReader::read(std::uint32_t bucket, RowSink& sink) {
  std::vector<Piece>& pieces = state_->pieces;
  pieces.clear();
  state_->gathered_rows = 0;
  for (Source& source : state_->sources) {
    const Slice* slice = source.slices.seek(bucket);
    if (slice != source.slices.end && slice->bucket == bucket)
      pieces.push_back({&source, {slice, slice + 1}});
  }
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    if (i + kPrefetchedSlices < pieces.size()) prefetch(pieces[i + kPrefetchedSlices]);
    if (!state_->read(pieces[i], sink)) return false;
  }
  return state_->flush(sink);
}

}  // namespace pipec::rt
