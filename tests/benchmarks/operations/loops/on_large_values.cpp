// Loops in which one thread builds and reads one large value.
#include <algorithm>
#include <charconv>
#include <numeric>
#include <ranges>
#include <string_view>
#include <unordered_map>
#include <unordered_set>

#include "loops.h"

namespace {

Int scatter(Int i) {
  return i * 48271 % 2147483647;
}

std::vector<Int> scattered(Int size) {
  std::vector<Int> items;
  items.reserve(size);
  for (Int i = 0; i < size; ++i) items.push_back(scatter(i));
  return items;
}

Int push_and_pop(Int size) {
  std::vector<Int> stack;
  for (Int i = 0; i < size; ++i) stack.push_back(i);
  Int total = 0;
  for (; !stack.empty(); stack.pop_back()) total += stack.back();
  return total;
}

Int append_one_by_one(Int size) {
  std::vector<Int> items = {0};
  for (Int i = 0; i < size; ++i) items.push_back(i);
  return items[size / 2];
}

Int count_primes(Int size) {
  std::vector<Int> factors(size);
  Int primes = 0;
  for (Int n = 2; n < size; ++n) {
    if (factors[n] > 0) continue;
    ++primes;
    for (Int multiple = n; multiple < size; multiple += n) ++factors[multiple];
  }
  return primes;
}

Int grid_paths(Int size) {
  std::vector grid(size / 100 + 1, std::vector<Int>(100, 1));
  for (std::size_t i = 1; i < grid.size(); ++i) {
    for (std::size_t j = 1; j < 100; ++j) grid[i][j] = (grid[i - 1][j] + grid[i][j - 1]) % 1000003;
  }
  return grid.back().back();
}

Int middle_of_sorted(Int size) {
  std::vector<Int> items = scattered(size);
  std::ranges::sort(items);
  return items[size / 2];
}

Int middle_of_sorted_names(Int size) {
  std::vector<std::string> names;
  for (Int i = 0; i < size; ++i) names.push_back(std::to_string(scatter(i)));
  std::ranges::sort(names);
  return std::stoll(names[size / 2]);
}

Int middle_by_key(Int size) {
  std::vector<Int> items = scattered(size);
  std::ranges::stable_sort(items, {}, [](Int n) { return n % 1000; });
  return items[size / 2];
}

double median(Int size) {
  std::vector<Int> items = scattered(size);
  const auto upper = items.begin() + size / 2;
  std::ranges::nth_element(items, upper);
  const Int lower = size % 2 == 0 ? *std::max_element(items.begin(), upper) : *upper;
  return static_cast<double>(lower + *upper) / 2;
}

Int rising_windows(Int size) {
  const std::vector<Int> items = scattered(size);
  Int rising = 0;
  for (Int start = 0; start + 4 <= size; ++start) rising += items[start] < items[start + 3];
  return rising;
}

Int sum_of_slices(Int size) {
  const std::vector<Int> items = scattered(size);
  Int total = 0;
  for (Int i = 0; i < size / 8; ++i) total += *std::max_element(&items[i * 8], &items[i * 8] + 8);
  return total;
}

Int first_group_length(Int size) {
  std::unordered_map<Int, std::vector<Int>> groups;
  for (const Int n : scattered(size)) groups[n % 1000].push_back(n);
  return std::ssize(groups[0]);
}

Int count_distinct(Int size) {
  std::unordered_set<Int> seen;
  std::vector<Int> firsts;
  for (const Int n : scattered(size)) {
    if (seen.insert(n % (size / 10)).second) firsts.push_back(n % (size / 10));
  }
  return std::ssize(firsts);
}

Int text_form_length(Int size) {
  std::string text = "[";
  for (const Int n : scattered(size)) {
    if (text.size() > 1) text += ", ";
    text += std::to_string(n);
  }
  return std::ssize(text += ']');
}

std::unordered_map<Int, Int> tally(Int size, Int keys) {
  std::unordered_map<Int, Int> counts;
  for (Int i = 0; i < size; ++i) ++counts[scatter(i) % keys];
  return counts;
}

Int tally_names(Int size) {
  std::unordered_map<std::string, Int> counts;
  for (Int i = 0; i < size; ++i)
    ++counts["/catalogue/of/all/items/" + std::to_string(scatter(i) % (size / 10))];
  return std::ssize(counts);
}

Int sliding_window(Int size) {
  std::unordered_map<Int, Int> window;
  for (Int i = 0; i < size; ++i) {
    window[scatter(i)] = i;
    if (i >= 1000) window.erase(scatter(i - 1000));
  }
  Int total = 0;
  for (const auto& [key, value] : window) total += value;
  return total;
}

Int merge_tallies(Int size) {
  std::unordered_map<Int, Int> merged = tally(size, size);
  for (const auto& [key, n] : tally(size, size / 2)) merged[key] += n;
  std::erase_if(merged, [](const auto& entry) { return entry.second <= 1; });
  return std::ssize(merged);
}

Int set_algebra(Int size) {
  std::unordered_set<Int> a;
  std::unordered_set<Int> b;
  for (const Int n : scattered(size)) a.insert(n % size);
  for (Int n = 0; n < size; ++n) b.insert(n * 2);
  std::unordered_set<Int> either = a;
  either.insert(b.begin(), b.end());
  std::unordered_set<Int> both;
  std::unordered_set<Int> only_a;
  for (const Int n : a) (b.contains(n) ? both : only_a).insert(n);
  return std::ssize(either) + std::ssize(both) + std::ssize(only_a);
}

std::string long_text(Int fields) {
  std::string text;
  for (Int i = 0; i < fields; ++i) text.append("n=").append(std::to_string(i)).append(",");
  return text;
}

std::string replaced(std::string_view text, char old, std::string_view replacement) {
  std::string result;
  for (const char byte : text) {
    if (byte == old) {
      result += replacement;
    } else {
      result += byte;
    }
  }
  return result;
}

/// Each field's number comes after a label of `label_bytes`.
Int sum_of_fields(std::string_view text, std::size_t label_bytes) {
  Int total = 0;
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = text.find(',', start);
    Int number = 0;
    std::from_chars(&text[start + label_bytes], &text[end], number);
    total += number;
    start = end + 1;
  }
  return total;
}

