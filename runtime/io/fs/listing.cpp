#include "runtime/io/fs/listing.h"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <set>

#include "runtime/io/fs/paths.h"
#include "runtime/io/support.h"
#include "runtime/values/utf8.h"

namespace pipec::rt {
namespace {

constexpr std::size_t kNone = std::string_view::npos;
constexpr std::string_view kWildcards = "*?[";
constexpr std::size_t kMaxAlternatives = 100'000;

/// Cuts at the commas that are not within braces.
std::vector<std::string_view> split_list(std::string_view text) {
  std::vector<std::string_view> items;
  std::size_t start = 0;
  int depth = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '{') ++depth;
    if (text[i] == '}' && depth > 0) --depth;
    if (text[i] != ',' || depth > 0) continue;
    items.push_back(text.substr(start, i - start));
    start = i + 1;
  }
  items.push_back(text.substr(start));
  return items;
}

/// "a{b,c}" gives "ab" and "ac".
std::set<std::string> expand_braces(const std::string& pattern) {
  std::set<std::string> expanded;
  std::vector<std::string> pending = {pattern};
  for (std::size_t made = 0; !pending.empty(); ++made) {
    if (made > 2 * kMaxAlternatives) {
      throw JobError(fmt::format("the braces in {} give over {} paths", pattern, kMaxAlternatives));
    }
    const std::string text = std::move(pending.back());
    pending.pop_back();
    const std::size_t close = text.find('}', text.find('{'));
    if (close == kNone) {
      expanded.insert(text);
      continue;
    }
    const std::size_t open = text.rfind('{', close);
    for (const std::string_view choice :
         split_list(std::string_view(text).substr(open + 1, close - open - 1))) {
      pending.push_back(text.substr(0, open).append(choice).append(text, close + 1));
    }
  }
  return expanded;
}

bool is_visible_folder(const FileInfo& entry) {
  return entry.is_folder() && !is_hidden_name(name_of(entry.path));
}

/// Walks down from folders, and notices a link that leads back up.
class Descent {
 public:
  template <typename Visit>
  void enter(const FileInfo& folder, const Visit& visit) {
    if (folder.identity != 0 && std::ranges::contains(above_, std::pair(folder.identity, folder.modified))) {
      throw JobError(folder.path + " is a link to a folder that holds it");
    }
    above_.emplace_back(folder.identity, folder.modified);
    visit(file_system_of(folder.path).list(folder.path));
    above_.pop_back();
  }

 private:
  std::vector<std::pair<std::uint64_t, std::int64_t>> above_;
};

/// Finds the files and folders that one item of a list names.
class Matcher {
 public:
  std::vector<MatchedFile> match(std::string_view item) {
    const std::string path = plain_path(item);
    if (match_literal(path)) return std::move(found_);
    for (const std::string& pattern : expand_braces(path)) {
      const std::size_t wildcard = pattern.find_first_of(kWildcards);
      if (wildcard == kNone) {
        if (pattern != path) match_literal(pattern);
        continue;
      }
      const std::string_view fixed = std::string_view(pattern).substr(0, wildcard);
      const std::string folder(folder_of(fixed));
      named_length_ = folder.size();
      match_below(file_system_of(pattern).stat(folder.empty() ? "." : folder), folder,
                  std::string_view(pattern).substr(fixed.size() - name_of(fixed).size()));
    }
    return std::move(found_);
  }

 private:
  bool match_literal(const std::string& path) {
    const FileInfo info = file_system_of(path).stat(path);
    if (info.exists()) found_.push_back({info, path.size()});
    return info.exists();
  }

