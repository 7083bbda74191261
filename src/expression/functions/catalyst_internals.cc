// What Spark's optimizer and planner put into expressions. The caller gives the result's type.
#include "columns/raw_bytes.h"
#include "expression/functions/decimal.h"
#include "expression/kernels/row_kernel.h"
#include "expression/kernels/value_kernel.h"
#include "partition/murmur3.h"
#include "partition/spark_hash.h"

namespace croupier {
namespace {

// Spark groups and joins rows by their bytes, so it needs one zero and one NaN.
template <typename T>
Kernel NormalizingKernel() {
  return VectorKernel(
      [](T value) { return std::isnan(value) ? std::numeric_limits<T>::quiet_NaN() : value + T{0}; });
}

Result<Kernel> NormalizeKernel(const Expr& call, const EvalContext&) {
  return call.type()->id() == arrow::Type::FLOAT ? NormalizingKernel<float>() : NormalizingKernel<double>();
}

Result<Kernel> MakeDecimalKernel(const Expr& call, const EvalContext&) {
  return ValueKernel([bound = PowerOfTen(DigitsOf(*call.type()).precision)](int64_t unscaled) {
    return OverflowIf(unscaled <= -bound || unscaled >= bound, unscaled);
  });
}

Result<Column> XxHash64(const KernelCall& call) {
  PoolArray<uint64_t> hashes(call.rows, kSparkHashSeed);
  for (const Column& arg : call.args) UpdateSparkXxHash(*Broadcast(arg, call.rows), hashes);
  return MakeColumn(call.type, call.rows, {nullptr, hashes.Finish()});
}

// (filter, value). The filter is a constant in version 2 of Spark's form: four big-endian integers (the
// version, the number of hashes, their seed and the number of words) and then big-endian 64-bit words.
Result<Column> MightContain(const KernelCall& call) {
  constexpr size_t kHeaderBytes = 16;
  const std::string_view filter = ByteValues(*call.args[0])[0];
  const auto header = [&](size_t i) { return __builtin_bswap32(Load<uint32_t>(filter.data() + 4 * i)); };
  if (filter.size() <= kHeaderBytes || header(0) != 2 ||
      filter.size() != kHeaderBytes + 8 * size_t{header(3)})
    return Status::Invalid("a Bloom filter is damaged or of an unknown version");
  return RunRows(call.Of(call.args[1], call.type),
                 [hashes = header(1), seed = header(2), size = 64 * uint64_t{header(3)},
                  bits = filter.data() + kHeaderBytes](int64_t value) {
                   const auto first = static_cast<int32_t>(murmur3::HashLong(value, seed));
                   const auto step = static_cast<int32_t>(murmur3::HashLong(value, first));
                   int64_t hash = int64_t{first} * INT32_MAX;
                   for (uint32_t i = 0; i < hashes; ++i) {
                     hash += step;
                     const uint64_t bit = static_cast<uint64_t>(hash < 0 ? ~hash : hash) % size;
                     if ((bits[(bit / 8) ^ 7] >> (bit % 8) & 1) == 0) return false;
                   }
                   return true;
                 });
}

}  // namespace

void AddCatalystInternals(FunctionCatalog& catalog) {
  catalog.Add("retype", {}, RetypeKernel, kInternal);
  catalog.Add("normalize", {}, NormalizeKernel, kInternal);
  catalog.Add("make_decimal", {}, MakeDecimalKernel, kInternal | kMayFail);
  catalog.AddLenient("make_decimal");
  catalog.Add(
      "decimal_quotient", {},
      [](const Expr& call, const EvalContext&) -> Result<Kernel> {
        return DecimalKernel(Arithmetic::kDivide, call);
      },
      kInternal | kMayFail);
  catalog.AddLenient("decimal_quotient");
  catalog.Add("xxhash64", {}, XxHash64, kInternal | kSeesNulls | kNeverNull);
  catalog.Add("might_contain", {}, MightContain, kInternal | kMayFail);
  // (condition, parameters): Spark makes the exception from the failed call.
  for (const char* name : {"raise", "raise_overflow"}) {
    catalog.Add(
        name, {},
        [](const KernelCall& call) -> Result<Column> { return RowError(call, 0, Fault::kOutOfRange); },
        kInternal | kSeesNulls | kMayFail);
  }
}

}  // namespace croupier