Int last_field_length(std::string_view text) {
  std::vector<std::string_view> fields;
  for (const auto field : std::views::split(text, ',')) fields.emplace_back(field);
  std::ranges::reverse(fields);
  return std::ssize(fields[1]);
}

}  // namespace

Loops loops_on_large_values(Int size) {
  return {
      {"large List push, pop", [=] { return push_and_pop(size); }},
      {"large List +", [=] { return append_one_by_one(size); }},
      {"large List index", [=] { return count_primes(size); }},
      {"large List of Lists", [=] { return grid_paths(size); }},
      {"large List sorted", [=] { return middle_of_sorted(size); }},
      {"large List sorted, Strings", [=] { return middle_of_sorted_names(size / 4); }},
      {"large List sortBy", [=] { return middle_by_key(size); }},
      {"large List median", [=] { return median(size); }},
      {"large List sliding", [=] { return rising_windows(size); }},
      {"large List slice", [=] { return sum_of_slices(size); }},
      {"large List groupBy", [=] { return first_group_length(size); }},
      {"large List distinct", [=] { return count_distinct(size); }},
      {"large List toString", [=] { return text_form_length(size); }},
      {"large Map updates", [=] { return tally(size, size / 10).size(); }},
      {"large Map updates, Strings", [=] { return tally_names(size / 4); }},
      {"large Map remove", [=] { return sliding_window(size); }},
      {"large Map merge", [=] { return merge_tallies(size / 4); }},
      {"large Set algebra", [=] { return set_algebra(size / 4); }},
      {"large String +=", [=] { return long_text(size).size(); }},
      {"large String indexOf, substring", [=] { return sum_of_fields(long_text(size / 4), 2); }},
      {"large String indexOf, non-ASCII",
       [=] { return sum_of_fields(replaced(long_text(size / 4), 'n', "é"), 3); }},
      {"large String split", [=] { return last_field_length(long_text(size / 4)); }},
  };
}
