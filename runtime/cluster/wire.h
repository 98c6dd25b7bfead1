// The encoding of what ranks tell each other. All ranks run one build, so numbers go as they lie in memory.
#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/abi/error.h"

namespace pipec::rt {

class WireWriter {
 public:
  WireWriter& number(std::int64_t value) { return plain(value); }

  WireWriter& count(std::size_t value) { return number(static_cast<std::int64_t>(value)); }

  WireWriter& text(std::string_view value) {
    count(value.size());
    bytes_ += value;
    return *this;
  }

  template <typename Number>
  WireWriter& numbers(const std::vector<Number>& values) {
    count(values.size());
    for (const Number value : values) number(value);
    return *this;
  }

  template <typename Plain>
  WireWriter& plain(const Plain& value) {
    bytes_.append(reinterpret_cast<const char*>(&value), sizeof value);
    return *this;
  }

  WireWriter& error(const JobError& value) {
    text(value.message).text(value.site).count(value.notes.size());
    for (const std::string& note : value.notes) text(note);
    return *this;
  }

  std::string take() { return std::move(bytes_); }

 private:
  std::string bytes_;
};

class WireReader {
 public:
  explicit WireReader(std::string_view bytes) : rest_(bytes) {}

  template <typename Plain>
  Plain plain() {
    Plain value{};
    std::memcpy(&value, rest_.data(), sizeof value);
    rest_.remove_prefix(sizeof value);
    return value;
  }

  template <typename Number = std::int64_t>
  Number number() {
    return static_cast<Number>(plain<std::int64_t>());
  }

  std::size_t count() { return number<std::size_t>(); }

  std::string_view text() {
    const std::size_t size = count();
    const std::string_view value = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return value;
  }

  template <typename Number>
  std::vector<Number> numbers() {
    std::vector<Number> values(count());
    for (Number& value : values) value = number<Number>();
    return values;
  }

  JobError error() {
    JobError value{std::string(text())};
    value.site = text();
    value.notes.resize(count());
    for (std::string& note : value.notes) note = text();
    return value;
  }

  bool at_end() const { return rest_.empty(); }
  std::string_view rest() const { return rest_; }

 private:
  std::string_view rest_;
};

}  // namespace pipec::rt
