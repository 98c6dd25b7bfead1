#include "runtime/io/fs/paths.h"

#include <strings.h>

#include "runtime/abi/error.h"

namespace pipec::rt {

std::string_view scheme_of(std::string_view path) {
  const std::size_t end = path.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789");
  return end != std::string_view::npos && path.substr(end).starts_with("://") ? path.substr(0, end) : "";
}

std::string plain_path(std::string_view path) {
  if (path.contains('\0')) throw JobError("a path cannot hold a NUL character");
  for (const std::string_view prefix : {"file://localhost/", "file://", "file:/"}) {
    if (!path.starts_with(prefix)) continue;
    path.remove_prefix(prefix.ends_with("//") ? prefix.size() : prefix.size() - 1);
    break;
  }
  if (path.empty()) throw JobError("the path is empty");
  while (path.size() > 1 && path.ends_with('/') && !path.ends_with("://")) path.remove_suffix(1);
  return std::string(path);
}

std::string_view name_of(std::string_view path) {
  return path.substr(path.rfind('/') + 1);
}

std::string_view folder_of(std::string_view path) {
  const std::size_t slash = path.rfind('/');
  return slash == std::string_view::npos ? "" : path.substr(0, slash == 0 ? 1 : slash);
}

std::string join_path(std::string_view folder, std::string_view name) {
  std::string path(folder);
  if (!folder.empty() && !name.empty() && !folder.ends_with('/')) path += '/';
  return path.append(name);
}

bool is_hidden_name(std::string_view name) {
  return name.starts_with('_') || name.starts_with('.');
}

bool has_extension(std::string_view path, std::string_view extension) {
  return path.size() >= extension.size() &&
         strncasecmp(path.data() + path.size() - extension.size(), extension.data(), extension.size()) == 0;
}

}  // namespace pipec::rt
