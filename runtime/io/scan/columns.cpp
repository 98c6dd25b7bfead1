#include "runtime/io/scan/columns.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "runtime/abi/edit_distance.h"
#include "runtime/io/support.h"
#include "runtime/values/utf8.h"
#include "runtime/values/value_ops.h"

namespace pipec::rt {

extern "C" void pipe_to_lower_case(String* result, const String* text);

namespace {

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
  constexpr std::string_view kNoBreakSpace = "\u00a0";
  const String spelt = make_string(name);
  String lower;
  pipe_to_lower_case(&lower, &spelt);
  std::string loose(lower.view());
  for (const String& text : {spelt, lower})
    release(Type::of(Kind::kString), reinterpret_cast<const Word*>(&text));

  std::erase_if(loose, [](char byte) { return is_ascii_space(byte) || byte == '_' || byte == '-'; });
  for (std::size_t at = 0; (at = loose.find(kNoBreakSpace, at)) != std::string::npos;)
    loose.erase(at, kNoBreakSpace.size());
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

std::string field_name(const Type* type, std::size_t field) {
  return type->kind == Kind::kRecord ? type->field_names[field] : fmt::format("_{}", field + 1);
}

}  // namespace pipec::rt
