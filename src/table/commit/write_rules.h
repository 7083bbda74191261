// What each write mode allows, and which of a table's files it replaces.
#pragma once

#include <vector>

#include "table/commit/table_claim.h"
#include "table/commit/table_commit.h"
#include "table/commit/table_listing.h"

namespace croupier {

// What can be told before anything is written.
Status CheckWrite(Job& job, const Location& table, const TableListing& listing, const CommitOptions& options);

// Fails if the staged files would not form one table with those that stay.
Result<TableClaim::Change> PlanWrite(Job& job, const TableClaim& claim, const TableListing& listing,
                                     const CommitOptions& options, const std::vector<WrittenFile>& files);

}  // namespace croupier
