// The values of one column of one row group, as its pages hold them.
#pragma once

#include <parquet/statistics.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "runtime/io/parquet/module/shredding.h"

namespace pipec::rt::parquet_io {

/// It starts with a dictionary, and writes plainly once that has stopped paying.
class ValueEncoder {
 public:
  /// `type` is as a Strand's.
  static std::unique_ptr<ValueEncoder> make(const Type* type);
  virtual ~ValueEncoder() = default;

  virtual void add(const Shreds& shreds) = 0;
  /// About what `end_page` would give.
  virtual std::size_t page_bytes() const = 0;
  /// The values since the last page, valid until the next call.
  virtual std::string_view end_page() = 0;

  virtual bool uses_dictionary() const = 0;
  virtual bool dictionary_pays() const = 0;
  /// The plain size of the values since the last page, which `stop_dictionary` writes again.
  virtual std::size_t plain_bytes() const = 0;
  virtual void stop_dictionary() = 0;
  virtual std::int32_t dictionary_size() const = 0;
  virtual std::string dictionary_page() const = 0;

  virtual void set_bounds(parquet::EncodedStatistics& statistics) const = 0;
};

}  // namespace pipec::rt::parquet_io
