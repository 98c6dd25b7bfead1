#pragma once

#include <stdexcept>
#include <string>

#include "compiler/support/source.h"

namespace pipec {

/// A fault in a well-typed program that only shows once its generic code is made concrete. `what()` is the
/// whole report, for standard error; the status is 2.
class CompileError : public std::runtime_error {
 public:
  explicit CompileError(const std::string& message) : std::runtime_error("error: " + message + "\n") {}
  CompileError(Span span, const std::string& message)
      : std::runtime_error(describe_place(span) + ": error: " + message + "\n" + render_excerpt(span)) {}
};

}  // namespace pipec
