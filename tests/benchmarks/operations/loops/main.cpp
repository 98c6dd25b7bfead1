// usage: loops TABLE.tsv ROUNDS NAME...
// Prints `timed INDEX SECONDS ANSWER` for each round of each named loop.
#include <chrono>
#include <cstdio>
#include <fstream>
#include <span>
#include <string>

#include "loops.h"

namespace {

Table read_table(const char* path) {
  Table table;
  std::ifstream file(path);
  Int id = 0;
  Int v = 0;
  double x = 0;
  for (std::string line; file >> id >> v >> x >> std::ws && std::getline(file, line);) {
    table.id.push_back(id);
    table.v.push_back(v);
    table.x.push_back(x);
    table.line.push_back(line);
  }
  return table;
}

}  // namespace

int main(int count, char** arguments) {
  const Table table = read_table(arguments[1]);
  const int rounds = std::stoi(arguments[2]);
  const std::span names(arguments + 3, arguments + count);
  Loops loops = loops_on_rows(table);
  loops.merge(loops_on_large_values(table.size()));

  for (std::size_t index = 0; index < names.size(); ++index) {
    for (int round = 0; round < rounds; ++round) {
      const auto start = std::chrono::steady_clock::now();
      const double answer = loops.at(names[index])();
      const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
      std::printf("timed %zu %.9f %.17g\n", index, taken.count(), answer);
    }
  }
}
