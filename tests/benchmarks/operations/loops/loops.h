// Plain C++ for the operations that no other engine has: the standard library, and no checks for overflow.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

using Int = std::int64_t;

/// The columns that the loops read.
struct Table {
  std::vector<Int> id;
  std::vector<Int> v;
  std::vector<double> x;
  std::vector<std::string> line;

  Int size() const { return std::ssize(id); }
};

/// Loops by the names of their operations. Each gives the number that Pipe must give too.
using Loops = std::map<std::string, std::function<double()>>;

Loops loops_on_rows(const Table& table);
Loops loops_on_large_values(Int size);
