// An element starts with a tag. Its low two bits are 0 for a literal, whose bytes follow, or else 1, 2 or 3
// for a copy of earlier output, whose distance follows in one, two or four bytes.
#include "runtime/io/parquet/module/snappy.h"

#if defined(__x86_64__)
#include <immintrin.h>
#endif

#include <bit>
#include <cstring>
#include <utility>

namespace pipec::rt::parquet_io {
namespace {

constexpr unsigned kLongestShortLiteral = 60;
constexpr std::size_t kWindow = 64;

struct Cursor {
  const std::uint8_t* in;
  const std::uint8_t* in_end;
  std::uint8_t* out;
  std::uint8_t* out_begin;
  std::uint8_t* out_end;

  std::size_t input_left() const { return in_end - in; }
  std::size_t output_left() const { return out_end - out; }
  std::size_t written() const { return out - out_begin; }
};

[[gnu::always_inline]] inline bool decode_element(Cursor& at) {
  const unsigned tag = *at.in++;
  const unsigned kind = tag & 3;
  std::size_t length = (tag >> 2) + 1;
  std::size_t extra_bytes = kind == 3 ? 4 : kind;
  if (kind == 0 && length > kLongestShortLiteral) extra_bytes = length - kLongestShortLiteral;
  if (extra_bytes > at.input_left()) return false;
  std::size_t extra = 0;
  for (std::size_t i = 0; i < extra_bytes; ++i) extra |= std::size_t{*at.in++} << (8 * i);

  if (kind == 0) {
    if (extra_bytes > 0) length = extra + 1;
    if (length > at.input_left() || length > at.output_left()) return false;
    std::memcpy(at.out, at.in, length);
    at.in += length;
  } else {
    const std::size_t distance = kind == 1 ? (tag >> 5 << 8) | extra : extra;
    if (kind == 1) length = 4 + (tag >> 2 & 7);
    if (distance == 0 || distance > at.written() || length > at.output_left()) return false;
    const std::uint8_t* from = at.out - distance;
    for (std::size_t i = 0; i < length; ++i) at.out[i] = from[i];
  }
  at.out += length;
  return true;
}

#if defined(__x86_64__)

#define PIPE_VBMI gnu::target("avx512f,avx512bw,avx512vbmi,bmi,bmi2,popcnt")

constexpr int kLanes = 32;  // An element takes at least two bytes.
constexpr std::size_t kQuickCopy = 32;

using Bytes [[gnu::vector_size(kWindow)]] = std::uint8_t;
using Lanes [[gnu::vector_size(kWindow)]] = std::uint16_t;
using Addresses [[gnu::vector_size(kLanes * sizeof(std::uintptr_t))]] = std::uintptr_t;

/// Row n counts from 0 to n - 1, over and over.
constexpr struct Cycles {
  alignas(kWindow) std::uint8_t rows[kWindow + 1][kWindow] = {};

  constexpr Cycles() {
    for (std::size_t n = 1; n <= kWindow; ++n) {
      for (std::size_t i = 0; i < kWindow; ++i) rows[n][i] = i % n;
    }
  }
} kCycles;

/// The bytes that a short literal takes, by the top six bits of its tag. Zero marks a long one.
constexpr struct LiteralSizes {
  alignas(kWindow) std::uint8_t of_length[kWindow] = {};

  constexpr LiteralSizes() {
    for (unsigned i = 0; i < kLongestShortLiteral; ++i) of_length[i] = i + 2;
  }
} kLiteralSizes;

[[PIPE_VBMI]] Bytes load(const void* from) {
  return _mm512_loadu_si512(from);
}
[[PIPE_VBMI]] Bytes look_up(Bytes table, Bytes indexes) {
  return _mm512_permutexvar_epi8(indexes, table);
}
[[PIPE_VBMI]] std::uint32_t less(Lanes a, Lanes b) {
  return _mm512_cmplt_epu16_mask(a, b);
}

/// The elements that start in a window of 64 bytes, one a lane, as far as the first rare one.
struct Elements {
  Bytes positions;  // Of the tags, in both bytes of a lane.
  int count;
  std::size_t end;  // Within the window only if a rare element is there.
};

/// All but the last steps are independent of `first`, so the processor can work on several windows at once.
[[PIPE_VBMI]] Elements find_elements(Bytes input, std::size_t first) {
  // Were each byte a tag, where would the next be? The last in the window points at itself.
  const Bytes index = load(kCycles.rows[kWindow]);
  const Bytes size = look_up(load(kLiteralSizes.of_length), input >> 2);
  const Bytes after = index + ((input & 3) == 0 ? size : (input + 1) & 3);
  const Bytes next = after < kWindow ? after : index;

  // Lane k takes k steps from the first tag, in jumps of 1, 2, 4, 8 and 16.
  Bytes positions = Bytes{} + static_cast<std::uint8_t>(first);
  Bytes jump = next;
#pragma unroll
  for (std::uint8_t bit = 2; bit < kWindow; bit *= 2) {
    positions = (index & bit) != 0 ? look_up(jump, positions) : positions;
    jump = look_up(jump, jump);
  }
  const std::size_t end = look_up(after, jump)[first];
  const int steps = std::popcount(_mm512_cmpneq_epi16_mask(look_up(next, positions), positions));
  return {positions, steps + (end >= kWindow ? 1 : 0), end};
}

[[PIPE_VBMI]] Lanes running_totals(Lanes values) {
  const Lanes index = (Lanes(load(kCycles.rows[kWindow])) & 0xff) >> 1;
#pragma unroll
  for (std::uint16_t shift = 1; shift < kLanes; shift *= 2) {
    values += Lanes(_mm512_maskz_permutexvar_epi16(~0U << shift, index - shift, values));
  }
  return values;
}

/// Copies up to 64 bytes, repeating them if the source runs into the target.
[[PIPE_VBMI]] void copy_with_care(const std::uint8_t* from, std::uint8_t* to) {
  const std::uintptr_t distance =
      reinterpret_cast<std::uintptr_t>(to) - reinterpret_cast<std::uintptr_t>(from);
  const Bytes order = load(kCycles.rows[distance < kWindow ? distance : kWindow]);
  _mm512_storeu_si512(to, look_up(load(from), order));
}

/// The elements of one window, as copies from the input or from earlier output.
struct Copies {
  alignas(kWindow) const std::uint8_t* from[kLanes];
  alignas(kWindow) std::uint16_t to[kLanes];
  std::uint8_t* out = nullptr;
  int count = 0;
  std::uint32_t awkward = 0;  // The lanes that need `copy_with_care`.

