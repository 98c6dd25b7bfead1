// Commits a round. It stays on MPI_COMM_WORLD and never revokes or shrinks it: a second loss during
// MPIX_Comm_shrink can crash every survivor.
#pragma once

#include <vector>

namespace pipec::rt {

/// Gives, on every survivor alike, whether the round succeeded on all of `living` and none of them has died.
bool agree_on_success(bool succeeded, const std::vector<int>& living);

/// Those of `living` that no survivor knows to have died.
std::vector<int> agree_on_survivors(const std::vector<int>& living);

}  // namespace pipec::rt
