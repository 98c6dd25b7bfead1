#pragma once

#include <string>
#include <vector>

namespace pipec {

/// The files named, and the .pipe files under the folders named, in name order and without hidden ones. No
/// path stands for the current folder. Throws std::invalid_argument if one does not exist.
std::vector<std::string> pipe_files_under(const std::vector<std::string>& paths);

/// The bytes of a source file. Throws std::invalid_argument if they cannot be read.
std::string read_source_file(const std::string& path);

}  // namespace pipec
