#include "runtime/io/parquet/module/dictionary.h"

#include <parquet/exception.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "runtime/values/value_ops.h"
#include "runtime/values/vector_dispatch.h"

namespace pipec::rt::parquet_io {
namespace {

[[noreturn]] void fail_damaged() {
  throw parquet::ParquetException("a page of dictionary indexes is damaged");
}

Word bits_at(const std::uint8_t* packed, std::size_t bit) {
  return load_word(reinterpret_cast<const char*>(packed) + bit / 8) >> (bit % 8);
}

Word mask_of(unsigned width) {
  return (Word{1} << width) - 1;
}

struct Gather {
  const Word* values;
  std::size_t size;
  const std::uint8_t* packed;
  std::size_t bit;
  unsigned width;
  std::size_t count;
  Word* out;
  std::size_t stride;
};

/// Unpacks indexes, `kAtOnce` of them from each load, and copies their values.
template <std::size_t kWords, std::size_t kAtOnce>
[[gnu::always_inline]] inline void gather(Gather& job) {
  const Word mask = mask_of(job.width);
  for (; job.count >= kAtOnce; job.count -= kAtOnce, job.bit += kAtOnce * job.width) {
    Word bits = bits_at(job.packed, job.bit);
#pragma unroll
    for (std::size_t i = 0; i < kAtOnce; ++i, bits >>= job.width, job.out += job.stride) {
      const Word index = bits & mask;
      if (index >= job.size) fail_damaged();
      std::memcpy(job.out, job.values + index * kWords, kWords * sizeof(Word));
    }
  }
}

template <std::size_t kWords>
[[gnu::always_inline]] inline void gather_all(Gather job) {
  constexpr unsigned kBitsPerLoad = 57;
  if (job.width * 8 <= kBitsPerLoad) gather<kWords, 8>(job);
  if (job.width * 4 <= kBitsPerLoad) gather<kWords, 4>(job);
  gather<kWords, 1>(job);
}

PIPE_VECTORIZED void gather_values(const Gather& job, std::size_t words) {
  if (words == 1) return gather_all<1>(job);
  gather_all<2>(job);
}

template <std::size_t kWords>
void repeat(const Word* value, std::size_t count, Word* out, std::size_t stride) {
  Word copy[kWords];
  std::memcpy(copy, value, sizeof copy);
  for (std::size_t i = 0; i < count; ++i) std::memcpy(out + i * stride, copy, sizeof copy);
}

}  // namespace

Dictionary::Dictionary(const Conversion& conversion, const void* stored, std::size_t count)
    : size_(count), value_words_(conversion.type()->words), values_(count * value_words_) {
  conversion.convert(stored, count, {values_.data(), value_words_, arena_, misfits_});
  arena_.keep_strings(conversion.type(), values_.data(), count);
}

void Dictionary::start_page(std::span<const std::uint8_t> indexes) {
  width_ = indexes.empty() ? 0 : indexes.front();
  if (width_ > kWidestRun) fail_damaged();
  runs_ = indexes.subspan(indexes.empty() ? 0 : 1);
  run_ = {};
  taken_ = 0;
}

void Dictionary::read(std::size_t count, const Target& target) {
  for (std::size_t done = 0; done < count;) {
    while (taken_ == run_.length) {
      run_ = take_run(runs_, width_);
      taken_ = 0;
    }
    const std::size_t step = std::min(count - done, run_.length - taken_);
    Word* out = target.words + done * target.stride;
    if (run_.packed != nullptr) {
      gather_values({values_.data(), size_, run_.packed, taken_ * width_, width_, step, out, target.stride},
                    value_words_);
    } else {
      if (run_.value >= size_) fail_damaged();
      (value_words_ == 1 ? repeat<1> : repeat<2>)(&values_[run_.value * value_words_], step, out,
                                                  target.stride);
    }
    if (!misfits_.empty()) note_misfits(step, done, target);
    taken_ += step;
    done += step;
  }
}

void Dictionary::note_misfits(std::size_t count, std::size_t first, const Target& target) const {
  for (std::size_t i = 0; i < count; ++i) {
    const Word index =
        run_.packed == nullptr ? run_.value : bits_at(run_.packed, (taken_ + i) * width_) & mask_of(width_);
    const auto misfit = std::ranges::lower_bound(misfits_, index, {}, &Misfit::index);
    if (misfit != misfits_.end() && misfit->index == index)
      target.misfits.push_back({first + i, misfit->value});
  }
}

}  // namespace pipec::rt::parquet_io
