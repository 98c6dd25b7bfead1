#include "runtime/memory/runs.h"

#include <gtest/gtest.h>
#include <sys/resource.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <csignal>
#include <random>
#include <string>
#include <thread>
#include <vector>

#include "runtime/abi/error.h"
#include "runtime/memory/budget.h"
#include "runtime/memory/list_builder.h"
#include "runtime/memory/messages.h"
#include "runtime/memory/row_packing.h"
#include "runtime/values/value_ops.h"

namespace pipec::rt {
namespace {

constexpr std::size_t kTinyBudget = 256 << 10;
constexpr std::size_t kAmpleBudget = 1 << 30;

void make_random(const Type* type, Word* value, std::mt19937_64& random) {
  for (const Type::Leaf& leaf : type->leaves) {
    auto* reference = reinterpret_cast<Reference*>(value + leaf.offset);
    if (leaf.type->kind == Kind::kString) {
      const std::size_t size = random() % 2000 == 0 ? 150'000
                               : random() % 4 == 0  ? random() % 200
                                                    : random() % 16;
      *reference = make_string(std::string(size, static_cast<char>('a' + random() % 26)));
    } else if (leaf.type->kind == Kind::kList) {
      const Type* item = leaf.type->parts[0];
      const List list = make_list(item, static_cast<std::int64_t>(random() % 5));
      for (std::int64_t i = 0; i < list.length(); ++i)
        make_random(item, list.items() + i * item->words, random);
      *reference = list;
    } else {
      value[leaf.offset] = leaf.type->kind == Kind::kBool ? random() % 2 : random();
    }
  }
}

/// Random rows, each with a random bucket.
struct Rows {
  Rows(const Type* type, std::size_t count, std::uint32_t bucket_count)
      : type(type), words(count * type->words + 1), buckets(count) {
    std::mt19937_64 random(count);
    for (std::size_t i = 0; i < count; ++i) {
      make_random(type, words.data() + i * type->words, random);
      buckets[i] = random() % bucket_count;
    }
  }
  ~Rows() { release(type, words.data(), buckets.size()); }

  const Word* row(std::size_t i) const { return words.data() + i * type->words; }

  std::vector<const Word*> within(BucketRange range) const {
    std::vector<std::pair<std::uint32_t, const Word*>> found;
    for (std::size_t i = 0; i < buckets.size(); ++i) {
      if (buckets[i] >= range.first && buckets[i] < range.end) found.emplace_back(buckets[i], row(i));
    }
    std::sort(found.begin(), found.end());
    std::vector<const Word*> rows;
    for (const auto& [bucket, row] : found) rows.push_back(row);
    return rows;
  }

  RunsPtr scattered(std::uint32_t bucket_count) const {
    constexpr std::size_t kOddBatch = 777;
    RunsWriter writer(type, bucket_count);
    for (std::size_t i = 0; i < buckets.size(); i += kOddBatch) {
      writer.scatter({row(i), std::min(kOddBatch, buckets.size() - i)}, &buckets[i]);
    }
    return writer.finish();
  }

