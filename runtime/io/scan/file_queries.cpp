// exists and listFiles.
#include "runtime/cluster/wire.h"
#include "runtime/io/fs/listing.h"
#include "runtime/io/support.h"
#include "runtime/schedule/jobs.h"
#include "runtime/values/value_ops.h"

namespace pipec::rt {

extern "C" std::int64_t pipe_path_exists(const String* path, Site site) {
  const auto look = [&](bool) { return std::string(path_exists(path->view()) ? "yes" : ""); };
  return at_site(site, [&] { return decide(look).empty() ? 0 : 1; });
}

extern "C" void pipe_list_files(List* result, const String* path, Site site) {
  const auto look = [&](bool) {
    WireWriter out;
    for (const MatchedFile& file : expand_path(path->view())) out.text(file.path);
    return out.take();
  };
  const std::string paths = at_site(site, [&] { return decide(look); });
  *result = {};
  for (WireReader in(paths); !in.at_end();) {
    *reinterpret_cast<String*>(push_item(Type::of(Kind::kString), *result)) = make_string(in.text());
  }
}

}  // namespace pipec::rt
