// sequence, over integers, dates and timestamps.
#include "expression/coercion.h"
#include "expression/functions/wall_clock.h"
#include "expression/kernels/nested.h"
#include "expression/kernels/value_kernel.h"

namespace croupier {
namespace {

using arrow::Type;

Result<ExprPtr> BindSequence(const Function& function, Args args) {
  const bool numbers = IsIntegral(*args[0]->type()) || IsIntegral(*args[1]->type());
  ARROW_ASSIGN_OR_RAISE(const TypePtr type, Unify(std::span(args).first(numbers ? args.size() : 2)));
  if (!IsIntegral(*type) && !IsDateOrTimestamp(*type))
    return Status::TypeError("it takes integers, dates or timestamps");
  if (!numbers && args.size() == 3) {
    if (!IsInterval(*args[2]->type())) return Status::TypeError("the step must be an interval");
    if (type->id() == Type::DATE32 && FieldsOf(*args[2]->type()).last > IntervalField::kDay) {
      return Status::TypeError("the step between dates must be days, months or years");
    }
  }
  return function.Of(std::move(args), arrow::list(type));
}

class SequenceKernel {
 public:
  SequenceKernel(const Expr& call, WallClock clock)
      : clock_(std::move(clock)),
        type_(TypeId(call.args()[0])),
        in_months_(call.args().size() == 3 && TypeId(call.args()[2]) == Type::INTERVAL_MONTHS) {}

  Result<Column> operator()(const KernelCall& call) {
    std::vector<Column> bounds;
    for (const Column& arg : call.args) {
      ARROW_ASSIGN_OR_RAISE(bounds.emplace_back(), convert_(call.Of(arg, arrow::int64())));
    }
    const int64_t unit = type_ == Type::DATE32 || type_ == Type::TIMESTAMP ? kMicrosPerDay : 1;
    ResultRows valid(call);
    PoolArray<int32_t> offsets(call.rows + 1, 0);
    PoolArray<int64_t> values(0);
    for (int64_t row = 0; row < call.rows; ++row) {
      const auto bound = [&](int i) { return RowReader<int64_t>(*bounds[i])[row]; };
      const int64_t step = bounds.size() == 3 ? bound(2) : bound(0) <= bound(1) ? unit : -unit;
      const Fault fault =
          valid[row] ? Append(bound(0), bound(1), step, call.max_bytes / 8, values) : Fault::kNone;
      if (fault != Fault::kNone) return RowError(call, row, fault);
      offsets[row + 1] = static_cast<int32_t>(values.size());
    }
    const Column wide = MakeColumn(arrow::int64(), offsets.back(), {nullptr, values.Finish()});
    ARROW_ASSIGN_OR_RAISE(Column items, convert_(call.Of(wide, call.type->field(0)->type())));
    return MakeColumn(call.type, call.rows, {valid.Finish(), offsets.Finish()}, {std::move(items)});
  }

 private:
  Fault Append(int64_t start, int64_t stop, int64_t step, int64_t max_values, PoolArray<int64_t>& values) {
    if (start != stop && (step == 0 || (step > 0) != (start < stop))) return Fault::kOutOfRange;
    Checked<int64_t> value = start;
    for (int64_t i = 1; value.fault == Fault::kNone && (step > 0 ? value.value <= stop : value.value >= stop);
         ++i) {
      if (std::ssize(values) >= max_values) return Fault::kTooLarge;
      values.push_back(value.value);
      if (value.value == stop) break;
      value = Advance(start, step, i);
    }
    return Fault::kNone;
  }

  // From the start each time, so that the 31st comes back after a short month.
  Checked<int64_t> Advance(int64_t start, int64_t step, int64_t steps) {
    if (type_ == Type::DATE32)
      return in_months_ ? AddMonthsToDate(start, step * steps) : start + step / kMicrosPerDay * steps;
    if (type_ != Type::TIMESTAMP) return MultiplyAdd(step, steps, start);
    if (in_months_) return clock_.AddMonths(start, step * steps);
    const int64_t rest = step % kMicrosPerDay;
    const Checked<int64_t> days = MultiplyAdd(step - rest, steps);
    const Checked<int64_t> moved = days.fault == Fault::kNone ? clock_.AddDayTime(start, days.value) : days;
    return moved.fault == Fault::kNone ? MultiplyAdd(rest, steps, moved.value) : moved;
  }

  WallClock clock_;
  Type::type type_;
  bool in_months_;
  Kernel convert_ = ValueKernel([](int64_t value) { return value; });
};

}  // namespace

void AddSequence(FunctionCatalog& catalog) {
  catalog.Add(
      "sequence", {2, 3, BindSequence},
      [](const Expr& call, const EvalContext& context) -> Result<Kernel> {
        ARROW_ASSIGN_OR_RAISE(WallClock clock, WallClock::For(*call.args()[0]->type(), context));
        return SequenceKernel(call, std::move(clock));
      },
      kMayFail);
}

}  // namespace croupier
