// Where pipec and the files that come with it are. The build folder and an installed copy are laid out alike.
#pragma once

#include <string>

namespace pipec {

/// Absolute, with no links in it.
std::string pipec_path();

/// A file of the libexec folder, such as "mpirun".
std::string helper_path(const std::string& name);

}  // namespace pipec