  [[PIPE_VBMI, gnu::always_inline]] void carry_out() {
    std::uint8_t* const base = out;
    const int end = std::exchange(count, 0);
    std::uint64_t stops = std::exchange(awkward, 0) | std::uint64_t{1} << end;
    for (int i = 0;; ++i, stops &= stops - 1) {
      const int stop = std::countr_zero(stops);
#pragma nounroll
      for (; i < stop; ++i) std::memmove(base + to[i], from[i], kQuickCopy);
      if (i == end) return;
      copy_with_care(from[i], base + to[i]);
    }
  }
};

/// The byte at each of these positions.
[[PIPE_VBMI]] Lanes bytes_at(const std::uint8_t* window, Bytes positions) {
  return _mm512_maskz_permutexvar_epi8(0x5555555555555555, positions, load(window));
}

/// Gives false if one of the elements reaches outside the output.
[[PIPE_VBMI, gnu::always_inline]] inline bool plan_copies(const std::uint8_t* window,
                                                          const Elements& elements, Cursor& at,
                                                          Copies& copies) {
  const Bytes positions = elements.positions;
  const std::uint32_t used = _bzhi_u32(~0U, elements.count);
  const Lanes tag = bytes_at(window, positions);
  const Lanes kind = tag & 3;
  const Lanes distance =
      bytes_at(window + 1, positions) | (kind == 1 ? tag >> 5 : bytes_at(window + 2, positions)) << 8;
  const Lanes length = _mm512_maskz_mov_epi16(used, kind == 1 ? (tag >> 2 & 7) + 4 : (tag >> 2) + 1);
  const Lanes end = running_totals(length);
  const Lanes start = end - length;

  const std::uint32_t looks_back = used & less(Lanes{}, kind);
  const auto written = static_cast<std::uint16_t>(at.written() < UINT16_MAX ? at.written() : UINT16_MAX);
  const Lanes reach = __builtin_elementwise_add_sat(start, Lanes{} + written);
  if ((looks_back & ~less(distance - 1, reach)) != 0 || end[kLanes - 1] > at.output_left()) return false;

  const Addresses literal = __builtin_convertvector(Lanes(positions) & 0xff, Addresses) +
                            reinterpret_cast<std::uintptr_t>(window + 1);
  const Addresses earlier = __builtin_convertvector(start, Addresses) -
                            __builtin_convertvector(distance, Addresses) +
                            reinterpret_cast<std::uintptr_t>(at.out);
  const Addresses sources = __builtin_convertvector(kind, Addresses) == 0 ? literal : earlier;
  std::memcpy(static_cast<void*>(copies.from), &sources, sizeof copies.from);
  std::memcpy(copies.to, &start, sizeof copies.to);
  copies.out = at.out;
  copies.count = elements.count;
  copies.awkward = (looks_back & less(distance, length)) | less(Lanes{} + kQuickCopy, length);
  at.out += end[kLanes - 1];
  return true;
}

[[PIPE_VBMI]] bool decode_windows(Cursor& cursor) {
  // Copies run one window behind, so that they never wait for their addresses.
  Copies both[2];
  Copies* planned = &both[0];
  Copies* next = &both[1];
  Cursor at = cursor;
  for (const std::uint8_t* window = at.in; at.in_end - window >= 3 * std::ptrdiff_t{kWindow};) {
    const Elements elements = find_elements(load(window), at.in - window);
    if (!plan_copies(window, elements, at, *next)) return false;
    planned->carry_out();
    std::swap(planned, next);
    at.in = window + elements.end;
    window += kWindow;
    if (elements.end < kWindow) [[unlikely]] {
      planned->carry_out();
      if (!decode_element(at)) return false;
      window = at.in;
    }
  }
  planned->carry_out();
  cursor = at;
  return true;
}

#endif

}  // namespace

bool has_vector_snappy() {
#if defined(__x86_64__)
  return __builtin_cpu_supports("avx512vbmi");
#else
  return false;
#endif
}

std::optional<std::size_t> take_snappy_size(std::span<const std::uint8_t>& compressed) {
  constexpr std::size_t kGreatestRatio = 22;  // Three bytes can stand for 64.
  std::size_t size = 0;
  for (int shift = 0; shift < 32 && !compressed.empty(); shift += 7) {
    const std::uint8_t byte = compressed.front();
    compressed = compressed.subspan(1);
    size |= std::size_t{byte & 0x7fU} << shift;
    if (byte < 0x80) return size <= compressed.size() * kGreatestRatio ? std::optional(size) : std::nullopt;
  }
  return std::nullopt;
}

bool decompress_snappy(std::span<const std::uint8_t> compressed, std::span<std::uint8_t> out) {
  Cursor at = {compressed.data(), compressed.data() + compressed.size(), out.data(), out.data(),
               out.data() + out.size()};
#if defined(__x86_64__)
  if (has_vector_snappy() && !decode_windows(at)) return false;
#endif
  while (at.input_left() > 0) {
    if (!decode_element(at)) return false;
  }
  return at.output_left() == 0;
}

}  // namespace pipec::rt::parquet_io
