#pragma once

#include <string>
#include <string_view>
#include <utility>

namespace pipec::rt {

/// An open file of this machine, or -1.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(other.release()) {}
  Descriptor& operator=(Descriptor other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  /// Fails with "cannot `verb` `path`".
  static Descriptor open(const std::string& path, int flags, std::string_view verb);

  int get() const { return number_; }
  int release() { return std::exchange(number_, -1); }
  explicit operator bool() const { return number_ >= 0; }

  /// `path` is for the message.
  void write_all(std::string_view bytes, const std::string& path) const;

 private:
  int number_;
};

/// Throws a JobError of the form "cannot `verb` `path`: " and what errno says.
[[noreturn]] void fail_with_errno(std::string_view verb, const std::string& path);

}  // namespace pipec::rt
