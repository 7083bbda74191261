// count, and the statistics that divide by one: avg, variance and standard deviation.
#include <cmath>

#include "columns/engine_types.h"
#include "columns/gather.h"
#include "columns/spark_types.h"
#include "expression/calls.h"
#include "expression/evaluator.h"
#include "operators/aggregate/accumulator_kinds.h"

namespace croupier {
namespace {

class Count final : public Accumulator {
 public:
  std::vector<TypePtr> state_types() const override { return {arrow::int64()}; }
  int64_t bytes() const override { return counts_.capacity_bytes(); }
  void Grow(uint32_t groups) override { GrowStates(counts_, groups, int64_t{0}); }

  void Add(Columns arguments, Groups groups) override {
    std::vector<Validity> nullable;
    for (const Column& argument : arguments) {
      if (argument->GetNullCount() == argument->length) return;
      if (argument->GetNullCount() > 0) nullable.emplace_back(*argument);
    }
    int64_t* counts = counts_.data();
    if (nullable.empty()) {
      for (const uint32_t group : groups) ++counts[group];
      return;
    }
    for (size_t row = 0; row < groups.size(); ++row) {
      int64_t counted = 1;
      for (const Validity& valid : nullable) counted &= int64_t{GetBit(valid.bits, valid.offset + row)};
      counts[groups[row]] += counted;
    }
  }

  void Merge(Columns states, Groups groups) override {
    const Column column = Decode(states[0]);
    ForEachValid(*column, [counts = counts_.data(), values = column->GetValues<int64_t>(1),
                           groups](int64_t row) { counts[groups[row]] += values[row]; });
  }

  void Combine(std::span<const Combination> combinations) override {
    for (const auto [to, earlier, later] : combinations) counts_[to] = counts_[earlier] + counts_[later];
  }

  Result<std::vector<Column>> States(uint32_t first, uint32_t count) override {
    return std::vector{EncodedIfConstant(Counts(first, count))};
  }
  Result<Column> Results(uint32_t first, uint32_t count) override { return Counts(first, count); }

  Column Counts(uint32_t first, uint32_t count) const {
    return ColumnOf(arrow::int64(), count, nullptr,
                    [counts = counts_.data() + first](size_t i) { return counts[i]; });
  }

 private:
  PoolArray<int64_t> counts_;
};

class Average final : public Accumulator {
 public:
  Average(const TypePtr& argument, TypePtr result)
      : sum_(MakeSum(argument, IsDecimal(*argument)
                                   ? DecimalType(kMaxDecimalDigits, DigitsOf(*argument).scale)
                                   : argument)),
        result_(std::move(result)) {}

  std::vector<TypePtr> state_types() const override {
    std::vector<TypePtr> types = sum_->state_types();
    types.push_back(arrow::int64());
    return types;
  }
  int64_t bytes() const override { return sum_->bytes() + count_.bytes(); }

  void Grow(uint32_t groups) override {
    sum_->Grow(groups);
    count_.Grow(groups);
  }
  void Add(Columns arguments, Groups groups) override {
    sum_->Add(arguments, groups);
    count_.Add(arguments, groups);
  }
  void Merge(Columns states, Groups groups) override {
    sum_->Merge(states.first(states.size() - 1), groups);
    count_.Merge(states.last(1), groups);
  }
  void Combine(std::span<const Combination> combinations) override {
    sum_->Combine(combinations);
    count_.Combine(combinations);
  }

  Result<std::vector<Column>> States(uint32_t first, uint32_t count) override {
    ARROW_ASSIGN_OR_RAISE(std::vector<Column> states, sum_->States(first, count));
    states.push_back(EncodedIfConstant(count_.Counts(first, count)));
    return states;
  }

