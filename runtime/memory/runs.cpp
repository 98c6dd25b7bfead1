#include "runtime/memory/runs.h"

#include <algorithm>
#include <utility>

#include "runtime/memory/page.h"

namespace pipec::rt {

Runs::Runs(const Type* type, std::uint32_t bucket_count, Pages pages)
    : type_(type), bucket_count_(bucket_count), pages_(std::move(pages)) {}

std::size_t Runs::rows(BucketRange buckets) const {
  std::size_t total = 0;
  for (const auto& page : pages_) total += page->slices().within(buckets).rows();
  return total;
}

std::size_t Runs::bytes(BucketRange buckets) const {
  std::size_t total = 0;
  for (const auto& page : pages_) total += page->plain_bytes(page->slices().within(buckets));
  return total;
}

std::uint32_t Runs::next_filled_bucket(std::uint32_t bucket) const {
  std::uint32_t next = bucket_count_;
  for (const auto& page : pages_) {
    const Slice* slice = page->slices().seek(bucket);
    if (slice != page->slices().end) next = std::min(next, slice->bucket);
    if (next == bucket) break;
  }
  return next;
}

bool Runs::read(BucketRange buckets, RowSink& sink) const {
  buckets.first = next_filled_bucket(buckets.first);
  if (buckets.first >= buckets.end) return true;
  BucketReader reader(*this, buckets);
  for (std::uint32_t bucket = buckets.first; bucket < buckets.end; bucket = next_filled_bucket(bucket + 1)) {
    if (!reader.read(bucket, sink)) return false;
  }
  return true;
}

void Runs::spill() const {
  for (const auto& page : pages_) page->reclaim();
}

RunsPtr concatenate(std::span<const RunsPtr> parts) {
  if (parts.size() == 1) return parts[0];
  Runs::Pages pages;
  for (const RunsPtr& part : parts) pages.insert(pages.end(), part->pages().begin(), part->pages().end());
  return std::make_shared<Runs>(parts[0]->type(), parts[0]->bucket_count(), std::move(pages));
}

}  // namespace pipec::rt