  void match_below(FileInfo at, const std::string& path, std::string_view pattern) {
    at.path = path;
    if (pattern.empty() && at.exists()) found_.push_back({at, named_length_});
    if (pattern.empty() || !at.is_folder()) return;

    const std::string name(pattern.substr(0, pattern.find('/')));
    const std::string_view rest = pattern.substr(std::min(name.size() + 1, pattern.size()));
    const FileInfo literal = file_system_of(path).stat(join_path(path, name));
    if (literal.exists() || name.find_first_of(kWildcards) == kNone) {
      return match_below(literal, literal.path, rest);
    }
    const bool any_depth = name == "**" && !rest.empty();
    if (any_depth) match_below(at, path, rest);
    descent_.enter(at, [&](const std::vector<FileInfo>& entries) {
      for (const FileInfo& entry : entries) {
        const std::string entry_name(name_of(entry.path));
        if (is_hidden_name(entry_name) || fnmatch(name.c_str(), entry_name.c_str(), 0) != 0) continue;
        match_below(entry, entry.path, any_depth ? pattern : rest);
      }
    });
  }

  std::vector<MatchedFile> found_;
  std::size_t named_length_ = 0;
  Descent descent_;
};

/// Gathers the files at and below what was matched.
class Collector {
 public:
  void add(const MatchedFile& match) {
    refuse_marks_above(match);
    if (match.is_folder()) return add_folder(match, match.named_length);
    files_.push_back(match);
  }

  std::vector<MatchedFile> finish() {
    std::ranges::stable_sort(files_, {}, &MatchedFile::path);
    return std::move(files_);
  }

 private:
  void add_folder(const FileInfo& folder, std::size_t named_length) {
    descent_.enter(folder, [&](const std::vector<FileInfo>& entries) {
      for (const FileInfo& entry : entries) {
        if (name_of(entry.path) == kIncompleteMarker) refuse(folder.path);
        if (is_visible_folder(entry)) add_folder(entry, named_length);
        if (is_hidden_name(name_of(entry.path))) continue;
        if (!entry.exists()) throw JobError("cannot read " + entry.path + ": it is a link to nothing");
        if (entry.kind == FileInfo::Kind::kFile) files_.push_back({entry, named_length});
      }
    });
  }

  /// A part of a saved folder is as unfinished as the whole, whose marker lies above its `name=value`
  /// folders.
  void refuse_marks_above(const FileInfo& match) {
    const auto is_saved_name = [](std::string_view name) {
      return name.starts_with("part-") || name.contains('=');
    };
    for (std::string_view path = match.path; is_saved_name(name_of(path));) {
      path = folder_of(path);
      if (!checked_.emplace(path).second) return;
      if (file_system_of(match.path).stat(join_path(path, kIncompleteMarker)).exists()) refuse(path);
    }
  }

  [[noreturn]] static void refuse(std::string_view folder) {
    fail_with_hint(
        fmt::format("{} is incomplete: a save to it has not finished", folder.empty() ? "." : folder),
        "if that job is no longer running, the next save to the folder repairs it");
  }

  std::vector<MatchedFile> files_;
  std::set<std::string> checked_;
  Descent descent_;
};

/// A path that exists as written is not a list.
std::vector<std::string_view> items_of(std::string_view path) {
  if (!path.contains(',') || file_system_of(plain_path(path)).stat(plain_path(path)).exists()) return {path};
  return split_list(path);
}

std::vector<MatchedFile> match_item(std::string_view item) {
  std::vector<MatchedFile> matches = Matcher().match(item);
  const std::string_view trimmed = trim_spaces(item);
  return matches.empty() && trimmed != item && !trimmed.empty() ? Matcher().match(trimmed) : matches;
}

}  // namespace

std::vector<MatchedFile> expand_path(std::string_view path) {
  Collector collector;
  for (const std::string_view item : items_of(path)) {
    const std::vector<MatchedFile> matches = match_item(item);
    if (matches.empty()) {
      const bool is_glob = item.find_first_of("*?[{") != kNone;
      throw JobError(is_glob ? fmt::format("no file matches {}", item)
                             : fmt::format("cannot read {}: no such file or folder", item));
    }
    for (const MatchedFile& match : matches) collector.add(match);
  }
  return collector.finish();
}

bool path_exists(std::string_view path) {
  return std::ranges::all_of(
      items_of(path), [](std::string_view item) { return !item.empty() && !match_item(item).empty(); });
}

}  // namespace pipec::rt
