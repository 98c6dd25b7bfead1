// Finding the files that a user's path stands for.
#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "runtime/io/fs/file_system.h"

namespace pipec::rt {

/// Lies in a folder while a save changes it in more than one step. Readers refuse such a folder.
inline constexpr std::string_view kIncompleteMarker = "_INCOMPLETE";

struct MatchedFile : FileInfo {
  /// How much of the path the user spelt out, rather than leaving it to a glob or a folder.
  std::size_t named_length = 0;
};

/// The files that a source reads for a file, a folder, a glob or a list of those, in order.
/// An item that matches nothing is an error, but an empty folder is not.
std::vector<MatchedFile> expand_path(std::string_view path);

/// Whether a path exists as written or, as a glob or a list, every item of it matches something.
bool path_exists(std::string_view path);

}  // namespace pipec::rt
