#pragma once

#include <string_view>

namespace pipec {

/// The parsed files of stdlib/, as compiler/syntax/archive.h stores them. The build generates its definition.
extern const std::string_view kLibraryArchive;

}  // namespace pipec
