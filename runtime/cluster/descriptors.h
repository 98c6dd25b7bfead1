#pragma once

#include <string_view>

namespace pipec::rt {

/// Has the kernel end the connection once the other host has not answered for a minute.
void watch_host(int socket);

/// Writes all of `bytes` to a file or a socket. Gives false, with errno set, if it cannot.
bool write_fully(int descriptor, std::string_view bytes);

}  // namespace pipec::rt
