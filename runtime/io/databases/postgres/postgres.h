#pragma once

#include "runtime/io/databases/database.h"

namespace pipec::rt::postgres {

class Postgres : public Database {
 public:
  std::unique_ptr<Source> make_source(TableQuery query) const override;
  void save(const NodePtr& rows, const TableSave& save) const override;
};

}  // namespace pipec::rt::postgres
