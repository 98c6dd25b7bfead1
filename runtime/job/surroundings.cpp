// `now` and `env`. One rank looks, so that all run the same program.
#include <cstdlib>
#include <ctime>

#include "runtime/cluster/wire.h"
#include "runtime/schedule/jobs.h"
#include "runtime/values/value_ops.h"

namespace pipec::rt {

struct OptionalString {
  Word is_some;
  String text;
};

extern "C" {

std::int64_t pipe_now() {
  const std::string answer = decide([](bool /*repeated*/) {
    timespec now{};
    clock_gettime(CLOCK_REALTIME, &now);
    return WireWriter().number(now.tv_sec * 1'000'000 + now.tv_nsec / 1000).take();
  });
  return WireReader(answer).number();
}

void pipe_env(OptionalString* result, const String* name) {
  const std::string answer = decide([&](bool /*repeated*/) {
    const char* value =
        name->view().contains('\0') ? nullptr : std::getenv(std::string(name->view()).c_str());
    return value != nullptr ? WireWriter().text(value).take() : "";
  });
  *result = answer.empty() ? OptionalString{} : OptionalString{1, make_string(WireReader(answer).text())};
}

}  // extern "C"

}  // namespace pipec::rt
