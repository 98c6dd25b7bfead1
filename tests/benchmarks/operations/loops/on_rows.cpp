// Loops over the rows of the table, which are shared evenly among as many threads as Pipe uses.
#include <algorithm>
#include <array>
#include <future>
#include <numeric>
#include <optional>
#include <random>
#include <ranges>
#include <string_view>
#include <thread>
#include <unordered_map>

#include "loops.h"

namespace {

/// The sum of what `work(begin, end)` gives for each thread's share of the rows.
auto sum_of_shares(const Table& table, auto work) {
  const Int threads = std::thread::hardware_concurrency();
  std::vector<std::future<decltype(work(0, 0))>> others;
  for (Int thread = 1; thread < threads; ++thread) {
    others.push_back(std::async(std::launch::async, work, table.size() * thread / threads,
                                table.size() * (thread + 1) / threads));
  }
  auto total = work(0, table.size() / threads);
  for (auto& other : others) total += other.get();
  return total;
}

/// The sum of `of_value` over one column.
Int sum_of(const Table& table, const auto& column, auto of_value) {
  return sum_of_shares(table, [&](Int begin, Int end) {
    Int total = 0;
    for (Int row = begin; row < end; ++row) total += of_value(column[row]);
    return total;
  });
}

Int fold(const Table& table) {
  const Int sum = sum_of_shares(table, [&](Int begin, Int end) {
    Int total = 0;
    for (Int row = begin; row < end; ++row) total = (total + table.v[row]) % 1000003;
    return total;
  });
  return sum % 1000003;
}

Int aggregate(const Table& table) {
  return sum_of_shares(table, [&](Int begin, Int end) {
    std::vector<Int> counts(10);
    for (Int row = begin; row < end; ++row) ++counts[table.v[row] % 10];
    return counts[3];
  });
}

Int count_on_the_side(const Table& table) {
  return sum_of_shares(table, [&](Int begin, Int end) {
    Int large = 0;
    for (Int row = begin; row < end; ++row) {
      if (table.x[row] > 500) large += table.v[row];
    }
    return large;
  });
}

Int glom(const Table& table) {
  return sum_of_shares(table, [&](Int begin, Int end) {
    const std::vector<Int> part(table.v.begin() + begin, table.v.begin() + end);
    return std::ssize(part) + std::reduce(part.begin(), part.end());
  });
}

/// Each side draws for itself, as the sides of a split are used apart.
Int random_split(const Table& table) {
  const auto sum_of_side = [&](bool side) {
    return sum_of_shares(table, [&](Int begin, Int end) {
      std::mt19937_64 random(begin);
      std::bernoulli_distribution is_first(0.8);
      Int total = 0;
      for (Int row = begin; row < end; ++row) total += is_first(random) == side ? table.v[row] : 0;
      return total;
    });
  };
  return sum_of_side(true) + sum_of_side(false);
}

Int sample_with_replacement(const Table& table) {
  return sum_of_shares(table, [&](Int begin, Int end) {
    std::mt19937_64 random(begin);
    std::poisson_distribution<Int> copies(1.5);
    Int total = 0;
    for (Int row = begin; row < end; ++row) total += copies(random) * table.v[row];
    return total;
  });
}

double sum_of_draws(const Table& table) {
  return sum_of_shares(table, [](Int begin, Int end) {
    std::mt19937_64 random(begin);
    std::uniform_real_distribution<double> draw;
    double total = 0;
    for (Int row = begin; row < end; ++row) total += draw(random);
    return total;
  });
}

Int fibonacci(Int n) {
  return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

Int collatz_steps(Int n) {
  Int steps = 0;
  for (; n != 1; ++steps) n = n % 2 == 0 ? n / 2 : 3 * n + 1;
  return steps;
}

Int score_of_half(Int n) {
  const std::optional<Int> half = n % 2 == 0 ? std::optional(n / 2) : std::nullopt;
  if (!half) return 1;
  return *half == 0 ? 7 : *half;
}

Int pascal_middle(Int depth) {
  std::vector<Int> row = {1};
  for (Int level = 0; level < depth; ++level) {
    row.push_back(0);
    for (Int i = level + 1; i > 0; --i) row[i] += row[i - 1];
  }
  return row[depth / 2];
}

Int rising_windows(Int v) {
  std::vector<Int> items(v % 8);
  for (Int n = 0; n < v % 8; ++n) items[n] = n * v % 11;
  Int rising = 0;
  for (std::size_t start = 0; start + 3 <= items.size(); ++start) rising += items[start] < items[start + 2];
  return rising;
}

Int count_groups(Int v) {
  std::unordered_map<Int, std::vector<Int>> groups;
  for (Int n = 0; n < v % 8; ++n) groups[n * v % 3].push_back(n);
  return std::ssize(groups);
}

Int first_by_key(Int v) {
  std::vector<Int> items(v % 8 + 1);
  std::iota(items.begin(), items.end(), 0);
  std::ranges::stable_sort(items, {}, [v](Int n) { return n * v % 11; });
  return items[0];
}

Int count_word_lengths(std::string_view line) {
  std::unordered_map<Int, Int> counts;
  for (const auto word : std::views::split(line, ' ')) ++counts[std::ssize(word)];
  return std::ssize(counts);
}

Int look_up_squares(const Table& table) {
  std::unordered_map<Int, Int> squares;
  for (Int n = 0; n < 500; ++n) squares[n * 2] = n * n;
  return sum_of(table, table.v, [&](Int v) {
    const auto found = squares.find(v);
    return found == squares.end() ? 1 : found->second;
  });
}

}  // namespace

Loops loops_on_rows(const Table& table) {
  const auto over_v = [&](auto f) { return [&table, f] { return sum_of(table, table.v, f); }; };
  const auto over_lines = [&](auto f) { return [&table, f] { return sum_of(table, table.line, f); }; };
  return {
      {"fold", [&] { return fold(table); }},
      {"aggregate", [&] { return aggregate(table); }},
      {"foreach, counter", [&] { return count_on_the_side(table); }},
      {"glom", [&] { return glom(table); }},
      {"randomSplit", [&] { return random_split(table); }},
      {"sample, with replacement", [&] { return std::min<Int>(sample_with_replacement(table), 1); }},
      {"random", [&] { return std::min(sum_of_draws(table), 1.0); }},
      {"recursion", over_v([](Int v) { return fibonacci(v % 10); })},
      {"while, var", over_v([](Int v) { return collatz_steps(v % 32 + 1); })},
      {"match, Option", over_v([](Int v) { return score_of_half(v); })},
      {"lastIndexOf", over_lines([](std::string_view line) { return static_cast<Int>(line.rfind('a')); })},
      {"small List push, index", over_v([](Int v) { return pascal_middle(v % 8); })},
      {"small List sliding", over_v([](Int v) { return rising_windows(v); })},
      {"small List groupBy", over_v([](Int v) { return count_groups(v); })},
      {"small List sortBy", over_v([](Int v) { return first_by_key(v); })},
      {"small Map updates", over_lines([](std::string_view line) { return count_word_lengths(line); })},
      {"captured Map", [&] { return look_up_squares(table); }},
  };
}
