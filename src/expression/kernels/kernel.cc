#include "expression/kernels/kernel.h"

#include "columns/gather.h"
#include "columns/spark_text.h"
#include "expression/expression.h"

namespace croupier {
namespace {

constexpr size_t kMaxQuotedBytes = 80;
constexpr size_t kMaxQuotedArguments = 6;

Column RowOf(const Column& arg, int64_t row) { return arg->Slice(arg->length == 1 ? 0 : row, 1); }

std::string QuoteArguments(const KernelCall& call, int64_t row) {
  std::string quoted;
  for (const Column& arg : call.args.first(std::min(call.args.size(), kMaxQuotedArguments))) {
    std::string text = Expr::Literal(RowOf(arg, row))->ToString();
    if (text.size() > kMaxQuotedBytes) {
      size_t end = kMaxQuotedBytes;
      while (end > 0 && (text[end] & 0xc0) == 0x80) --end;
      text = text.substr(0, end) + "...";
    }
    quoted += (quoted.empty() ? "" : ", ") + text;
  }
  return call.args.size() > kMaxQuotedArguments ? quoted + ", ..." : quoted;
}

// The words in brackets are Spark's error conditions, for those who search for them.
Status DescribeFault(const KernelCall& call, int64_t row, Fault fault) {
  const std::string args = QuoteArguments(call, row);
  const std::string type = SparkTypeName(*call.type);
  if (call.name == "cast") {
    const bool overflow = fault == Fault::kOverflow;
    return Status::Invalid(
        "cannot cast ", args, " to ", type, overflow ? ": it is out of range" : ": it is malformed",
        "; use try_cast to get NULL instead [", overflow ? "CAST_OVERFLOW]" : "CAST_INVALID_INPUT]");
  }
  const std::string subject = "`" + std::string(call.name) + "` of (" + args + ") ";
  switch (fault) {
    case Fault::kOverflow:
      return Status::Invalid(subject, "overflows ", type,
                             "; use a wider type or a try_ function [ARITHMETIC_OVERFLOW]");
    case Fault::kDivideByZero:
      return Status::Invalid(
          subject, "is a division by zero; use try_divide or try_mod to get NULL instead [DIVIDE_BY_ZERO]");
    case Fault::kMalformed:
      return Status::Invalid(subject, "cannot read its text; correct the value or the format");
    case Fault::kBadIndex:
      return Status::Invalid(subject, "has an index that is out of bounds [INVALID_ARRAY_INDEX]");
    case Fault::kNullKey:
      return Status::Invalid(subject, "has a null key, which a map cannot hold [NULL_MAP_KEY]");
    case Fault::kDuplicateKey:
      return Status::Invalid(subject, "has one key twice, which a map cannot hold [DUPLICATED_MAP_KEY]");
    case Fault::kTooLarge:
      return Status::CapacityError(subject, "would make more than ", call.max_bytes,
                                   " bytes at once; make the value smaller or raise --memory");
    default:
      return Status::Invalid(subject, "has an argument that is out of range");
  }
}

}  // namespace

Status RowError(const KernelCall& call, int64_t row, Fault fault) {
  Status status = DescribeFault(call, row, fault);
  if (fault == Fault::kTooLarge) return status;
  const auto failed = std::make_shared<FailedCall>();
  failed->function = call.name;
  failed->type = call.type;
  for (const Column& arg : call.args) failed->args.push_back(RowOf(arg, row));
  return status.WithDetail(failed);
}

ResultRows::ResultRows(const KernelCall& call) : call_(call), valid_(call.rows, true) {
  for (const Column& arg : call.args) {
    if (arg->MayHaveNulls()) valid_ &= Bits::Valid(*arg, call.rows);
  }
}

Status ResultRows::Reject(int64_t row, Fault fault) {
  if (fault != Fault::kNull && (!call_.lenient || fault == Fault::kTooLarge))
    return RowError(call_, row, fault);
  valid_.Clear(row);
  return Status::OK();
}

Column Retype(const Column& column, const TypePtr& type) {
  Column result = column->Copy();
  result->type = type;
  return result;
}

Result<Column> RetypeKernel(const KernelCall& call) { return Retype(call.args[0], call.type); }

int64_t VariableBytes(const arrow::ArrayData& column, int64_t rows) {
  if (ShapeOf(*ValueType(column)) <= Shape::kFixed) return 0;
  return DecodedBytes(column, 0, column.length) * (column.length == 1 ? rows : 1);
}

Column Broadcast(const Column& column, int64_t rows) {
  return column->length == rows ? column : Gather(column, PoolArray<uint32_t>(rows, 0));
}

}  // namespace croupier
