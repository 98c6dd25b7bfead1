#pragma once

#include "runtime/io/save/table_writer.h"
#include "runtime/schedule/node.h"

namespace pipec::rt {

/// Each partition writes a part in each of its folders, which makes a swarm of tiny files if every partition
/// has rows for many. Where a sample shows that, the node that this gives brings the rows of a folder
/// together first. Either way they keep their order. `layout` must outlive it.
NodePtr gather_folders(const NodePtr& rows, const TableLayout& layout, Site site);

}  // namespace pipec::rt
