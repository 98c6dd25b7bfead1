// Named moments at which a rank can be made to die, to test recovery.
#pragma once

#include <string_view>

namespace pipec::rt {

/// Takes the points meant for this rank from PIPEC_KILL_AT, a comma-separated list of RANK:POINT:VISIT.
void arm_kill_points(int rank);

/// Sends this process SIGKILL if this is the chosen visit to the point. Thread-safe.
void kill_point(std::string_view name);

}  // namespace pipec::rt
