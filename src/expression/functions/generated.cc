// What hand-salted queries use: hashes, random numbers and the partition's id.
#include <cmath>
#include <random>

#include "expression/function.h"
#include "partition/murmur3.h"
#include "partition/spark_hash.h"

namespace croupier {
namespace {

// Spark's XORShiftRandom.
class XorShiftRandom {
 public:
  explicit XorShiftRandom(int64_t seed) {
    constexpr uint32_t kScalaArraySeed = 0x3c074a61;
    const auto big_endian = static_cast<int64_t>(__builtin_bswap64(seed));
    const uint32_t low = murmur3::HashLong(big_endian, kScalaArraySeed);
    state_ = uint64_t{murmur3::HashLong(big_endian, low)} << 32 | low;
  }

  double NextDouble() {
    const int64_t high = NextBits(26);
    return static_cast<double>(high << 27 | NextBits(27)) * 0x1p-53;
  }

 private:
  int64_t NextBits(int bits) {
    state_ ^= state_ << 21;
    state_ ^= state_ >> 35;
    state_ ^= state_ << 4;
    return static_cast<int64_t>(state_ & ((uint64_t{1} << bits) - 1));
  }

  uint64_t state_;
};

Result<ExprPtr> BindHash(const Function& function, Args args) {
  for (const ExprPtr& arg : args) {
    if (!CheckComparable(arg->type()).ok()) return Status::TypeError("equal maps would not hash alike");
    ARROW_RETURN_NOT_OK(CheckHashable(arrow::Field(arg->ToString(), arg->type())));
  }
  return function.Of(std::move(args), arrow::int32());
}

Result<Column> Hash(const KernelCall& call) {
  PoolArray<uint32_t> hashes(call.rows, kSparkHashSeed);
  for (const Column& arg : call.args) UpdateSparkHash(*Broadcast(arg, call.rows), hashes);
  return MakeColumn(call.type, call.rows, {nullptr, hashes.Finish()});
}

template <typename Next>
Kernel Generator(Next next) {
  return [next](const KernelCall& call) mutable {
    PoolArray<decltype(next())> values(call.rows);
    for (auto& value : values) value = next();
    return MakeColumn(call.type, call.rows, {nullptr, values.Finish()});
  };
}

// Without a seed, one is drawn now, so that a task that runs again draws the same numbers.
Result<ExprPtr> BindRandom(const Function& function, const Args& args) {
  if (args.empty()) {
    std::random_device entropy;
    return function.Of({LongLiteral(std::uniform_int_distribution<int64_t>()(entropy))}, arrow::float64());
  }
  if (!IsIntegral(*args[0]->type()) && TypeId(args[0]) != arrow::Type::NA)
    return Status::TypeError("the seed must be an integer");
  ARROW_ASSIGN_OR_RAISE(const ExprPtr seed, ConstantArgument(args[0], arrow::int64(), "the seed"));
  return function.Of({LongLiteral(IntegerValue(*seed).value_or(0))}, arrow::float64());
}

XorShiftRandom SeededFor(const Expr& call, const EvalContext& context) {
  return XorShiftRandom(
      static_cast<int64_t>(static_cast<uint64_t>(*IntegerValue(*call.args()[0])) + context.partition_id));
}

// Java's polar method, which makes two numbers at a time.
Result<Kernel> GaussianKernel(const Expr& call, const EvalContext& context) {
  return Generator([random = SeededFor(call, context), spare = std::optional<double>()]() mutable {
    if (spare) return *std::exchange(spare, std::nullopt);
    while (true) {
      const double x = 2 * random.NextDouble() - 1;
      const double y = 2 * random.NextDouble() - 1;
      const double square = x * x + y * y;
      if (square >= 1 || square == 0) continue;
      const double factor = std::sqrt(-2 * std::log(square) / square);
      spare = y * factor;
      return x * factor;
    }
  });
}

}  // namespace

void AddGenerated(FunctionCatalog& catalog) {
  catalog.Add("hash", {1, kAnyCount, BindHash}, Hash, kSeesNulls | kNeverNull | kAnyType | kTakesEncoded);
  catalog.Add(
      "rand random", {0, 1, BindRandom},
      [](const Expr& call, const EvalContext& context) -> Result<Kernel> {
        return Generator([random = SeededFor(call, context)]() mutable { return random.NextDouble(); });
      },
      kStateful);
  catalog.Add("randn", {0, 1, BindRandom}, GaussianKernel, kStateful);
  catalog.Add(
      "spark_partition_id", Takes({}, arrow::int32()),
      [](const Expr&, const EvalContext& context) -> Result<Kernel> {
        return Generator([id = context.partition_id] { return id; });
      },
      kStateful);
  catalog.Add(
      "monotonically_increasing_id", Takes({}, arrow::int64()),
      [](const Expr&, const EvalContext& context) -> Result<Kernel> {
        return Generator([next = int64_t{context.partition_id} << 33]() mutable { return next++; });
      },
      kStateful);
}

}  // namespace croupier
