#include "runtime/io/parquet/module/runs.h"

#include <parquet/exception.h>

#include <algorithm>
#include <cstring>
#include <utility>

namespace pipec::rt::parquet_io {
namespace {

constexpr std::size_t kGroup = 8;
/// Fewer repeats would save little, and slow the reader.
constexpr std::size_t kFewestRepeats = 32;
/// Some readers unpack a whole run at once.
constexpr std::size_t kLongestPacked = 63 * kGroup;

[[noreturn]] void fail_damaged() {
  throw parquet::ParquetException("a page of levels or dictionary indexes is damaged");
}

void append_header(std::string& bytes, std::size_t header) {
  for (; header >= 0x80; header >>= 7) bytes += static_cast<char>(header | 0x80);
  bytes += static_cast<char>(header);
}

bool starts_with_repeats(std::span<const std::uint32_t> numbers) {
  if (numbers.size() < kFewestRepeats) return false;
  std::uint32_t differences = 0;
  for (std::size_t i = 0; i < kFewestRepeats; ++i) differences |= numbers[i] ^ numbers[0];
  return differences == 0;
}

}  // namespace

Run take_run(std::span<const std::uint8_t>& bytes, unsigned width) {
  const auto take_byte = [&] {
    if (bytes.empty()) fail_damaged();
    return std::exchange(bytes, bytes.subspan(1)).front();
  };
  std::uint64_t header = 0;
  for (unsigned shift = 0, byte = 0x80; byte >= 0x80; shift += 7) {
    if (shift > kWidestRun) fail_damaged();
    byte = take_byte();
    header |= std::uint64_t{byte & 0x7f} << shift;
  }
  Run run = {.length = header >> 1};
  if ((header & 1) == 0) {
    for (unsigned shift = 0; shift < width; shift += 8) run.value |= std::uint32_t{take_byte()} << shift;
    return run;
  }
  // Some writers leave out the unused end of the last run.
  const std::size_t size = std::min(run.length * width, bytes.size());
  run.length = width == 0 ? run.length * 8 : size * 8 / width;
  run.packed = std::exchange(bytes, bytes.subspan(size)).data();
  return run;
}

void append_runs(std::string& bytes, std::span<const std::uint32_t> numbers, unsigned width) {
  for (std::size_t length = 0; !numbers.empty(); numbers = numbers.subspan(length)) {
    if (starts_with_repeats(numbers)) {
      const std::uint32_t value = numbers[0];
      length = std::ranges::find_if(numbers, [=](std::uint32_t other) { return other != value; }) -
               numbers.begin();
      append_header(bytes, length << 1);
      bytes.append(reinterpret_cast<const char*>(&value), (width + 7) / 8);
      continue;
    }
    const std::size_t longest = std::min(numbers.size(), kLongestPacked);
    length = kFewestRepeats;
    while (length < longest && !starts_with_repeats(numbers.subspan(length))) length += kFewestRepeats;
    length = std::min(length, longest);
    append_header(bytes, (length + kGroup - 1) / kGroup << 1 | 1);
    append_packed(bytes, numbers.first(length), width);
  }
}

void append_packed(std::string& bytes, std::span<const std::uint32_t> numbers, unsigned width) {
  const std::size_t start = bytes.size();
  const std::size_t size = (numbers.size() + kGroup - 1) / kGroup * width;
  bytes.resize(start + size + sizeof(std::uint64_t));
  char* out = bytes.data() + start;
  std::uint64_t bits = 0;
  unsigned count = 0;
  for (const std::uint32_t number : numbers) {
    bits |= std::uint64_t{number} << count;
    count += width;
    std::memcpy(out, &bits, sizeof bits);
    out += count / 8;
    bits >>= count / 8 * 8;
    count %= 8;
  }
  bytes.resize(start + size);
}

}  // namespace pipec::rt::parquet_io
