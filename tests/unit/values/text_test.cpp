// Numbers, times and patterns, each against another implementation on seeded inputs.
#include <gtest/gtest.h>

#include <random>

#include "runtime/values/byte_search.h"
#include "runtime/values/string_blocks.h"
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

  /// Characters, and the bytes at the edges of what is valid.
  std::string utf8_fragments(std::size_t most) {
    return joined(most, {"a",        "é",    "語",   "😀",   "\x80", "\x8f", "\x90", "\x9f", "\xa0", "\xbf",
                         "\x80\x80", "\xc1", "\xc2", "\xdf", "\xe0", "\xed", "\xef", "\xf0", "\xf4", "\xf5"});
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

TEST_F(RandomText, KnowsEveryDay) {
  for (std::int64_t days = kFirstDay; days <= kLastDay; ++days) {
    const CivilDate date = civil_from_days(days);
    ASSERT_TRUE(is_valid_date(date.year, date.month, date.day) && days_from_civil(date) == days) << days;
  }
}

TEST_F(RandomText, LaysOutTimesAsTheirFormatsSay) {
  int read = 0;
  for (int i = 0; i < 30'000; ++i) {
    const std::string format =
        joined(9, {"%Y", "%m", "%d", "%H", "%M", "%S", "%F", "%T", "%-d", "%n", " ", "/", "7", "é"});
    const auto micros = static_cast<std::int64_t>(random_() % (kLastDay * kMicrosPerDay));
    std::string text = formatted_time(micros, format);
    if (i % 2 == 0 && !text.empty())
      text[random_() % text.size()] = pick({"0", "3", "6", "9", " ", ":", "/"})[0];
    ASSERT_TRUE(layout_follows_format(format, text, micros)) << format << " on " << text;
    read += TimeLayout(format).read(text) ? 1 : 0;
  }
  EXPECT_GT(read, 2'000);
}

TEST_F(RandomText, CountsCharacters) {
  for (int i = 0; i < 20'000; ++i) {
    const std::string text = joined(i % 3 * 20, {"a", "é", "語", "😀"}) + utf8_fragments(40);
    ASSERT_TRUE(counts_characters_as_decoding_does(text)) << quote_for_message(text);
  }
}

TEST_F(RandomText, RemembersPositionsAsTextGrows) {
  for (int i = 0; i < 100; ++i) {
    String text = make_string(std::string(i % 2 == 0 ? Landmarks::kShortestText : 0, 'a') + "é" +
                              std::string(Landmarks::kShortestText, 'b'));
    for (int step = 0; step < 200; ++step) {
      const std::string more = utf8_fragments(4) + std::string(kReadPadding, ' ');
      append(text, String::borrow(more.data(), more.size() - kReadPadding));
      const std::string_view bytes = text.view();
      const std::size_t target = bytes.size() - random_() % (step % 2 == 0 ? 30 : bytes.size());
      ASSERT_EQ(landmarks_of(text).characters_before(bytes, target),
                count_characters(bytes.substr(0, target)));
      const std::size_t count = random_() % bytes.size();
      ASSERT_EQ(landmarks_of(text).after_characters(bytes, count).bytes, skip_characters(bytes, count).bytes);
    }
    free_block(text.data);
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
    const char* last = find_last_text(padded.data(), padded.data() + text.size(), needle);
    ASSERT_EQ(last != nullptr ? last - padded.data() : std::string::npos, text.rfind(needle))
        << needle << " in " << text;
  }
}

TEST_F(RandomText, MatchesAsRe2Does) {
  int compared = 0;
  for (int i = 0; i < 6'000; ++i) {
    const std::string source = i % 4 == 0 ? pattern(0) + "|" + pattern(1) + "|" + pattern(0) : pattern(2);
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
