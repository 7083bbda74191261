#include "fragment/errors.h"

#include <nlohmann/json.hpp>

#include "columns/gather.h"
#include "columns/spark_text.h"
#include "expression/kernels/nested.h"

namespace croupier {
namespace {

using Json = nlohmann::ordered_json;

// Longer arguments are not worth the memory.
constexpr int64_t kMostArgumentBytes = 1 << 20;

Json ValueOf(const Column& row) {
  if (!Bits::Valid(*row, 1)[0]) return nullptr;
  Json parts = Json::array();
  if (ShapeOf(*row->type) == Shape::kList) {
    const Column items = Lists(*row).items();
    for (int64_t i = 0; i < items->length; ++i) parts.push_back(ValueOf(items->Slice(i, 1)));
  } else if (ShapeOf(*row->type) == Shape::kStruct) {
    for (int i = 0; i < row->type->num_fields(); ++i) parts.push_back(ValueOf(FieldOf(row, i)));
  } else if (const Result<Column> text = ToSparkText(row, "UTC"); text.ok()) {
    return ByteValues(**text)[0];
  }
  return parts;
}

}  // namespace

std::string DescribeFailure(const Status& status) {
  const auto* call = dynamic_cast<const FailedCall*>(status.detail().get());
  if (call == nullptr) return status.message();
  Json args = Json::array();
  for (const Column& arg : call->args) {
    if (VariableBytes(*arg, 1) > kMostArgumentBytes) return status.message();
    args.push_back({{"type", SparkTypeName(*ValueType(*arg))}, {"value", ValueOf(Decode(arg))}});
  }
  const Json described = {
      {"failedCall", call->function}, {"type", SparkTypeName(*call->type)}, {"args", args}};
  return status.message() + "\n" + described.dump(-1, ' ', true, Json::error_handler_t::replace);
}

}  // namespace croupier
