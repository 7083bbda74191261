// Sums, and the least or greatest of numbers: states of one number, into which each value is folded.
#include <arrow/type_traits.h>

#include <array>
#include <cmath>
#include <limits>

#include "columns/engine_types.h"
#include "columns/gather.h"
#include "columns/raw_bytes.h"
#include "columns/spark_text.h"
#include "columns/spark_types.h"
#include "columns/value_text.h"
#include "expression/kernels/bits.h"
#include "operators/aggregate/accumulator_kinds.h"

namespace croupier {
namespace {

using Wide = __int128_t;

// An operation's Fold returns whether it overflowed.
template <typename T>
struct Plus {
  using State = T;
  static constexpr T kEmpty = 0;

  static bool Fold(T& sum, T value) {
    if constexpr (std::is_floating_point_v<T>) {
      sum += value;
      return false;
    } else {
      return __builtin_add_overflow(sum, value, &sum);
    }
  }
};

struct WrappingPlus : Plus<int64_t> {
  static bool Fold(int64_t& sum, int64_t value) {
    Plus::Fold(sum, value);
    return false;
  }
};

// A sum that has overflowed stays at a value that no decimal has.
struct StickyPlus : Plus<Wide> {
  static constexpr Wide kLost = Wide{INT64_MIN} << 64;

  static bool Fold(Wide& sum, Wide value) {
    const bool was_lost = (sum >> 64 == INT64_MIN) | (value >> 64 == INT64_MIN);
    if (Plus::Fold(sum, value) | was_lost) [[unlikely]]
      sum = kLost;
    return false;
  }
};

template <typename T, bool kGreatest>
struct Extreme {
  using State = T;

  // NaN is above every other value.
  static constexpr T Last() {
    if constexpr (std::is_floating_point_v<T>) {
      return kGreatest ? -std::numeric_limits<T>::infinity() : std::numeric_limits<T>::quiet_NaN();
    } else {
      constexpr T kMost = (T{1} << (8 * sizeof(T) - 2)) - 1 + (T{1} << (8 * sizeof(T) - 2));
      return kGreatest ? -kMost - 1 : kMost;
    }
  }
  static constexpr T kEmpty = Last();

  static bool Less(T a, T b) {
    if constexpr (std::is_floating_point_v<T>) return a < b || (std::isnan(b) && !std::isnan(a));
    return a < b;
  }

  static bool Fold(T& best, T value) {
    best = (kGreatest ? Less(best, value) : Less(value, best)) ? value : best;
    return false;
  }
};

template <typename Operation>
class Fold : public Accumulator {
 public:
  using State = typename Operation::State;

  explicit Fold(TypePtr state_type) : state_type_(std::move(state_type)) {}

  std::vector<TypePtr> state_types() const override { return {state_type_}; }
  int64_t bytes() const override { return states_.capacity_bytes() + seen_.capacity_bytes(); }

  void Grow(uint32_t groups) override {
    GrowStates(states_, groups, Operation::kEmpty);
    GrowStates(seen_, groups, false);
  }

  void Add(Columns arguments, Groups groups) override { FoldValues<State>(arguments[0], groups); }
  void Merge(Columns states, Groups groups) override { FoldValues<State>(states[0], groups); }

  void Combine(std::span<const Combination> combinations) override {
    for (const auto [to, earlier, later] : combinations) {
      State state = states_[earlier];
      overflowed_ |= Operation::Fold(state, states_[later]);
      states_[to] = state;
      seen_[to] = seen_[earlier] || seen_[later];
    }
  }

  Result<std::vector<Column>> States(uint32_t first, uint32_t count) override {
    ARROW_ASSIGN_OR_RAISE(Column states, Output<State>(state_type_, first, count));
    return std::vector{std::move(states)};
  }

  Result<Column> Results(uint32_t first, uint32_t count) override {
    return Output<State>(state_type_, first, count);
  }

