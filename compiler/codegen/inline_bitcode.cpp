// ccache:disable, since it does not see what is embedded.
#include "compiler/codegen/inline_bitcode.h"

namespace pipec::codegen {

std::string_view inline_bitcode() {
  alignas(8) static constexpr unsigned char kBytes[] = {
#embed "inline_natives.bc"
  };
  return {reinterpret_cast<const char*>(kBytes), sizeof kBytes};
}

}  // namespace pipec::codegen
