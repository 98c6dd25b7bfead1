#include "runtime/values/landmarks.h"

#include <algorithm>
#include <array>
#include <utility>

namespace pipec::rt {
namespace {

constexpr std::size_t kLongestCharacter = 4;

struct BorrowedTexts {
  struct Entry {
    String text;
    Landmarks landmarks;
  };

  /// In place of the one that came longest ago, if it is not known.
  Landmarks& find_or_add(const String& text) {
    for (std::size_t i = 0; buffers_stay && i < std::min(added, entries.size()); ++i) {
      const String& known = entries[i].text;
      if (known.data == text.data && known.size_and_flags == text.size_and_flags) return entries[i].landmarks;
    }
    return (entries[added++ % entries.size()] = {text, {}}).landmarks;
  }

  /// Gives what was said before.
  bool start_afresh(bool will_buffers_stay) {
    added = 0;
    return std::exchange(buffers_stay, will_buffers_stay);
  }

  std::array<Entry, 4> entries{};
  std::size_t added = 0;
  bool buffers_stay = false;
};

constinit thread_local BorrowedTexts borrowed_texts;

std::size_t count_padded(std::string_view text) {
  return skip_characters(text, SIZE_MAX).characters;
}

/// A place before `known` by at least `distance`, in characters and in bytes.
TextPlace step_back(std::string_view text, TextPlace known, std::size_t distance) {
  const std::size_t bytes = character_start(text, known.bytes - distance * kLongestCharacter);
  return {bytes, known.characters - count_padded(text.substr(bytes, known.bytes - bytes))};
}

}  // namespace

Landmarks& Landmarks::of_borrowed(const String& text) {
  return borrowed_texts.find_or_add(text);
}

TextPlace Landmarks::find_by_characters(std::string_view text, std::size_t count) {
  const TextPlace start = start_for(text, &TextPlace::characters, count);
  const TextPlace more = skip_characters(text.substr(start.bytes), count - start.characters);
  const TextPlace place = {start.bytes + more.bytes, start.characters + more.characters};
  remember(text, place);
  return place;
}

std::size_t Landmarks::find_by_bytes(std::string_view text, std::size_t size) {
  // A part that was searched for may begin within a character, where no landmark may stand.
  const std::size_t whole = size < text.size() ? character_start(text, size) : size;
  const TextPlace start = start_for(text, &TextPlace::bytes, whole);
  const TextPlace place = {whole,
                           start.characters + count_padded(text.substr(start.bytes, whole - start.bytes))};
  remember(text, place);
  return place.characters + (size - whole);
}

TextPlace Landmarks::start_for(std::string_view text, std::size_t TextPlace::* unit, std::size_t target) {
  take_nearer_as_latest(unit, target);
  if (furthest_.*unit <= target) return furthest_;
  const std::size_t single = std::min(single_bytes_, target);
  const TextPlace behind =
      latest_.*unit <= target && latest_.bytes > single ? latest_ : TextPlace{single, single};
  const TextPlace ahead = latest_.*unit > target ? latest_ : furthest_;
  const std::size_t distance = ahead.*unit - target;
  return distance * kLongestCharacter < target - behind.*unit ? step_back(text, ahead, distance) : behind;
}

void Landmarks::take_nearer_as_latest(std::size_t TextPlace::* unit, std::size_t target) {
  const auto distance = [&](TextPlace place) {
    return std::max(place.*unit, target) - std::min(place.*unit, target);
  };
  if (distance(other_) < distance(latest_)) {
    std::swap(latest_, other_);
  } else if (distance(latest_) > kShortestText) {
    other_ = latest_;
  }
}

void Landmarks::remember(std::string_view text, TextPlace place) {
  // The end is asked for again and again, as the length, and must not displace where a loop has got to.
  if (place.bytes < text.size()) latest_ = place;
  if (place.bytes > furthest_.bytes) furthest_ = place;
  if (place.bytes == place.characters) single_bytes_ = std::max(single_bytes_, place.bytes);
}

BorrowedLandmarks::BorrowedLandmarks(bool buffers_stay)
    : outer_buffers_stay_(borrowed_texts.start_afresh(buffers_stay)) {}

BorrowedLandmarks::~BorrowedLandmarks() {
  borrowed_texts.start_afresh(outer_buffers_stay_);
}

}  // namespace pipec::rt
