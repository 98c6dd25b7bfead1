#include "runtime/cluster/mpi/parcel.h"

#include <utility>

#include "runtime/cluster/wire.h"

namespace pipec::rt {
namespace {

constexpr std::size_t kHeadBytes = 2048;         // Within every eager limit.
constexpr std::size_t kBundledBytes = 32 << 10;  // A longer message travels by itself, with no copy.

void resize_uninitialized(std::string& bytes, std::size_t size) {
  bytes.resize_and_overwrite(size, [size](char*, std::size_t) { return size; });
}

}  // namespace

void Parcel::send(Messages messages, Requests& requests) {
  sent_ = std::move(messages);
  WireWriter contents;
  contents.number(freight_ != nullptr ? 1 : 0).count(sent_.size());
  for (const std::string& message : sent_) {
    contents.count(message.size());
    if (message.size() <= kBundledBytes) contents.text(message);
  }
  sent_bundle_ = WireWriter().text(contents.take()).take();

  const std::string_view bundle = sent_bundle_;
  requests.send(peer_, bundle.substr(0, kHeadBytes));
  if (bundle.size() > kHeadBytes) requests.send(peer_, bundle.substr(kHeadBytes));
  for (const std::string& message : sent_) {
    if (message.size() > kBundledBytes) requests.send(peer_, message);
  }
}

void Parcel::receive_head(Requests& requests) {
  resize_uninitialized(bundle_, kHeadBytes);
  requests.receive(peer_, bundle_.data(), kHeadBytes);
}

void Parcel::receive_bundle(Requests& requests) {
  if (requests.failed(peer_)) return;
  const std::size_t size = sizeof(std::int64_t) + WireReader(bundle_).count();
  resize_uninitialized(bundle_, size);
  if (size > kHeadBytes) requests.receive(peer_, &bundle_[kHeadBytes], size - kHeadBytes);
}

void Parcel::receive_messages(Mail& mail, Requests& requests) const {
  if (requests.failed(peer_)) return;
  WireReader contents(WireReader(bundle_).text());
  const bool peer_has_freight = contents.number<bool>();
  mail[peer_].resize(contents.count());
  for (std::string& message : mail[peer_]) {
    const std::size_t size = contents.count();
    if (size <= kBundledBytes) {
      message = contents.text();
    } else {
      resize_uninitialized(message, size);
      requests.receive(peer_, message.data(), size);
    }
  }
  if (freight_ != nullptr && peer_has_freight) move_freight(requests);
}

void Parcel::move_freight(Requests& requests) const {
  for (const std::span<const std::byte> bytes : freight_->outgoing) {
    requests.send(peer_, {reinterpret_cast<const char*>(bytes.data()), bytes.size()});
  }
  for (const std::span<std::byte> room : freight_->incoming) {
    requests.receive(peer_, reinterpret_cast<char*>(room.data()), room.size());
  }
}

}  // namespace pipec::rt
