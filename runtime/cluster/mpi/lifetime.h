// Starts and ends MPI so that a rank that dies meanwhile can neither hang the others nor pass for a success.
#pragma once

namespace pipec::rt {

/// Gives whether the job can survive lost ranks.
bool start_mpi();

/// Ends the process, together with the other ranks.
[[noreturn]] void leave_mpi(int status, bool survives_losses);

}  // namespace pipec::rt
