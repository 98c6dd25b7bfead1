#include "runtime/io/codecs/module/streams.h"

namespace pipec::rt {

extern "C" const Codecs* pipe_codecs() {
  static constexpr Codecs kCodecs = {make_decompressor, make_decoder, make_compressor};
  return &kCodecs;
}

}  // namespace pipec::rt