 protected:
  static Status Overflow(const arrow::DataType& type) {
    return Status::Invalid("[ARITHMETIC_OVERFLOW] a sum overflows ", SparkTypeName(type),
                           "; cast its argument to a wider type, such as DOUBLE");
  }

  template <typename T>
  Result<Column> Output(const TypePtr& type, uint32_t first, uint32_t count) const {
    if (overflowed_) return Overflow(*type);
    const bool* seen = seen_.data() + first;
    const bool all_seen = std::memchr(seen, 0, count) == nullptr;
    return ColumnOf(type, count, all_seen ? nullptr : BitmapOf(count, [&](size_t i) { return seen[i]; }),
                    [states = states_.data() + first](size_t i) { return static_cast<T>(states[i]); });
  }

  std::span<State> states() { return states_; }
  std::span<bool> seen() { return seen_; }

  template <typename Value>
  void FoldValues(const Column& encoded, Groups groups) {
    const Column column = Decode(encoded);
    const uint8_t* values = FixedValues(*column);
    State* states = states_.data();
    bool* seen = seen_.data();
    bool overflowed = false;
    ForEachValid(*column, [&, group_of = groups.data()](int64_t row) {
      const uint32_t group = group_of[row];
      overflowed |= Operation::Fold(states[group], Load<Value>(values + row * sizeof(Value)));
      seen[group] = true;
    });
    overflowed_ |= overflowed;
  }

 private:
  TypePtr state_type_;
  PoolArray<State> states_{0};
  PoolArray<bool> seen_{0};
  bool overflowed_ = false;
};

auto FitsDigits(const arrow::DataType& decimal) {
  return [bound = PowerOfTen(DigitsOf(decimal).precision)](Wide sum) { return -bound < sum && sum < bound; };
}

// Adds in 128 bits, and holds only the result to its type's digits.
class DecimalSum : public Fold<Plus<Wide>> {
 public:
  explicit DecimalSum(TypePtr result)
      : Fold(DecimalType(kMaxDecimalDigits, DigitsOf(*result).scale)), result_(std::move(result)) {}

  Result<Column> Results(uint32_t first, uint32_t count) override {
    if (!std::ranges::all_of(states().subspan(first, count), FitsDigits(*result_))) return Overflow(*result_);
    return result_->byte_width() == sizeof(Wide) ? Output<Wide>(result_, first, count)
                                                 : Output<int64_t>(result_, first, count);
  }

 private:
  TypePtr result_;
};

// The state of a sum of 64-bit decimals travels as its low word and its carries, which are nearly always 0.
class NarrowDecimalSum final : public DecimalSum {
 public:
  using DecimalSum::DecimalSum;

  std::vector<TypePtr> state_types() const override { return {arrow::int64(), arrow::int64()}; }
  void Add(Columns arguments, Groups groups) override { FoldValues<int64_t>(arguments[0], groups); }

  void Merge(Columns words, Groups groups) override {
    FoldValues<int64_t>(words[0], groups);
    const Column carries = Decode(words[1]);
    ForEachValid(*carries, [&, values = carries->GetValues<int64_t>(1)](int64_t row) {
      if (values[row] != 0) states()[groups[row]] += Wide{values[row]} << 64;
    });
  }

  Result<std::vector<Column>> States(uint32_t first, uint32_t count) override {
    ARROW_ASSIGN_OR_RAISE(Column low, Output<int64_t>(arrow::int64(), first, count));
    Column carries = ColumnOf(arrow::int64(), count, nullptr, [sums = states().data() + first](size_t i) {
      return static_cast<int64_t>((sums[i] - static_cast<int64_t>(sums[i])) >> 64);
    });
    return std::vector{std::move(low), EncodedIfConstant(std::move(carries))};
  }
};

class LenientDecimalSum final : public Fold<StickyPlus> {
 public:
  explicit LenientDecimalSum(const TypePtr& result) : Fold(result), result_(result) {}

