// Maps, sorts and flattening, each against a plain model on seeded inputs.
#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <random>

#include "runtime/values/maps.h"
#include "runtime/values/natives/sorting.h"
#include "runtime/values/value_ops.h"

namespace pipec::rt {
namespace {

std::string text_form(const Type* type, const void* value) {
  std::string text;
  append_text_form(text, type, static_cast<const Word*>(value));
  return text;
}

class RandomValues : public testing::Test {
 protected:
  /// Writes an owned value over zeros.
  void generate(const Type* type, Word* value) {
    if (type->kind == Kind::kOption && (*value = random_() % 2) == 0) return;
    for (std::size_t i = 0; i < type->offsets.size(); ++i) generate(type->parts[i], value + type->offsets[i]);
    if (type->kind == Kind::kInt)
      *value = static_cast<std::int64_t>(random_()) >> (random_() % 2 == 0 ? 61 : random_() % 64);
    if (type->kind == Kind::kFloat) {
      const double choices[] = {0.0, -0.0, NAN, -NAN, INFINITY, -1.5, std::bit_cast<double>(random_())};
      *value = std::bit_cast<Word>(choices[random_() % std::size(choices)]);
    }
    if (type->kind == Kind::kString) {
      std::string text(random_() % 8 == 0 ? 130 : random_() % 20, 'a');
      for (std::size_t count = random_() % 4; count > 0; --count) text += "\0a\xff"[random_() % 3];
      *reinterpret_cast<String*>(value) = make_string(text);
    }
    if (type->kind == Kind::kList) as_list(value) = list_of(type->parts[0], random_() % 4);
    if (type->kind == Kind::kMap) {
      for (Word key = random_() % 7; key > 0; --key)
        generate(type->parts[1], map_slot(type, as_list(value), &key));
    }
  }

  List list_of(const Type* item, std::size_t length) {
    List list{};
    for (std::size_t i = 0; i < length; ++i) generate(item, push_item(item, list));
    return list;
  }

  static void release_list(const Type* item, const List& list) {
    release(Type::of(Kind::kList, {item}), reinterpret_cast<const Word*>(&list));
  }

  std::mt19937_64 random_{1};
};

TEST_F(RandomValues, SortsAreStable) {
  const Type* int_type = Type::of(Kind::kInt);
  for (const char* signature :
       {"Int", "Float", "String", "(Int, Desc[String])", "(Option[Float], Int)", "List[Int]", "Unit"}) {
    for (const std::size_t length : {0, 1, 2, 17, 96, 97, 500, 6000}) {
      const Type* type = Type::parse(signature);
      const List keys = list_of(type, length);
      const auto key = [&](Word position) { return keys.items() + position * type->words; };
      const List positions = make_list(int_type, keys.length());
      std::iota(positions.items(), positions.items() + length, 0);
      std::vector<Word> expected;
      for (const bool ascending : {false, true}) {
        expected.assign(positions.items(), positions.items() + length);
        std::ranges::stable_sort(
            expected, [&](Word a, Word b) { return compare(type, key(a), key(b)) == (ascending ? -1 : 1); });
        const List actual = sorted_by_keys(int_type, positions, type, keys, ascending);
        ASSERT_TRUE(std::ranges::equal(expected, std::span(actual.items(), length))) << signature << length;
        release_list(int_type, actual);
      }
      const List actual = sorted(type, keys);
      for (std::size_t i = 0; i < length; ++i) {
        ASSERT_TRUE(std::equal(key(expected[i]), key(expected[i] + 1), actual.items() + i * type->words));
      }
      release_list(type, actual);
      release_list(type, keys);
      release_list(int_type, positions);
    }
  }
}

TEST_F(RandomValues, SortsTinyStrings) {
  const Type* type = Type::of(Kind::kString);
  for (const std::size_t length : {0, 5, 97, 3000}) {
    std::vector<std::string> texts(length);
    List list{};
    for (std::string& text : texts) {
      for (std::size_t size = random_() % 8; size > 0; --size) text += "\0a\xff"[random_() % 3];
      *reinterpret_cast<String*>(push_item(type, list)) = make_string(text);
    }
    const List actual = sorted(type, list);
    std::ranges::sort(texts);
    for (std::size_t i = 0; i < length; ++i)
      ASSERT_TRUE(equal(as_string(actual.items() + 2 * i), make_string(texts[i])));
    release_list(type, actual);
    release_list(type, list);
  }
}

TEST_F(RandomValues, MapsKeepInsertionOrderThroughRemovals) {
  const Type* type = Type::parse("Map[Int, Int]");
  List map{};
  std::vector<std::pair<Word, Word>> model;
  for (Word step = 0; step < 20'000; ++step) {
    const Word key = random_() % 200;
    const auto known = std::ranges::find(model, key, &std::pair<Word, Word>::first);
    ASSERT_EQ(map_find(type, map, &key) != nullptr, known != model.end());
    const bool is_shrinking = step / 2000 % 2 == 1;
    if (random_() % 10 < (is_shrinking ? 9 : 2)) {
      map_remove(type, map, &key);
      if (known != model.end()) model.erase(known);
    } else {
      *map_slot(type, map, &key) = step;
      (known != model.end() ? *known : model.emplace_back()) = {key, step};
    }
    std::vector<std::pair<Word, Word>> entries;
    for (const Word* entry = nullptr; (entry = map_next(map, entry)) != nullptr;)
      entries.emplace_back(entry[0], entry[1]);
    ASSERT_EQ(entries, model);
  }
  release(type, reinterpret_cast<Word*>(&map));
}

TEST_F(RandomValues, FlattenedValuesSurviveAMove) {
  const Type* type = Type::parse("(String, Option[List[List[String]]], Map[Int, List[Float]], List[Unit])");
  for (int i = 0; i < 500; ++i) {
    std::vector<Word> original(type->words);
    generate(type, original.data());
    std::vector<Word> copy = original;
    std::vector<std::byte> first_place(flat_size(type, copy.data()) + kReadPadding);
    ASSERT_EQ(flatten(type, copy.data(), first_place.data()), &*(first_place.end() - kReadPadding));
    std::vector<std::byte> second_place = first_place;
    relocate(type, copy.data(), 1, second_place.data() - first_place.data());
    std::ranges::fill(first_place, std::byte{0xff});
    ASSERT_EQ(hash(type, copy.data()), hash(type, original.data()));
    detach(type, copy.data());
    std::ranges::fill(second_place, std::byte{0xff});
    ASSERT_TRUE(equal(type, copy.data(), original.data()));
    ASSERT_EQ(text_form(type, copy.data()), text_form(type, original.data()));
    release(type, copy.data());
    release(type, original.data());
  }
}

}  // namespace
}  // namespace pipec::rt
