#include "runtime/cluster/kill_points.h"

#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <list>
#include <string>

namespace pipec::rt {
namespace {

struct KillPoint {
  std::string name;
  std::atomic<int> visits_left;
};

std::list<KillPoint>& armed_points() {
  static std::list<KillPoint> points;
  return points;
}

}  // namespace

void arm_kill_points(int rank) {
  const char* rest = std::getenv("PIPEC_KILL_AT");
  int victim = 0;
  char name[32];
  int visit = 0;
  int length = 0;
  while (rest != nullptr && std::sscanf(rest, "%d:%31[a-z]:%d%n", &victim, name, &visit, &length) == 3) {
    if (victim == rank) armed_points().emplace_back(name, visit);
    rest = rest[length] == ',' ? rest + length + 1 : nullptr;
  }
}

void kill_point(std::string_view name) {
  for (KillPoint& point : armed_points()) {
    if (point.name == name && --point.visits_left == 0) std::raise(SIGKILL);
  }
}

}  // namespace pipec::rt