  std::vector<TypePtr> state_types() const override { return {result_, arrow::boolean()}; }

  void Add(Columns arguments, Groups groups) override {
    const bool wide = ValueType(*arguments[0])->byte_width() == sizeof(Wide);
    wide ? FoldValues<Wide>(arguments[0], groups) : FoldValues<int64_t>(arguments[0], groups);
  }

  void Merge(Columns parts, Groups groups) override {
    const Column sums = Decode(parts[0]);
    Bits filled = Bits::Holding(false, *Decode(parts[1]), sums->length);
    const Bits valid = Bits::Valid(*sums, sums->length);
    Bits lost = filled.Copy();
    lost -= valid;
    filled &= valid;
    Add(std::array{WithValidity(sums, std::move(filled))}, groups);
    for (const uint32_t row : lost.Rows()) {
      states()[groups[row]] = StickyPlus::kLost;
      seen()[groups[row]] = true;
    }
  }

  Result<std::vector<Column>> States(uint32_t first, uint32_t count) override {
    BufferPtr empty = BitmapOf(count, [seen = seen().data() + first](size_t i) { return !seen[i]; });
    return std::vector{Sums(first, count, true),
                       MakeColumn(arrow::boolean(), count, {nullptr, std::move(empty)})};
  }

  Result<Column> Results(uint32_t first, uint32_t count) override { return Sums(first, count, false); }

 private:
  Column Sums(uint32_t first, uint32_t count, bool empty_is_zero) {
    const Wide* sums = states().data() + first;
    BufferPtr valid = BitmapOf(count, [=, fits = FitsDigits(*result_), seen = seen().data() + first](
                                          size_t i) { return fits(sums[i]) && (empty_is_zero || seen[i]); });
    if (result_->byte_width() == sizeof(Wide))
      return ColumnOf(result_, count, std::move(valid), [=](size_t i) { return sums[i]; });
    return ColumnOf(result_, count, std::move(valid),
                    [=](size_t i) { return static_cast<int64_t>(sums[i]); });
  }

  TypePtr result_;
};

template <typename T>
AccumulatorPtr MakeExtreme(AggregateKind kind, const TypePtr& type) {
  if (kind == AggregateKind::kMax) return std::make_unique<Fold<Extreme<T, true>>>(type);
  return std::make_unique<Fold<Extreme<T, false>>>(type);
}

}  // namespace

AccumulatorPtr MakeSum(const TypePtr& argument, TypePtr result, SumOverflow overflow) {
  if (overflow == SumOverflow::kWraps) return std::make_unique<Fold<WrappingPlus>>(argument);
  if (overflow == SumOverflow::kGivesNull) return std::make_unique<LenientDecimalSum>(result);
  if (argument->id() == arrow::Type::DECIMAL64) return std::make_unique<NarrowDecimalSum>(std::move(result));
  if (arrow::is_decimal(argument->id())) return std::make_unique<DecimalSum>(std::move(result));
  if (argument->id() == arrow::Type::INT64) return std::make_unique<Fold<Plus<int64_t>>>(argument);
  return std::make_unique<Fold<Plus<double>>>(argument);
}

AccumulatorPtr MakeNumericExtreme(AggregateKind kind, const TypePtr& type) {
  switch (type->id()) {
    case arrow::Type::INT32:
    case arrow::Type::DATE32:
      return MakeExtreme<int32_t>(kind, type);
    case arrow::Type::INT64:
    case arrow::Type::TIMESTAMP:
    case arrow::Type::DECIMAL64:
      return MakeExtreme<int64_t>(kind, type);
    case arrow::Type::DECIMAL128:
      return MakeExtreme<Wide>(kind, type);
    case arrow::Type::DOUBLE:
      return MakeExtreme<double>(kind, type);
    default:
      return nullptr;
  }
}

}  // namespace croupier
