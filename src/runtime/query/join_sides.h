// A join node as its strategies see it.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "operators/join/join_spec.h"
#include "runtime/query/exchanges.h"

namespace croupier {

// Sides are numbered as the node's inputs are.
inline constexpr int kLeft = 0;
inline constexpr int kRight = 1;

class JoinSides {
 public:
  // With `keys_as_conditions` it is a join without keys, which tests them as it does its other conditions.
  static Result<JoinSides> Of(const Plan& plan, const EvalContext& context, bool keys_as_conditions);

  const Plan& plan() const { return *plan_; }
  const std::vector<ColumnId>& keys(int side) const { return keys_[side]; }
  // The keys in which a null matches nothing.
  std::vector<ColumnId> StrictKeys(int side) const;
  // The join with this side as its table.
  const JoinSpecPtr& Building(int side) const { return specs_[side]; }
  // Whether the rows of this side can be dropped early if the other side lacks their keys.
  bool DropsUnmatched(int side) const {
    return !keys(side).empty() && lone(side) != LoneRows::kUnmatched && StrictKeys(side) == keys(side);
  }
  LoneRows lone(int side) const { return specs_[side]->build.lone; }

  // The better side to hold, given their sizes.
  int SmallerSide(const RowsAndBytes& left, const RowsAndBytes& right) const;

  // Adds the join's step and estimates, and says what clustering its output has if its `side` had
  // `clustering`.
  void Finish(Relation& joined, std::string_view strategy, std::array<StepPtr, 2> inputs) const;
  std::optional<Clustering> ClusteringAfter(std::optional<Clustering> clustering, int side) const;

 private:
  const Plan* plan_ = nullptr;
  std::array<std::vector<ColumnId>, 2> keys_;
  std::array<JoinSpecPtr, 2> specs_;
};

inline const char* SideName(int side) { return side == kLeft ? "left" : "right"; }

// One side of a shuffled join: its rows and, once they have been shuffled, that exchange.
struct JoinInput {
  Relation rows;
  std::optional<Exchanged> exchanged;
  // Of the keys that it was shuffled by, if the other side may be filtered by them.
  std::shared_ptr<const BloomFilter> keys;

  RowsAndBytes size() const { return exchanged ? exchanged->size() : rows.size(); }
};

// How the splits of a shuffled join are joined.
struct SplitJoin {
  bool merges = false;
  std::optional<int> build_side;  // else the smaller one of each split
};

// Shuffles a side by the join's keys, unless it is clustered so that the other side could follow it.
Status ShuffleUnlessClustered(const Query& query, const JoinSides& join, int side, JoinInput& input,
                              const RowsAndBytes& other);

// Brings the sides to one partitioning, shuffling only what it must, and joins them split by split.
Result<Relation> JoinShuffled(const Query& query, const JoinSides& join, std::array<JoinInput, 2> inputs,
                              SplitJoin method);

// Joins each split of `probe` with all of `build`. REQUIRES: one probe split, or no lone build rows.
void ApplyReplicatedJoin(Relation& probe, Relation build, const JoinSides& join, int build_side);

}  // namespace croupier
