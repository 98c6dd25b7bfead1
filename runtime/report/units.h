// Quantities as people read them.
#pragma once

#include <string>

namespace pipec::rt {

std::string count_text(double count);      // 12.3M
std::string bytes_text(double bytes);      // 1.20 GB
std::string seconds_text(double seconds);  // 45 ms, 2.3 s, 4 min 10 s

}  // namespace pipec::rt
