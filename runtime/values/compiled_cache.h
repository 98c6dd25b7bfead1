#pragma once

#include <array>
#include <cstddef>
#include <map>
#include <string>
#include <string_view>

#include "runtime/abi/error.h"
#include "runtime/values/hashing.h"
#include "runtime/values/strings.h"

namespace pipec::rt {

/// What this thread has made of patterns, time formats and the like, which rows name again and again.
/// `Compiled` is constructed from its source and a Site.
template <typename Compiled>
class CompiledCache {
 public:
  /// Valid until the next call.
  static Compiled& of(const String& source, Site site) {
    const Word hash = hash_inline_string(reinterpret_cast<Word>(source.data), source.size_and_flags);
    Entry*& recent = recent_[hash >> (64 - kRecentBits)];
    if (recent == nullptr || !equal(recent->source, source)) [[unlikely]]
      recent = &find_or_compile(source, site);
    return recent->compiled;
  }

 private:
  static constexpr std::size_t kMostEntries = 4096;
  static constexpr int kRecentBits = 8;

  struct Entry {
    Entry(std::string_view text, Site site) : compiled(text, site) {}

    String source{};  // Inline, or borrowed from the entry's key.
    Compiled compiled;
  };

  [[gnu::noinline]] static Entry& find_or_compile(const String& source, Site site) {
    thread_local std::map<std::string, Entry, std::less<>> entries;
    if (const auto known = entries.find(source.view()); known != entries.end()) return known->second;
    if (entries.size() == kMostEntries) {
      entries.clear();
      recent_ = {};
    }
    auto& [key, entry] = *entries.try_emplace(std::string(source.view()), source.view(), site).first;
    entry.source = source.is_inline() ? source : String::borrow(key.data(), key.size());
    return entry;
  }

  /// Found by the two words of the source, which for a literal never change.
  static inline constinit thread_local std::array<Entry*, 1 << kRecentBits> recent_ = {};
};

}  // namespace pipec::rt
