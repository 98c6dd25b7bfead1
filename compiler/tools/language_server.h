#pragma once

namespace pipec {

/// Speaks the Language Server Protocol on standard input and output until the editor ends it. Gives the exit
/// status.
int serve_language();

}  // namespace pipec
