// Paths as text. Nothing here looks at a file system.
#pragma once

#include <string>
#include <string_view>

namespace pipec::rt {

/// "s3" for "s3://bucket/key", and empty for a plain path.
std::string_view scheme_of(std::string_view path);
/// Without `file://` and trailing slashes.
std::string plain_path(std::string_view path);
std::string_view name_of(std::string_view path);
/// Empty for a bare name.
std::string_view folder_of(std::string_view path);
std::string join_path(std::string_view folder, std::string_view name);
bool is_hidden_name(std::string_view name);

/// In any letter case.
bool has_extension(std::string_view path, std::string_view extension);

}  // namespace pipec::rt
