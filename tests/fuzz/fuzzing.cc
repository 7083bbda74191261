#include "fuzzing.h"

#include <arrow/array/array_base.h>
#include <arrow/array/util.h>
#include <arrow/json/from_string.h>
#include <arrow/type_traits.h>

#include <fstream>

#include "base/memory_pool.h"
#include "base/status.h"
#include "columns/gather.h"

namespace croupier {

arrow::MemoryPool* EnginePool() { return arrow::system_memory_pool(); }

namespace fuzzing {

Column Repeated(const TypePtr& type, std::string_view values, int times) {
  std::string json;
  for (int i = 0; i < times; ++i) json.append(i == 0 ? "[" : ",").append(values);
  return arrow::json::ArrayFromJSONString(type, json + "]").ValueOrDie()->data();
}

void SaveSeed(const std::string& input) {
  static int count = 0;
  if (const char* corpus = std::getenv("CROUPIER_FUZZ_SEEDS")) {
    std::ofstream(std::string(corpus) + "/seed-" + std::to_string(count++), std::ios::binary) << input;
  }
}

void CheckColumn(const Column& column, const arrow::DataType& type, int64_t length) {
  if (column->length != length || !ValueType(*column)->Equals(type)) Status::Invalid("wrong shape").Abort();
  // Text and decimals may hold any bits; only the layout is promised.
  const bool any_bits = type.id() == arrow::Type::STRING || arrow::is_decimal(type.id());
  const auto check = [&](const Column& checked) {
    const auto array = arrow::MakeArray(checked);
    if (const Status valid = any_bits ? array->Validate() : array->ValidateFull(); !valid.ok()) valid.Abort();
  };
  check(column);
  constexpr int64_t kMostDecodedBytes = 1 << 20;
  if (DecodedBytes(*column, 0, length) < kMostDecodedBytes) check(Decode(column));
}

}  // namespace fuzzing
}  // namespace croupier
