#pragma once

#include "runtime/abi/error.h"

namespace pipec::rt {

/// Runs an action. An error that has no place of its own gets this one.
template <typename Action>
auto at_site(Site site, Action action) {
  try {
    return action();
  } catch (JobError& error) {
    if (error.site.empty() && site != nullptr) error.site = site;
    throw;
  }
}

}  // namespace pipec::rt
