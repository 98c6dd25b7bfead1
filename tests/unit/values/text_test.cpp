// Numbers, times and patterns, each against another implementation on seeded inputs.
#include <gtest/gtest.h>

#include <random>

#include "runtime/values/byte_search.h"
#include "tests/unit/values/regex_oracle.h"
#include "tests/unit/values/text_oracles.h"

namespace pipec::rt {
namespace {

class RandomText : public testing::Test {
 protected:
  std::string pick(std::initializer_list<const char*> choices) {
    return choices.begin()[random_() % choices.size()];
  }

  std::string joined(std::size_t most, std::initializer_list<const char*> choices) {
    std::string text;
    for (std::size_t count = random_() % (most + 1); count > 0; --count) text += pick(choices);
    return text;
  }

  std::string pattern(int depth) {
    std::string text;
    for (std::size_t count = 1 + random_() % 3; count > 0; --count) {
      if (depth > 0 && random_() % 3 == 0) {
        text += pick({"(", "(", "(?:", "(?i:", "(?ms:"}) + pattern(depth - 1);
        text += (random_() % 2 == 0 ? "|" + pattern(depth - 1) : "") + ")";
      } else {
        text +=
            pick({"a", "b", "ab", " ", "é", "k", ".", "\\w", "\\S", "\\d", "[^a]", "[a-é]", "^", "$", "\\b"});
      }
      text += pick({"", "", "", "*", "+", "?", "*?", "+?", "??", "{2}", "{1,3}", "{2,}", "{0,2}?"});
    }
    return text;
  }

  std::mt19937_64 random_{1};
};

TEST_F(RandomText, ParsesNumbers) {
  for (int i = 0; i < 100'000; ++i) {
    const std::string text =
        pick({"", "", "-", "+"}) + joined(8, {"0", "1", "9", "25", "907", "4321", "5", ".", "e"});
    ASSERT_TRUE(parses_numbers_as_c_does(text)) << text;
  }
}

TEST_F(RandomText, WritesNumbers) {
  for (int i = 0; i < 50'000; ++i) {
    const Word bits = random_() >> (random_() % 64);
    const double decimal = static_cast<double>(bits) / digits::kFloatPowersOfTen[random_() % 16];
    for (const Word word : {bits, -bits, std::bit_cast<Word>(decimal)})
      ASSERT_TRUE(writes_shortest_numbers(word)) << word;
  }
}

TEST_F(RandomText, ShowsAndReadsTimes) {
  for (int i = 0; i < 20'000; ++i) {
    const auto since_first =
        static_cast<std::int64_t>(random_() % ((kLastDay + 1 - kFirstDay) * kMicrosPerDay));
    const std::int64_t micros = kFirstDay * kMicrosPerDay + since_first;
    ASSERT_TRUE(shows_and_reads_time(i % 2 == 0 ? micros : micros - micros % kMicrosPerSecond)) << micros;
  }
}

TEST_F(RandomText, FindsSubstrings) {
  for (int i = 0; i < 5'000; ++i) {
    const std::string text = joined(400, {"a", "aaaa", "aaaaaaaa", "b"});
    const std::string needle = joined(12, {"a", "aaaa", "b"});
    const std::string padded = text + needle + std::string(kReadPadding, 'a');
    const char* found = find_text(padded.data(), padded.data() + text.size(), needle);
    ASSERT_EQ(found != nullptr ? found - padded.data() : std::string::npos, text.find(needle))
        << needle << " in " << text;
  }
}

TEST_F(RandomText, MatchesAsRe2Does) {
  int compared = 0;
  for (int i = 0; i < 6'000; ++i) {
    const std::string source = pattern(2);
    std::optional<RegexOracle> oracle = RegexOracle::of(source);
    for (int j = 0; oracle && j < 8; ++j, ++compared) {
      const std::string text =
          joined(j == 0 ? 100 : 8, {"a", "a", "b", "ab", "A", " ", "1", "\n", "é", "\u212a", "\xe9", "\x80"});
      ASSERT_TRUE(oracle->agrees_on(text)) << source << " on " << quote_for_message(text);
    }
  }
  EXPECT_GT(compared, 20'000);
}

}  // namespace
}  // namespace pipec::rt