  const Type* type;
  std::vector<Word> words;
  std::vector<std::uint32_t> buckets;
};

void expect_rows(const Runs& runs, BucketRange range, const std::vector<const Word*>& expected) {
  struct Checker final : RowSink {
    Checker(const Type* type, const std::vector<const Word*>& expected) : type(type), expected(expected) {}

    bool push(Batch batch) override {
      for (std::size_t i = 0; i < batch.count; ++i, ++seen) {
        if (!equal(type, batch.rows + i * type->words, expected.at(seen))) return false;
      }
      return true;
    }

    const Type* type;
    const std::vector<const Word*>& expected;
    std::size_t seen = 0;
  } checker(runs.type(), expected);
  EXPECT_TRUE(runs.read(range, checker)) << "row " << checker.seen << " differs";
  EXPECT_EQ(checker.seen, expected.size());
  EXPECT_EQ(runs.rows(range), expected.size());
}

RunsPtr sent(const Runs& runs, BucketRange range) {
  Runs::Pages pages;
  for (const auto& page : runs.pages()) {
    const OutgoingPart outgoing(*page, page->slices().within(range));
    std::string message;
    outgoing.append_description(message);
    outgoing.append_contents(message);
    std::string_view unread = message;
    IncomingPart incoming(unread);
    incoming.take_contents(unread);
    pages.push_back(std::move(incoming).into_page(RowLayout(runs.type())));
  }
  return std::make_shared<Runs>(runs.type(), runs.bucket_count(), std::move(pages));
}

std::string error_of(const auto& action) {
  try {
    action();
  } catch (const JobError& error) {
    return error.message;
  }
  return "no error";
}

class RunsOfType : public testing::TestWithParam<const char*> {};

TEST_P(RunsOfType, KeepOrderInMemoryOnDiskAndOnTheWire) {
  for (const std::uint32_t bucket_count : {1, 7, 300, 100'000}) {
    const Rows rows(Type::parse(GetParam()), 20'000, bucket_count);
    const BucketRange middle = {bucket_count / 3, bucket_count - bucket_count / 3};
    const std::vector<const Word*> all_rows = rows.within({0, bucket_count});
    const std::vector<const Word*> middle_rows = rows.within(middle);
    std::vector<std::size_t> sizes;
    for (const std::size_t budget : {kAmpleBudget, kTinyBudget}) {
      configure_memory(budget, 1, "");
      const RunsPtr runs = rows.scattered(bucket_count);
      expect_rows(*runs, runs->all(), all_rows);
      expect_rows(*runs, middle, middle_rows);
      const RunsPtr received = sent(*runs, middle);
      expect_rows(*received, runs->all(), middle_rows);
      sizes.insert(sizes.end(), {runs->bytes(middle), received->bytes(middle)});
    }
    EXPECT_EQ(std::ranges::min(sizes), std::ranges::max(sizes));
  }
}

TEST_P(RunsOfType, MakeAListOfAnySize) {
  configure_memory(kTinyBudget, 1, "");
  for (const std::size_t count : {0, 10, 50'000}) {
    const Rows rows(Type::parse(GetParam()), count, 1);
    ListBuilder builder(rows.type);
    for (std::size_t i = 0; i < count; i += 10) builder.push({rows.row(i), 10});
    const List list = builder.finish();
    ASSERT_EQ(list.length(), count);
    for (std::size_t i = 0; i < count; ++i) {
      ASSERT_TRUE(equal(rows.type, list.items() + i * rows.type->words, rows.row(i))) << i;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Layouts, RunsOfType,
                         testing::Values("Unit", "(Int, Int)", "(Int, Int, Int, Int, Int, Int, Int)",
                                         "(String, Int, String)", "(Bool, Int, Bool)",
                                         "(String, Bool, List[Int], Bool)", "(List[Int], String)",
                                         "(Int, List[(String, List[Int])])"));

/// The words that (Int, Float, Int) rows take, with one odd row among them. They must come back bit for bit.
std::size_t packed_words(std::int64_t odd_int, double odd_float) {
  constexpr std::size_t kWords = 3;
  constexpr std::size_t kRows = 4 * kBatchRows;
  std::vector<Word> rows;
  for (std::int64_t i = -1000; rows.size() < kRows * kWords; ++i) {
    const bool is_odd = i == 777;
    rows.push_back(is_odd ? odd_int : i);
    rows.push_back(std::bit_cast<Word>(is_odd ? odd_float : static_cast<double>(i) / 100));
    rows.push_back(INT64_MIN);
  }
  const RowLayout layout(Type::parse("(Int, Float, Int)"));
  const RowPacking packing = RowPacking::fitted_to(layout, {rows.data(), kRows});
  if (!packing) return kWords;

  std::vector<Word> packed(kBatchRows * packing.words());
  std::vector<Word> unpacked(rows.size() + RowPacking::kLanes);
  for (std::size_t first = 0; first < rows.size(); first += kBatchRows * kWords) {
    packing.pack({&rows[first], kBatchRows}, packed.data());
    packing.unpack(packed.data(), kBatchRows, &unpacked[first]);
  }
  unpacked.resize(rows.size());
  EXPECT_EQ(unpacked, rows);
  return packing.words();
}

TEST(RowPacking, KeepsEveryBit) {
  EXPECT_EQ(packed_words(1'000'000'000'000, 19.99), 1);
  for (const double odd : {-0.0, 0.125, 1e-300, 1e300, std::nan("7"), -HUGE_VAL}) {
    EXPECT_EQ(packed_words(0, odd), 2) << odd;
  }
  EXPECT_EQ(packed_words(INT64_MIN, 0.5), 2);
  EXPECT_EQ(packed_words(INT64_MAX, 0.5), 2);
}

TEST(Runs, CanBeReadWhileTheySpill) {
  configure_memory(kAmpleBudget, 1, "");
  const Rows rows(Type::parse("(Int, String)"), 100'000, 16);
  const RunsPtr runs = rows.scattered(16);
  const std::vector<const Word*> expected = rows.within(runs->all());
  const std::jthread spiller([&] { runs->spill(); });
  for (int round = 0; round < 3; ++round) expect_rows(*runs, runs->all(), expected);
}

TEST(Runs, NameARowThatCannotFit) {
  configure_memory(kTinyBudget, 1, "");
  const std::vector<Word> items(10 << 20);
  const List list = {{const_cast<Word*>(items.data()), items.size()}};
  EXPECT_EQ(
      error_of([&] { RunsWriter(Type::parse("List[Int]")).push({reinterpret_cast<const Word*>(&list), 1}); }),
      "one row of type `List[Int]` takes 81 MiB, and at most 64 MiB fit in memory");
}

TEST(Runs, NameTheFolderThatCannotTakeThem) {
  configure_memory(kAmpleBudget, 1, testing::TempDir());
  const RunsPtr runs = Rows(Type::parse("Int"), 100'000, 1).scattered(1);
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit none = {0, usual.rlim_max};
  std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &none);
  const std::string error = error_of([&] { runs->spill(); });
  setrlimit(RLIMIT_FSIZE, &usual);
  EXPECT_EQ(error, "cannot write a spill file in `" + testing::TempDir() + "`: File too large");
}

}  // namespace
}  // namespace pipec::rt
