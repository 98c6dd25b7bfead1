#include "runtime/io/parquet/module/snappy.h"

#include <gtest/gtest.h>
#include <snappy.h>

#include <random>
#include <string>
#include <vector>

#include "runtime/abi/value.h"
#include "runtime/io/parquet/module/snappy_integers.h"

namespace pipec::rt::parquet_io {
namespace {

/// Noise, and copies of earlier text that are near, far, short, long or overlapping.
std::string random_text(std::mt19937& random) {
  const std::size_t size = random() % (1 << (8 + random() % 10));
  const std::size_t longest = 2 + random() % (1 << random() % 9);
  const std::size_t farthest = std::size_t{1} << random() % 17;
  std::string text = "x";
  while (text.size() < size) {
    const bool is_noise = random() % 2 == 0;
    const std::size_t distance = 1 + random() % std::min(farthest, text.size());
    for (std::size_t left = random() % longest; left > 0; --left) {
      text += is_noise ? static_cast<char>(random()) : text[text.size() - distance];
    }
  }
  return text;
}

std::optional<std::string> decompress(const std::string& compressed) {
  const std::vector<std::uint8_t> exact(compressed.begin(), compressed.end());
  std::span input(exact);
  const std::optional<std::size_t> size = take_snappy_size(input);
  if (!size) return std::nullopt;
  std::vector<std::uint8_t> out(*size + kReadPadding);
  if (!decompress_snappy(input, {out.data(), *size})) return std::nullopt;
  return std::string(reinterpret_cast<const char*>(out.data()), *size);
}

TEST(Snappy, AgreesWithTheLibraryOnSoundAndDamagedData) {
  std::mt19937 random(1);
  for (int round = 0; round < 300; ++round) {
    const std::string text = random_text(random);
    std::string compressed;
    snappy::Compress(text.data(), text.size(), &compressed);
    ASSERT_EQ(decompress(compressed), text) << round;

    for (int damage = 0; damage < 5; ++damage) {
      std::string damaged = compressed;
      damaged[2 + random() % (damaged.size() - 2)] = static_cast<char>(random());
      std::string expected;
      const bool is_sound = snappy::Uncompress(damaged.data(), damaged.size(), &expected);
      ASSERT_EQ(decompress(damaged), is_sound ? std::optional(expected) : std::nullopt) << round;
    }
  }
}

TEST(Snappy, TheLibraryReadsCompressedIntegers) {
  std::mt19937_64 random(1);
  for (int round = 0; round < 300; ++round) {
    std::string page(random() % 100, 'L');
    const std::size_t count = 1 + random() % 200;
    Word value = random();
    for (std::size_t i = 0; i < count; ++i) {
      value += random() >> (round % 2 == 0 ? 0 : random() % 64);
      page.append(reinterpret_cast<const char*>(&value), sizeof value);
    }
    std::vector<char> room(snappy::MaxCompressedLength(page.size()));
    std::string read;
    ASSERT_TRUE(snappy::Uncompress(room.data(), compress_snappy_integers(page, count, room.data()), &read))
        << round;
    ASSERT_EQ(read, page) << round;
  }
}

}  // namespace
}  // namespace pipec::rt::parquet_io
