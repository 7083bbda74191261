// A query's rows, kept for later queries together with how they are arranged.
#pragma once

#include <string>

#include "runtime/query/relation.h"
#include "runtime/query/run_query.h"

namespace croupier {

// Runs the last stage and keeps its rows, in memory or spilled, with the same splits and order.
Result<SourcePtr> KeepRows(Job& job, std::string name, const QueryResult& result);

bool AreKeptRows(const SplitSource& source);

// If `source` comes from KeepRows, tells `rows`, which has all its columns, how they are arranged.
void RecallArrangement(const SplitSource& source, Relation& rows);

}  // namespace croupier
