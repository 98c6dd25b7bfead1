#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <random>

#include "runtime/io/csv/csv_format.h"
#include "runtime/io/text/instruction_sets.h"
#include "runtime/io/text/lines.h"
#include "runtime/io/text/text_window.h"
#include "tests/unit/io/memory_scan.h"

namespace pipec::rt {
namespace {

using Lines = std::vector<std::string>;

class Dice {
 public:
  explicit Dice(unsigned seed) : random_(seed) {}

  std::size_t below(std::size_t limit) { return random_() % limit; }
  std::string pick(const Lines& choices) { return choices[below(choices.size())]; }

  std::string text(const Lines& pieces, std::size_t most_pieces) {
    std::string text;
    for (std::size_t i = below(most_pieces + 1); i > 0; --i) text += pick(pieces);
    return text;
  }

 private:
  std::mt19937 random_;
};

Lines split_plainly(std::string_view text) {
  Lines lines;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find_first_of("\r\n"), text.size());
    lines.emplace_back(text.substr(0, end));
    text.remove_prefix(std::min(end + (text.substr(end).starts_with("\r\n") ? 2 : 1), text.size()));
  }
  return lines;
}

Lines read_lines(std::string_view bytes, std::int64_t cut, std::string_view literal = {}) {
  MemoryFile file(bytes);
  TextFile text(file.info, file, "");
  Lines found;
  for (const auto [begin, end] : {TextRange{0, cut}, TextRange{cut, file.info.size}}) {
    TextWindow window(text, text.lines_starting_in(begin, end));
    for (std::string_view block; !(block = window.next_lines()).empty();) {
      while (!block.empty()) {
        std::string_view lines[7];
        const std::size_t count =
            literal.empty() ? cut_lines(block, lines, 7) : cut_lines_containing(literal, block, lines, 7);
        found.insert(found.end(), lines, lines + count);
      }
    }
  }
  std::erase_if(found, [&](const std::string& line) { return !line.contains(literal); });
  return found;
}

/// Runs a test with each instruction set that this machine has.
class Scanning : public testing::TestWithParam<InstructionSet> {
 protected:
  void SetUp() override {
    if (GetParam() > best_) GTEST_SKIP();
    scanning_instruction_set() = GetParam();
  }
  void TearDown() override { scanning_instruction_set() = best_; }

 private:
  InstructionSet best_ = scanning_instruction_set();
};

INSTANTIATE_TEST_SUITE_P(Each, Scanning,
                         testing::Values(InstructionSet::kPortable, InstructionSet::kAvx2,
                                         InstructionSet::kAvx512));

TEST_P(Scanning, LinesAreTheSameAtEveryCut) {
  for (unsigned seed = 0; seed < 60; ++seed) {
    Dice dice(seed);
    const std::string text = dice.text({"\n", "\r", "\r\n", "a", "ab", "b", std::string(70, 'c')}, 50);
    const std::string bytes = (seed % 3 == 0 ? "\xef\xbb\xbf" : "") + text;
    const Lines lines = split_plainly(text);
    const std::string literal = dice.pick({"a", "ab", "abca", "ccb"});
    Lines matching = lines;
    std::erase_if(matching, [&](const std::string& line) { return !line.contains(literal); });
    for (std::int64_t cut = 1; cut <= std::ssize(bytes); ++cut) {
      ASSERT_EQ(read_lines(bytes, cut), lines) << "seed " << seed << ", cut " << cut;
      ASSERT_EQ(read_lines(bytes, cut, literal), matching) << "seed " << seed << ", cut " << cut;
    }
  }
}

TEST_P(Scanning, LinesMayEndAtTheEdgeOfAWindowOrOutgrowIt) {
  for (const std::size_t size : {131'069, 131'070, 131'071, 131'072, 262'143, 700'000}) {
    for (const char* end : {"\n", "\r", "\r\n"}) {
      const std::string text = std::string(size, 'x') + end + "y" + end;
      for (const std::int64_t cut : {std::int64_t{1}, std::ssize(text) - 3, std::ssize(text)}) {
        ASSERT_TRUE(read_lines(text, cut) == split_plainly(text)) << size << " bytes, cut " << cut;
      }
    }
  }
}

/// A table of an Int and two Strings, and the log that reading it must give.
struct Table {
  Table(unsigned seed, std::size_t rows) : dice(seed), separator(dice.pick({",", ",", ";", "\t", "::"})) {
    const Lines ends = seed % 4 == 0 ? Lines{"\n", "\r\n", "\r"} : Lines{dice.pick({"\n", "\r\n"})};
    text = "n" + separator + "a" + separator + "b" + ends[0];
    for (std::size_t row = 0; row < rows; ++row) {
      if (dice.below(15) == 0) text += dice.pick({"", "# \"a remark", separator + separator}) + "\r\n";
      const Lines pieces = {"x",
                            "x",
                            "yz",
                            "é",
                            "\"",
                            " ",
                            separator,
                            "\n",
                            "\r\n",
                            "7" + separator + "p" + separator + "q\n",
                            std::string(40, 'w')};
      add_row(row, dice.text(pieces, seed % 5), dice.text(pieces, 2));
      if (row + 1 < rows || seed % 2 == 0) text += dice.pick(ends);
    }
  }

