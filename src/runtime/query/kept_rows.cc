#include "runtime/query/kept_rows.h"

#include "columns/forwarding_source.h"
#include "plan/adaptive.h"
#include "runtime/exchange.h"

namespace croupier {
namespace {

struct KeptRows final : ForwardingSource {
  KeptRows(SourcePtr rows, const QueryResult& result)
      : ForwardingSource(std::move(rows)), fixed_splits(result.fixed_splits), hashed_by(result.hashed_by) {}

  const bool fixed_splits;
  const std::vector<int> hashed_by;
};

}  // namespace

Result<SourcePtr> KeepRows(Job& job, std::string name, const QueryResult& result) {
  ARROW_ASSIGN_OR_RAISE(SourcePtr rows, Materialize(job, std::move(name), result.source));
  return std::make_shared<KeptRows>(std::move(rows), result);
}

bool AreKeptRows(const SplitSource& source) { return dynamic_cast<const KeptRows*>(&source) != nullptr; }

void RecallArrangement(const SplitSource& source, Relation& rows) {
  const auto* kept = dynamic_cast<const KeptRows*>(&source);
  if (kept == nullptr) return;
  rows.fixed_splits = kept->fixed_splits;
  if (kept->hashed_by.empty()) return;
  std::vector<ColumnId> keys;
  keys.reserve(kept->hashed_by.size());
  for (const int column : kept->hashed_by) keys.push_back(rows.columns[column].id);
  rows.clustering =
      Clustering::By(keys, Clustering::Hash::kSpark, TaskPerPartition(rows.num_splits()).split_ends);
}

}  // namespace croupier
