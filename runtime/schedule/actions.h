// The actions that give rows to the program, as an owned List. They are collective.
#pragma once

#include <cstddef>

#include "runtime/schedule/node.h"

namespace pipec::rt {

List collect(Node& node);
List take(Node& node, std::size_t wanted);

/// Runs an action. An error that has no place of its own gets the action's.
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
