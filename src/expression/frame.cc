#include "expression/frame.h"

#include "columns/gather.h"

namespace croupier {
namespace {

using Form = ExprNode::Form;

bool IsNullConstant(const Column& column) { return column->length == 1 && !Bits::Valid(*column, 1)[0]; }

Bits LookUpBits(const Bits& by_entry, const arrow::ArrayData& encoded) {
  const int64_t null_entry = by_entry.size() - 1;
  PoolArray<uint8_t> table(null_entry);
  for (int64_t i = 0; i < null_entry; ++i) table[i] = by_entry[i] ? 1 : 0;
  const Code* codes = encoded.GetValues<Code>(1);
  const uint8_t* entries = table.data();
  Bits bits(encoded.length, false);
  uint8_t flags[1024];
  for (int64_t first = 0; first < encoded.length; first += std::ssize(flags)) {
    const int64_t count = std::min<int64_t>(std::ssize(flags), encoded.length - first);
#pragma GCC unroll 8
    for (int64_t i = 0; i < count; ++i) flags[i] = entries[codes[first + i]];
    bits.Pack(first, flags, count);
  }
  if (encoded.MayHaveNulls()) {
    Bits nulls = Bits::Valid(encoded, encoded.length);
    nulls.Invert();
    by_entry[null_entry] ? bits |= nulls : bits -= nulls;
  }
  return bits;
}

// `by_entry` has a value for each entry of the column's dictionary, and then the value for null.
Column LookUp(const Column& by_entry, const Column& encoded) {
  const int64_t entries = encoded->dictionary->length;
  const Bits valid = Bits::Valid(*by_entry, entries + 1);
  const bool entries_valid = valid.Count() - (valid[entries] ? 1 : 0) == entries;
  const bool same_nulls = entries_valid && !(valid[entries] && encoded->MayHaveNulls());
  if (by_entry->type->id() == arrow::Type::BOOL) {
    return BoolColumn(LookUpBits(Bits::Holding(true, *by_entry, entries + 1), *encoded),
                      same_nulls ? ValidityBuffer(*encoded) : LookUpBits(valid, *encoded).FinishValidity());
  }
  if (same_nulls) {
    Column result = Retype(encoded, arrow::dictionary(arrow::uint16(), by_entry->type));
    result->dictionary = WithValidity(by_entry->Slice(0, entries), Bits(entries, true));
    return result;
  }
  const Code* codes = encoded->GetValues<Code>(1);
  const Validity has_code(*encoded);
  PoolArray<uint32_t> source(encoded->length);
  for (int64_t row = 0; row < encoded->length; ++row) source[row] = has_code[row] ? codes[row] : entries;
  return Gather(by_entry, source);
}

}  // namespace

Result<Column> EvalFrame::Compute(ExprNode& node) {
  if (node.form == Form::kLiteral) return node.expr->value();
  if (node.form == Form::kColumn && batch_ != nullptr) return batch_->columns[node.expr->column()];
  if (const auto found = values_.find(&node); found != values_.end()) return found->second;

  Column value;
  if (parent_ != nullptr && parent_->Knows(node)) {
    ARROW_ASSIGN_OR_RAISE(value, parent_->Compute(node));
    if (value->length > 1) value = Gather(value, picked_);
  } else {
    ARROW_ASSIGN_OR_RAISE(value, ComputeOnDictionary(node));
    if (value == nullptr) {
      ARROW_ASSIGN_OR_RAISE(value, ComputeAnew(node));
    } else {
      ARROW_RETURN_NOT_OK(CheckRoom(VariableBytes(*value, rows_)));
    }
  }
  if (node.uses > 1 || node.form == Form::kColumn) values_.emplace(&node, value);
  return value;
}

Status EvalFrame::CheckRoom(int64_t bytes) const {
  // Input batches come near the limit themselves, and are not worth splitting for a little more.
  if (rows_ == 1 || bytes / 2 <= options_.max_bytes) return Status::OK();
  return Status::CapacityError("an expression makes ", bytes, " bytes of one batch; make its values smaller");
}

bool EvalFrame::Knows(const ExprNode& node) const {
  return node.form == Form::kColumn || values_.contains(&node) ||
         (parent_ != nullptr && parent_->Knows(node));
}

Result<Column> EvalFrame::ComputeAnew(ExprNode& node) {
  switch (node.form) {
    case Form::kAnd:
    case Form::kOr:
      return Connect(node);
    case Form::kCase:
      return ChooseCase(node);
    case Form::kCoalesce:
      return Coalesce(node);
    default:
      return RunKernel(node);
  }
}

Result<Column> EvalFrame::ComputeOnDictionary(ExprNode& node) {
  if (node.only_column == nullptr || rows_ == 1 || node.expr->type()->id() == arrow::Type::NA)
    return Column();
  if (node.expr->function().has(kTakesEncoded) && node.args[0] == node.only_column) return Column();
  ARROW_ASSIGN_OR_RAISE(const Column column, Compute(*node.only_column));
  if (!IsEncoded(*column)) return Column();

  if (node.dictionary != column->dictionary) {
    const int64_t entries = column->dictionary->length;
    if (entries >= rows_) return Column();
    Batch batch{entries + 1, std::vector<Column>(node.only_column->expr->column() + 1)};
    batch.columns.back() =
        Stacked({{column->dictionary, MakeNullColumn(column->dictionary->type, 1)}}).values;
    // An entry that fails may be one that no row uses, so a failure only sends us back to the rows.
    const Result<Column> by_entry = EvalFrame(batch, {true, options_.max_bytes}).ComputeAnew(node);
    node.dictionary = column->dictionary;
    node.by_entry = by_entry.ok() ? Decode(Broadcast(*by_entry, batch.num_rows)) : nullptr;
  }
  return node.by_entry == nullptr ? nullptr : LookUp(node.by_entry, column);
}

bool EvalFrame::BetterForAllRows(const ExprNode& node, int64_t wanted) const {
  if (wanted == rows_ || node.expr->constant() || values_.contains(&node)) return true;
  const bool harmless = node.expr->deterministic() && !(options_.exact && node.expr->may_fail());
  return harmless && node.cheap && wanted > rows_ / 8;
}

// REQUIRES: `rows` is not empty.
Result<RowValues> EvalFrame::ComputeFor(ExprNode& node, const Bits& rows) {
  RowValues piece{rows.Rows(), nullptr};
  const bool all = BetterForAllRows(node, std::ssize(piece.rows));
  ARROW_ASSIGN_OR_RAISE(piece.values, all ? Compute(node) : EvalFrame(*this, piece.rows).Compute(node));
  return piece;
}

// Both sets are within `rows`.
Result<EvalFrame::Truth> EvalFrame::Test(ExprNode& predicate, const Bits& rows) {
  const int64_t wanted = rows.Count();
  if (wanted == 0) return Truth{rows.Copy(), rows.Copy()};
  if (!BetterForAllRows(predicate, wanted)) {
    const PoolArray<uint32_t> picked = rows.Rows();
    ARROW_ASSIGN_OR_RAISE(const Truth truth, EvalFrame(*this, picked).Test(predicate, Bits(wanted, true)));
    Bits is_true = truth.is_true.Spread(picked, rows_);
    if (truth.is_true.Count() + truth.is_false.Count() < wanted) {
      return Truth{std::move(is_true), truth.is_false.Spread(picked, rows_)};
    }
    Bits is_false = rows.Copy();
    is_false -= is_true;
    return Truth{std::move(is_true), std::move(is_false)};
  }
  ARROW_ASSIGN_OR_RAISE(const Column encoded, Compute(predicate));
  const Column value = Decode(encoded);
  Truth truth{Bits::Holding(true, *value, rows_), Bits::Holding(false, *value, rows_)};
  truth.is_true &= rows;
  truth.is_false &= rows;
  return truth;
}

Result<Bits> EvalFrame::AllTrue(std::span<ExprNode* const> predicates) {
  Bits passing(rows_, true);
  for (ExprNode* predicate : predicates) {
    ARROW_ASSIGN_OR_RAISE(Truth truth, Test(*predicate, passing));
    passing = std::move(truth.is_true);
  }
  return passing;
}

Result<Column> EvalFrame::RunKernel(ExprNode& node) {
  const Function& function = node.expr->function();
  const bool strict = !function.has(kSeesNulls);
  std::vector<Column> values(node.args.size());
  if (strict && options_.exact && (node.expr->may_fail() || !node.expr->deterministic())) {
    ARROW_RETURN_NOT_OK(ComputeArgumentsLazily(node, values));
  } else {
    for (size_t i = 0; i < values.size(); ++i) {
      ARROW_ASSIGN_OR_RAISE(values[i], Compute(*node.args[i]));
    }
  }
  int64_t rows = function.has(kStateful) ? rows_ : 1;
  for (Column& value : values) {
    if (strict && (value == nullptr || IsNullConstant(value) || value->type->id() == arrow::Type::NA)) {
      return MakeNullColumn(node.expr->type(), 1);
    }
    if (!function.has(kTakesEncoded)) value = Decode(value);
    rows = std::max(rows, value->length);
  }
  if (function.has(kCopiesArguments)) {
    int64_t bytes = 0;
    for (const Column& value : values) bytes += VariableBytes(*value, rows);
    ARROW_RETURN_NOT_OK(CheckRoom(bytes));
  }
  return node.kernel(
      {function.name, node.expr->type(), values, rows, function.has(kLenient), options_.max_bytes});
}

// As in Spark, an argument is not computed for rows in which one before it is null. If that is all of them,
// its value is left unset.
Status EvalFrame::ComputeArgumentsLazily(ExprNode& node, std::vector<Column>& values) {
  const bool right_first = node.expr->function().has(kRightFirst);
  Bits wanted(rows_, true);
  for (size_t step = 0; step < values.size() && wanted.Count() > 0; ++step) {
    const size_t i = right_first ? values.size() - 1 - step : step;
    ExprNode& arg = *node.args[i];
    if (wanted.Count() == rows_ || (arg.expr->deterministic() && !arg.expr->may_fail())) {
      ARROW_ASSIGN_OR_RAISE(values[i], Compute(arg));
    } else {
      ARROW_ASSIGN_OR_RAISE(const RowValues piece, ComputeFor(arg, wanted));
      values[i] = Assemble(arg.expr->type(), rows_, {&piece, 1});
    }
    wanted &= Bits::Valid(*values[i], rows_);
  }
  return Status::OK();
}

Result<Column> EvalFrame::Connect(ExprNode& node) {
  const bool is_or = node.form == Form::kOr;
  Bits undecided(rows_, true);
  Bits without_nulls(rows_, true);
  for (ExprNode* operand : node.args) {
    ARROW_ASSIGN_OR_RAISE(const Truth truth, Test(*operand, undecided));
    undecided -= is_or ? truth.is_true : truth.is_false;
    without_nulls &= is_or ? truth.is_false : truth.is_true;
  }
  Bits decided = std::move(undecided);
  decided.Invert();
  Bits valid = decided.Copy();
  valid |= without_nulls;
  return BoolColumn(std::move(is_or ? decided : without_nulls), valid.FinishValidity());
}

Result<Column> EvalFrame::Merge(const ExprNode& node, std::span<const RowValues> pieces) const {
  int64_t bytes = 0;
  for (const RowValues& piece : pieces) bytes += VariableBytes(*piece.values, std::ssize(piece.rows));
  ARROW_RETURN_NOT_OK(CheckRoom(bytes));
  return Assemble(node.expr->type(), rows_, pieces);
}

Result<Column> EvalFrame::ChooseCase(ExprNode& node) {
  Bits remaining(rows_, true);
  std::vector<RowValues> pieces;
  const auto add = [&](ExprNode& branch, const Bits& rows) {
    if (rows.Count() == 0 || IsNullLiteral(*branch.expr)) return Status::OK();
    return ComputeFor(branch, rows).Value(&pieces.emplace_back());
  };
  for (size_t i = 0; i + 1 < node.args.size(); i += 2) {
    ARROW_ASSIGN_OR_RAISE(const Truth truth, Test(*node.args[i], remaining));
    ARROW_RETURN_NOT_OK(add(*node.args[i + 1], truth.is_true));
    remaining -= truth.is_true;
  }
  ARROW_RETURN_NOT_OK(add(*node.args.back(), remaining));
  return Merge(node, pieces);
}

Result<Column> EvalFrame::Coalesce(ExprNode& node) {
  Bits remaining(rows_, true);
  std::vector<RowValues> pieces;
  for (size_t i = 0; i < node.args.size() && remaining.Count() > 0; ++i) {
    ARROW_ASSIGN_OR_RAISE(RowValues piece, ComputeFor(*node.args[i], remaining));
    const int64_t length = piece.values->length;
    remaining -= length == 1 || length == rows_
                     ? Bits::Valid(*piece.values, rows_)
                     : Bits::Valid(*piece.values, length).Spread(piece.rows, rows_);
    pieces.push_back(std::move(piece));
  }
  return Merge(node, pieces);
}

}  // namespace croupier
