// exists and listFiles.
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
    std::vector<std::string> paths;
    for (MatchedFile& file : expand_path(path->view())) paths.push_back(std::move(file.path));
    return pack_texts(paths);
  };
  const std::vector<std::string> paths = unpack_texts(at_site(site, [&] { return decide(look); }));
  *result = make_list(Type::of(Kind::kString), std::ssize(paths));
  auto* item = reinterpret_cast<String*>(result->items());
  for (const std::string& found : paths) *item++ = make_string(found);
}

}  // namespace pipec::rt
