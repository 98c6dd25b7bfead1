// Small helpers for errors and for the answers that ranks share.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/abi/error.h"

namespace pipec::rt {

/// Throws a JobError, with a `hint:` line unless `hint` is empty.
[[noreturn]] void fail_with_hint(std::string message, std::string_view hint);

/// Runs `work`, and gives this site to a JobError that has none.
template <typename Work>
decltype(auto) at_site(Site site, const Work& work) {
  try {
    return work();
  } catch (JobError& error) {
    if (error.site.empty() && site != nullptr) error.site = site;
    throw;
  }
}

/// For tidying up, where a failure harms nothing and must not hide an earlier one.
template <typename Work>
void try_to(const Work& work) {
  try {
    work();
  } catch (const JobError&) {  // NOLINT(bugprone-empty-catch)
  }
}

/// Texts without a NUL, such as paths and numbers, as one text, and back.
std::string pack_texts(const std::vector<std::string>& texts);
std::vector<std::string> unpack_texts(std::string_view packed);

}  // namespace pipec::rt