  void add_row(std::size_t number, const std::string& a, const std::string& b) {
    const std::string row = std::to_string(number) + separator + spell(a) + separator + spell(b);
    const bool is_bad = dice.below(20) == 0;
    const std::string written = is_bad ? dice.pick({"x" + row, row + separator, "lone"}) : row;
    text += written;
    log.push_back(is_bad ? "bad: " + written
                         : "Row(n=" + std::to_string(number) + ", a=" + a + ", b=" + b + ")");
  }

  /// A quote that does not start the value is often left stray.
  std::string spell(const std::string& value) {
    if (!value.starts_with('"') && value.find_first_of(separator + "\r\n") == std::string::npos &&
        dice.below(4) > 0)
      return value;
    std::string quoted = "\"";
    for (const char byte : value) quoted.append(byte == '"' ? 2 : 1, byte);
    return quoted + '"';
  }

  Lines read(std::vector<std::int64_t> cuts) const {
    return read_in_pieces(CsvFormat({.separator = separator, .comment = "#"}), text,
                          Type::parse("Row{`n`: Int, `a`: String, `b`: String}"), std::move(cuts));
  }

  Dice dice;
  std::string separator;
  std::string text;
  Lines log;
};

TEST_P(Scanning, CsvRowsAreTheSameAtEveryCut) {
  for (unsigned seed = 0; seed < 40; ++seed) {
    const Table table(seed, 14);
    std::vector<std::int64_t> every_offset;
    for (std::int64_t cut = 1; cut <= std::ssize(table.text); ++cut) {
      ASSERT_EQ(table.read({cut}), table.log) << "seed " << seed << ", cut " << cut;
      every_offset.push_back(cut);
    }
    ASSERT_EQ(table.read(every_offset), table.log) << "seed " << seed;
  }
}

TEST_P(Scanning, CsvLongFilesAndFieldsLongerThanAWindowSurviveCuts) {
  for (unsigned seed = 0; seed < 12; seed += 2) {
    Table table(seed, 8000);
    std::string look_alike;
    while (look_alike.size() < 600'000) look_alike += "1" + table.separator + "p" + table.separator + "q\n";
    for (const std::string& value : {look_alike, std::string(300'000, 'v'), std::string("end")}) {
      table.add_row(1, value, "");
      table.text += '\n';
    }
    std::vector<std::int64_t> cuts(25);
    std::ranges::generate(cuts, [&] { return table.dice.below(table.text.size()); });
    std::ranges::sort(cuts);
    ASSERT_TRUE(table.read(cuts) == table.log) << "seed " << seed;
  }
}

/// The vector kernels against the C library.
TEST_P(Scanning, CsvNumbersAreExact) {
  const Lines digits = {"0", "1", "2", "3", "4", "5", "6", "7", "8", "9", "9", "0"};
  for (const std::size_t longest : {3, 7, 9, 18}) {
    for (const std::string mark : {".", ","}) {
      Dice dice(longest);
      const Type* type = Type::parse("(Int, Float)");
      std::string text;
      Lines log;
      for (int row = 0; row < 4000; ++row) {
        const std::string whole = dice.pick({"", "-"}) + dice.pick(digits) + dice.text(digits, longest - 1);
        const std::string decimals = dice.text(digits, longest);
        const std::string row_text = whole + ";" + whole + (decimals.empty() ? "" : mark) + decimals;
        const Word words[] = {static_cast<Word>(std::stoll(whole)),
                              std::bit_cast<Word>(std::stod(whole + "." + decimals))};
        if (row > 0 && dice.below(50) == 0) {
          const std::string spoilt = row_text + dice.pick({"x", "-", "/", ":", mark + mark, "é"});
          text += spoilt + "\n";
          log.push_back("bad: " + spoilt);
        }
        text += row_text + "\n";
        append_text_form(log.emplace_back(), type, words);
      }
      const Lines found =
          read_in_pieces(CsvFormat({.header = false, .separator = ";", .decimal_mark = mark[0]}), text, type);
      ASSERT_EQ(found.size(), log.size());
      for (std::size_t i = 0; i < log.size(); ++i) ASSERT_EQ(found[i], log[i]);
    }
  }
}

}  // namespace
}  // namespace pipec::rt
