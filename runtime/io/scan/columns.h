// Matching the fields of a record to the columns of a file or a table.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/abi/type.h"

namespace pipec::rt {

inline constexpr int kNoColumn = -1;
inline constexpr int kSeveralColumns = -2;

/// A name without its letter case, spaces, `_` and `-`.
std::string loose_name(std::string_view name);

/// For each field, the column of exactly its name, or else the unclaimed one of the same loose name, or else
/// kNoColumn or kSeveralColumns.
std::vector<int> find_columns(const Type* record, std::span<const std::string> columns);

/// As `find_columns`, but only an Option may be left with kNoColumn, and only if no unclaimed column has
/// nearly its name. Otherwise it fails, naming `origin` (a file, say) and listing its columns. A field that
/// is marked in `supplied` gets its value elsewhere, and needs no column.
std::vector<int> match_columns(const Type* record, std::span<const std::string> columns,
                               std::string_view origin, const std::vector<bool>& supplied = {});

/// A record's field by its name, and a tuple's as `_1`.
std::string field_name(const Type* type, std::size_t field);

}  // namespace pipec::rt
