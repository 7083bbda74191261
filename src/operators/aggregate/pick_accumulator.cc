// The functions whose result is one of the group's own values: first and last, and min and max of any type.
// Within a batch a state only points at a row. The rows that are still picked at its end are then copied.
#include <string_view>

#include "columns/key_hash.h"
#include "columns/raw_bytes.h"
#include "columns/row_numbers.h"
#include "operators/aggregate/accumulator_kinds.h"
#include "operators/aggregate/value_store.h"

namespace croupier {
namespace {

// Most comparisons are settled within a few words, sooner than a call to memcmp returns.
inline bool BytesLess(std::string_view a, std::string_view b) {
  const size_t same = CommonPrefix(a, b);
  if (same == b.size()) return false;
  return same == a.size() || static_cast<uint8_t>(a[same]) < static_cast<uint8_t>(b[same]);
}

class Pick final : public Accumulator {
 public:
  Pick(const AggregateFunction& function, TypePtr type)
      : kind_(function.kind),
        compares_(kind_ == AggregateKind::kMin || kind_ == AggregateKind::kMax),
        takes_nulls_(!compares_ && !function.ignore_nulls),
        values_(std::move(type)) {}

  // A null value can be a pick, and then a second column tells it from none.
  std::vector<TypePtr> state_types() const override {
    return takes_nulls_ ? std::vector{values_.type(), arrow::int8()} : std::vector{values_.type()};
  }
  int64_t bytes() const override { return states_.capacity_bytes() + values_.bytes() + key_bytes_; }
  void Grow(uint32_t groups) override { GrowStates(states_, groups, State{}); }

  void Add(Columns arguments, Groups groups) override {
    Offer(arguments[0], takes_nulls_ ? nullptr : arguments[0], groups);
  }
  void Merge(Columns states, Groups groups) override { Offer(states[0], states.back(), groups); }

  void Combine(std::span<const Combination> combinations) override {
    for (const auto [to, earlier, later] : combinations) {
      const State& other = states_[later];
      states_[to] =
          other.value != kNullRow && Replaces(other.key(), states_[earlier]) ? other : states_[earlier];
    }
  }

  Result<std::vector<Column>> States(uint32_t first, uint32_t count) override {
    std::vector states = {Values(first, count)};
    if (takes_nulls_) {
      BufferPtr picked = BitmapOf(count, [&](size_t i) { return states_[first + i].value != kNullRow; });
      states.push_back(ColumnOf(arrow::int8(), count, std::move(picked), [](size_t) { return int8_t{0}; }));
    }
    return states;
  }

  Result<Column> Results(uint32_t first, uint32_t count) override { return Values(first, count); }

 private:
  // Marks a state's value as a row of the batch being added.
  static constexpr uint32_t kInBatch = 1U << 31;

  struct State {
    const char* key_data = nullptr;
    uint32_t key_size = 0;
    uint32_t value = kNullRow;

    std::string_view key() const { return {key_data, key_size}; }
  };

  bool Replaces(std::string_view key, const State& state) const {
    if (state.value == kNullRow) return true;
    if (!compares_) return kind_ == AggregateKind::kLast;
    return kind_ == AggregateKind::kMax ? BytesLess(state.key(), key) : BytesLess(key, state.key());
  }

  // Rows count where `present` is not null, or all of them if there is no such column.
  void Offer(const Column& column, const Column& present, Groups groups) {
    RowNumbers changed(0);
    const auto offer_all = [&](auto key_of) {
      const auto offer = [&, states = states_.data()](int64_t row) {
        State& state = states[groups[row]];
        const std::string_view key = key_of(row);
        if (!Replaces(key, state)) return;
        if (state.value == kNullRow || state.value < kInBatch) changed.push_back(groups[row]);
        state = {key.data(), static_cast<uint32_t>(key.size()), kInBatch | static_cast<uint32_t>(row)};
      };
      if (present != nullptr) return ForEachValid(*present, offer);
      for (int64_t row = 0; row < column->length; ++row) offer(row);
    };
    if (compares_) {
      const Column keys = KeyBytes(column);
      offer_all([values = ByteValues(*keys)](int64_t row) { return values[row]; });
    } else {
      offer_all([](int64_t) { return std::string_view(); });
    }
    if (changed.empty()) return;
    RowNumbers rows(changed.size());
    for (size_t i = 0; i < rows.size(); ++i) rows[i] = states_[changed[i]].value & ~kInBatch;
    Keep(column, rows, changed);
    if (values_.bytes() > 2 * live_bytes_ + 4 * std::ssize(states_) + 16 * kKiB) DropReplacedValues();
  }

  // Makes the rows of `column` the picks of these groups.
  void Keep(const Column& column, std::span<const uint32_t> rows, Groups groups) {
    const uint32_t first = values_.size();
    const Column kept = values_.Append(column, rows);
    for (uint32_t i = 0; i < groups.size(); ++i) states_[groups[i]].value = first + i;
    if (!compares_) return;
    const Column& keys = keys_.emplace_back(KeyBytes(kept));
    if (keys != kept) key_bytes_ += RetainedBytes({keys->length, {keys}});
    const ByteValues key_values(*keys);
    for (uint32_t i = 0; i < groups.size(); ++i) states_[groups[i]].key_data = key_values[i].data();
  }

  void DropReplacedValues() {
    const RowNumbers picked =
        RowsWhere(std::ssize(states_), [&](uint32_t group) { return states_[group].value != kNullRow; });
    RowNumbers numbers(picked.size());
    for (size_t i = 0; i < picked.size(); ++i) numbers[i] = states_[picked[i]].value;
    keys_.clear();
    key_bytes_ = 0;
    const Column live = values_.Read(numbers);
    values_ = ValueStore(values_.type());
    Keep(live, RowSequence(0, live->length), picked);
    live_bytes_ = values_.bytes();
  }

  Column Values(uint32_t first, uint32_t count) {
    RowNumbers numbers(count);
    for (uint32_t i = 0; i < count; ++i) numbers[i] = states_[first + i].value;
    return values_.Read(numbers);
  }

  const AggregateKind kind_;
  const bool compares_;
  const bool takes_nulls_;
  PoolArray<State> states_;
  ValueStore values_;
  std::vector<Column> keys_;  // what the states' keys point into
  int64_t key_bytes_ = 0;
  int64_t live_bytes_ = 0;
};

}  // namespace

AccumulatorPtr MakePick(const AggregateFunction& function, TypePtr type) {
  return std::make_unique<Pick>(function, std::move(type));
}

}  // namespace croupier
