// collect_list and collect_set. A group's values are a linked list that runs backwards, so that a window's
// growing frames share their beginnings.
#include <algorithm>

#include "columns/key_table.h"
#include "columns/raw_bytes.h"
#include "operators/aggregate/accumulator_kinds.h"
#include "operators/aggregate/value_store.h"

namespace croupier {
namespace {

class Collect final : public Accumulator {
 public:
  Collect(AggregateKind kind, TypePtr type)
      : is_set_(kind == AggregateKind::kCollectSet), values_(std::move(type)) {}

  std::vector<TypePtr> state_types() const override { return {arrow::list(values_.type())}; }
  int64_t bytes() const override {
    return last_.capacity_bytes() + links_.capacity_bytes() + values_.bytes() + distinct_.bytes() +
           members_.bytes();
  }
  void Grow(uint32_t groups) override { GrowStates(last_, groups, kNullRow); }

  void Add(Columns arguments, Groups groups) override {
    RowNumbers rows(0);
    RowNumbers owners(0);
    ForEachValid(*arguments[0], [&](int64_t row) {
      rows.push_back(row);
      owners.push_back(groups[row]);
    });
    AddValues(arguments[0], rows, owners);
  }

  void Merge(Columns states, Groups groups) override {
    const Column lists = Decode(states[0]);
    const auto* offsets = lists->GetValues<int32_t>(1);
    RowNumbers rows(0);
    RowNumbers owners(0);
    ForEachValid(*lists, [&](int64_t row) {
      for (int32_t item = offsets[row]; item < offsets[row + 1]; ++item) {
        rows.push_back(item);
        owners.push_back(groups[row]);
      }
    });
    AddValues(lists->child_data[0], rows, owners);
  }

  void Combine(std::span<const Combination> combinations) override {
    RowNumbers added;
    // For each value of a set, the last combination that found it there already.
    std::vector<const Combination*> found_by(is_set_ ? values_.size() : 0, nullptr);
    for (const Combination& combination : combinations) {
      added.clear();
      List(last_[combination.later], added);
      uint32_t last = last_[combination.earlier];
      for (uint32_t link = last; is_set_ && link != kNullRow; link = links_[link].previous) {
        found_by[links_[link].value] = &combination;
      }
      for (const uint32_t value : added) {
        if (!is_set_ || found_by[value] != &combination) Link(last, value);
      }
      last_[combination.to] = last;
    }
  }

  Result<std::vector<Column>> States(uint32_t first, uint32_t count) override {
    return std::vector{Lists(first, count)};
  }
  Result<Column> Results(uint32_t first, uint32_t count) override { return Lists(first, count); }

 private:
  struct ListLink {
    uint32_t value;
    uint32_t previous;
  };

  void AddValues(const Column& column, std::span<const uint32_t> rows, Groups owners) {
    if (rows.empty()) return;
    if (!is_set_) {
      uint32_t value = values_.size();
      values_.Append(column, rows);
      for (const uint32_t owner : owners) Link(last_[owner], value++);
      return;
    }
    const auto count = static_cast<int64_t>(rows.size());
    const Column offered = Gather(column, rows);
    const RowNumbers values = distinct_.Insert({count, {offered}});
    if (distinct_.size() > values_.size()) values_.Append(offered, FirstRows(values, values_.size()));
    const uint32_t known = members_.size();
    const Column pairs = ColumnOf(arrow::uint64(), count, nullptr,
                                  [&](size_t i) { return uint64_t{owners[i]} << 32 | values[i]; });
    for (const uint32_t i : FirstRows(members_.Insert({count, {pairs}}), known))
      Link(last_[owners[i]], values[i]);
  }

  void Link(uint32_t& last, uint32_t value) {
    CheckFitsOffsets(std::ssize(links_));
    links_.push_back({value, last});
    last = static_cast<uint32_t>(links_.size()) - 1;
  }

  // Appends the values of the list that ends at `last`, in order.
  void List(uint32_t last, RowNumbers& values) const {
    const size_t start = values.size();
    for (uint32_t link = last; link != kNullRow; link = links_[link].previous)
      values.push_back(links_[link].value);
    std::reverse(values.begin() + start, values.end());
  }

  Column Lists(uint32_t first, uint32_t count) {
    PoolArray<int32_t> offsets(1, 0);
    RowNumbers items(0);
    for (uint32_t group = first; group < first + count; ++group) {
      List(last_[group], items);
      CheckFitsOffsets(std::ssize(items));
      offsets.push_back(static_cast<int32_t>(items.size()));
    }
    return MakeColumn(arrow::list(values_.type()), count, {nullptr, offsets.Finish()}, {values_.Read(items)});
  }

  const bool is_set_;
  RowNumbers last_;  // each group's last link
  PoolArray<ListLink> links_;
  ValueStore values_;
  // For sets: each value is stored once, and each pair of a group and a value is linked once.
  KeyTable distinct_;
  KeyTable members_;
};

}  // namespace

AccumulatorPtr MakeCollect(AggregateKind kind, TypePtr type) {
  return std::make_unique<Collect>(kind, std::move(type));
}

}  // namespace croupier