  Result<Column> Results(uint32_t first, uint32_t count) override {
    ARROW_ASSIGN_OR_RAISE(const Column sums, sum_->Results(first, count));
    const Column counts = count_.Counts(first, count);
    if (!IsDecimal(*result_)) {
      return ColumnOf(result_, count, sums->buffers[0],
                      [sum = sums->GetValues<double>(1), rows = counts->GetValues<int64_t>(1)](size_t i) {
                        return sum[i] / static_cast<double>(rows[i]);
                      });
    }
    ARROW_ASSIGN_OR_RAISE(ExprPtr quotient, DivideToDecimal(Expr::ColumnRef(0, sums->type),
                                                            Expr::ColumnRef(1, counts->type), result_));
    ARROW_ASSIGN_OR_RAISE(const auto evaluator, Evaluator::Make({std::move(quotient)}, {}));
    ARROW_ASSIGN_OR_RAISE(const Batch averages, evaluator->Project({count, {sums, counts}}));
    return averages.columns[0];
  }

 private:
  AccumulatorPtr sum_;
  Count count_;
  TypePtr result_;
};

// Welford's update and Chan's merge, as in Spark, which stay accurate where a sum of squares would not.
class Variance final : public Accumulator {
 public:
  explicit Variance(AggregateKind kind)
      : sample_(kind == AggregateKind::kStddevSamp || kind == AggregateKind::kVarSamp),
        root_(kind == AggregateKind::kStddevSamp || kind == AggregateKind::kStddevPop) {}

  std::vector<TypePtr> state_types() const override {
    return {arrow::float64(), arrow::float64(), arrow::float64()};
  }
  int64_t bytes() const override { return states_.capacity_bytes(); }
  void Grow(uint32_t groups) override { GrowStates(states_, groups, Moments{}); }

  void Add(Columns arguments, Groups groups) override {
    const Column column = Decode(arguments[0]);
    ForEachValid(*column, [&, values = column->GetValues<double>(1)](int64_t row) {
      Moments& state = states_[groups[row]];
      const double delta = values[row] - state.mean;
      const double step = delta / ++state.rows;
      state.mean += step;
      state.squares += delta * (delta - step);
    });
  }

  void Merge(Columns states, Groups groups) override {
    const Batch plain = Decode(Batch{std::ssize(groups), {states.begin(), states.end()}});
    ForEachValid(*plain.columns[0], [&](int64_t row) {
      const auto field = [&](int index) { return plain.columns[index]->GetValues<double>(1)[row]; };
      states_[groups[row]] = Merged(states_[groups[row]], {field(0), field(1), field(2)});
    });
  }

  void Combine(std::span<const Combination> combinations) override {
    for (const auto [to, earlier, later] : combinations) {
      const Moments a = states_[earlier];
      const Moments b = states_[later];
      states_[to] = a.rows == 0 ? b : b.rows == 0 ? a : Merged(a, b);
    }
  }

  Result<std::vector<Column>> States(uint32_t first, uint32_t count) override {
    std::vector<Column> columns;
    for (const auto field : {&Moments::rows, &Moments::mean, &Moments::squares}) {
      columns.push_back(
          ColumnOf(arrow::float64(), count, nullptr, [&](size_t i) { return states_[first + i].*field; }));
    }
    return columns;
  }

  Result<Column> Results(uint32_t first, uint32_t count) override {
    const auto divisor = [&](size_t i) { return states_[first + i].rows - (sample_ ? 1 : 0); };
    return ColumnOf(arrow::float64(), count, BitmapOf(count, [&](size_t i) { return divisor(i) > 0; }),
                    [&](size_t i) {
                      const double variance = states_[first + i].squares / divisor(i);
                      return root_ ? std::sqrt(variance) : variance;
                    });
  }

 private:
  struct Moments {
    double rows = 0;
    double mean = 0;
    double squares = 0;  // of the distances from the mean
  };

  static Moments Merged(const Moments& a, const Moments& b) {
    if (a.rows + b.rows == 0) return a;
    const double delta = b.mean - a.mean;
    const double step = delta / (a.rows + b.rows);
    return {a.rows + b.rows, a.mean + step * b.rows, a.squares + b.squares + delta * step * a.rows * b.rows};
  }

  const bool sample_;
  const bool root_;
  PoolArray<Moments> states_;
};

}  // namespace

AccumulatorPtr MakeCount() { return std::make_unique<Count>(); }

AccumulatorPtr MakeAverage(const TypePtr& argument, TypePtr result) {
  return std::make_unique<Average>(argument, std::move(result));
}

AccumulatorPtr MakeVariance(AggregateKind kind) { return std::make_unique<Variance>(kind); }

}  // namespace croupier
