#include "runtime/io/scan/columns.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "runtime/abi/edit_distance.h"
#include "runtime/io/scan/file_scan.h"
#include "runtime/io/support.h"
#include "runtime/values/utf8.h"

namespace pipec::rt {
namespace {

/// Covers the Latin, Greek and Cyrillic letters, whose cases lie a fixed distance apart.
char32_t lower_case(char32_t letter) {
  const auto within = [&](char32_t first, char32_t last) { return letter >= first && letter <= last; };
  if (within('A', 'Z') || (within(0xc0, 0xde) && letter != 0xd7) || within(0x391, 0x3a9) ||
      within(0x410, 0x42f)) {
    return letter + 32;
  }
  if (within(0x400, 0x40f)) return letter + 80;
  if (within(0x100, 0x137) || within(0x14a, 0x177) || within(0x1e00, 0x1eff)) return letter | 1;
  if (within(0x139, 0x148) || within(0x179, 0x17e)) return letter + (letter & 1);
  return letter;
}

/// Whether two loose names differ as by a slip of the hand. `line1` and `line2` are meant to differ.
bool nearly_same(const std::string& a, const std::string& b) {
  const auto stem = [](const std::string& name) {
    return name.substr(0, name.find_last_not_of("0123456789") + 1);
  };
  const auto [shorter, longer] = std::minmax({a.size(), b.size()});
  const std::size_t allowed = longer < 4 ? 0 : longer < 9 ? 1 : 2;
  return longer - shorter <= allowed && (a == b || stem(a) != stem(b)) && edit_distance(a, b) <= allowed;
}

std::string list_columns(std::span<const std::string> columns) {
  constexpr std::size_t kMostListed = 60;
  std::string list;
  for (const std::string& column : columns.first(std::min(columns.size(), kMostListed))) {
    list += (list.empty() ? "" : ", ") + quote_excerpt(column);
  }
  return columns.size() > kMostListed ? fmt::format("{} and {} more", list, columns.size() - kMostListed)
                                      : list;
}

}  // namespace

std::string loose_name(std::string_view name) {
  constexpr char32_t kNoBreakSpace = 0xa0;
  std::string loose;
  while (!name.empty()) {
    const Character next = first_character(name);
    if (next.code_point == Character::kInvalid) {
      loose += name[0];
    } else if (!is_ascii_space(name[0]) && name[0] != '_' && name[0] != '-' &&
               next.code_point != kNoBreakSpace) {
      append_utf8(loose, lower_case(next.code_point));
    }
    name.remove_prefix(next.size);
  }
  return loose;
}

std::vector<int> find_columns(const Type* record, std::span<const std::string> columns) {
  std::vector<int> found(record->field_names.size(), kNoColumn);
  std::vector<bool> claimed(columns.size());
  const auto claim_by = [&](std::string (*spell)(std::string_view)) {
    if (!std::ranges::contains(found, kNoColumn)) return;
    std::unordered_map<std::string, int> column_named;
    for (int column = 0; column < std::ssize(columns); ++column) {
      if (claimed[column]) continue;
      const auto [entry, is_new] = column_named.emplace(spell(columns[column]), column);
      if (!is_new) entry->second = kSeveralColumns;
    }
    for (std::size_t field = 0; field < found.size(); ++field) {
      const auto entry = column_named.find(spell(record->field_names[field]));
      if (found[field] != kNoColumn || entry == column_named.end()) continue;
      found[field] = entry->second;
      if (entry->second < 0) continue;
      claimed[entry->second] = true;
      column_named.erase(entry);
    }
  };
  claim_by([](std::string_view name) { return std::string(name); });
  claim_by(loose_name);
  return found;
}

std::vector<int> match_columns(const Type* record, std::span<const std::string> columns,
                               std::string_view origin, const std::vector<bool>& supplied) {
  std::vector<int> found = find_columns(record, columns);
  std::vector<std::string> unclaimed(columns.size());
  if (std::ranges::contains(found, kNoColumn)) std::ranges::transform(columns, unclaimed.begin(), loose_name);
  for (const int column : found) {
    if (column >= 0) unclaimed[column].clear();
  }

  for (std::size_t field = 0; field < found.size(); ++field) {
    if (!supplied.empty() && supplied[field]) {
      found[field] = kNoColumn;
      continue;
    }
    if (found[field] >= 0) continue;
    const std::string& name = record->field_names[field];
    const std::string loose = loose_name(name);
    const auto near =
        std::ranges::find_if(unclaimed, [&](const std::string& other) { return nearly_same(loose, other); });
    const bool is_repeated = found[field] == kSeveralColumns;
    if (!is_repeated && near == unclaimed.end() && record->parts[field]->kind == Kind::kOption) continue;

    JobError error(fmt::format("{} has {} column for the field `{}` of {}", origin,
                               is_repeated ? "more than one" : "no", name, record->name));
    error.notes.push_back("note: its columns are " + list_columns(columns));
    if (!is_repeated) {
      error.notes.push_back(near != unclaimed.end()
                                ? "hint: did you mean " + quote_excerpt(columns[near - unclaimed.begin()]) +
                                      "?"
                                : "hint: a field that is an Option may lack its column");
    }
    throw error;
  }
  return found;
}

std::size_t first_leaf_of(const Type* record, std::size_t field) {
  std::size_t leaf = 0;
  for (std::size_t i = 0; i < field; ++i) leaf += record->parts[i]->leaves.size();
  return leaf;
}

}  // namespace pipec::rt
