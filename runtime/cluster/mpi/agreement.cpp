#include "runtime/cluster/mpi/agreement.h"

#include <mpi.h>
// Needs mpi.h first.
#include <mpi-ext.h>

#include <algorithm>
#include <numeric>

#include "runtime/cluster/mpi/requests.h"

namespace pipec::rt {
namespace {

constexpr int kRanksPerAgreement = 30;  // The bits of an int that are safe to use.

/// Acknowledges the failures that this rank has heard of, and lists them.
std::vector<int> acknowledge_failures() {
  int size = 0;
  int count = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  MPIX_Comm_ack_failed(MPI_COMM_WORLD, size, &count);
  if (count == 0) return {};

  MPI_Group world = MPI_GROUP_NULL;
  MPI_Group failed = MPI_GROUP_NULL;
  MPI_Comm_group(MPI_COMM_WORLD, &world);
  MPIX_Comm_get_failed(MPI_COMM_WORLD, &failed);
  std::vector<int> positions(count);
  std::iota(positions.begin(), positions.end(), 0);
  std::vector<int> ranks(count);
  MPI_Group_translate_ranks(failed, count, positions.data(), world, ranks.data());
  MPI_Group_free(&failed);
  MPI_Group_free(&world);
  return ranks;
}

/// The bitwise AND of every survivor's `vote`, which is given the ranks that this one knows to have failed.
template <typename Vote>
int agree(Vote vote) {
  while (true) {
    int flags = vote(acknowledge_failures());
    MPI_Request request = MPI_REQUEST_NULL;
    if (MPIX_Comm_iagree(MPI_COMM_WORLD, &flags, &request) == MPI_SUCCESS && await(request)) return flags;
  }
}

}  // namespace

bool agree_on_success(bool succeeded, const std::vector<int>& living) {
  const auto is_news = [&](int rank) { return std::ranges::binary_search(living, rank); };
  const auto vote = [&](const std::vector<int>& failed) {
    return succeeded && std::ranges::none_of(failed, is_news) ? 1 : 0;
  };
  return agree(vote) != 0;
}

std::vector<int> agree_on_survivors(const std::vector<int>& living) {
  std::vector<int> survivors;
  for (std::size_t first = 0; first < living.size(); first += kRanksPerAgreement) {
    const std::size_t count = std::min<std::size_t>(kRanksPerAgreement, living.size() - first);
    const int alive = agree([&](const std::vector<int>& failed) {
      int mask = 0;
      for (std::size_t i = 0; i < count; ++i) {
        if (!std::ranges::contains(failed, living[first + i])) mask |= 1 << i;
      }
      return mask;
    });
    for (std::size_t i = 0; i < count; ++i) {
      if ((alive >> i & 1) != 0) survivors.push_back(living[first + i]);
    }
  }
  return survivors;
}

}  // namespace pipec::rt
