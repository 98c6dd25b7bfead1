// Modules keep heavy libraries out of a job's start-up. They lie beside the run-time library.
#pragma once

#include <string_view>

namespace pipec::rt {

/// Loads libpipe_MODULE.so, for good, and gives one of its symbols. Throws a JobError if it cannot.
void* module_symbol(std::string_view module, const char* symbol);

}  // namespace pipec::rt

/// A pointer to a declared `extern "C"` function that a module defines.
#define PIPE_MODULE_FUNCTION(module, function) \
  reinterpret_cast<decltype(&(function))>(::pipec::rt::module_symbol(module, #function))
