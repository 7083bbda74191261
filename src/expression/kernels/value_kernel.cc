#include "expression/kernels/value_kernel.h"

#include "columns/value_text.h"

namespace croupier {
namespace {

// Small enough that the chunks of all arguments stay in the first-level cache.
constexpr int64_t kChunkRows = 512;
constexpr size_t kMaxArguments = 8;

template <typename Visit>
auto VisitWidth(int width, Visit visit) {
  if (width == 8) return visit(int64_t{});
  if (width == 4) return visit(int32_t{});
  if (width == 16) return visit(Int128{});
  return width == 2 ? visit(int16_t{}) : visit(int8_t{});
}

// Returns whether every value fitted. `from` need not be aligned.
bool ConvertIntegers(const uint8_t* from, int from_width, void* to, int to_width, int64_t count) {
  return VisitWidth(from_width, [&]<typename From>(From) {
    return VisitWidth(to_width, [&]<typename To>(To) {
      To* __restrict out = static_cast<To*>(to);
      From lost = 0;
      for (int64_t i = 0, end = count; i < end; ++i) {
        From value;
        std::memcpy(&value, from + i * sizeof(From), sizeof(From));
        out[i] = static_cast<To>(value);  // NOLINT(bugprone-signed-char-misuse)
        lost |= value ^ static_cast<From>(static_cast<To>(value));
      }
      return lost == 0;
    });
  });
}

// Gives a loop one argument's values.
class ChunkReader {
 public:
  ChunkReader(const arrow::ArrayData& column, int width, int64_t rows) : column_(column), width_(width) {
    if (column.length != 1) return;
    const void* value = Convert(0, 1);
    VisitWidth(width, [&]<typename T>(T) {
      T copy;
      std::memcpy(&copy, value, sizeof(T));
      std::fill_n(reinterpret_cast<T*>(chunk_.data()), std::min(rows, kChunkRows), copy);
    });
  }

  const void* Read(int64_t first, int64_t count) {
    return column_.length == 1 ? chunk_.data() : Convert(first, count);
  }

 private:
  const void* Convert(int64_t first, int64_t count) {
    if (column_.type->id() == arrow::Type::BOOL) {
      auto* flags = reinterpret_cast<bool*>(chunk_.data());
      for (int64_t i = 0; i < count; ++i)
        flags[i] = GetBit(column_.buffers[1]->data(), column_.offset + first + i);
      return flags;
    }
    const int stored_width = column_.type->byte_width();
    const uint8_t* values = FixedValues(column_) + first * stored_width;
    if (stored_width == width_ && reinterpret_cast<uintptr_t>(values) % width_ == 0) return values;
    ConvertIntegers(values, stored_width, chunk_.data(), width_, count);
    return chunk_.data();
  }

  const arrow::ArrayData& column_;
  int width_;
  PoolArray<Int128> chunk_{kChunkRows};
};

class ChunkedRun {
 public:
  ChunkedRun(const KernelCall& call, const std::vector<int>& arg_widths, int loop_width,
             const ChunkLoop& loop)
      : call_(call),
        loop_(loop),
        loop_width_(loop_width),
        is_bool_(call.type->id() == arrow::Type::BOOL),
        width_(is_bool_ ? 1 : call.type->byte_width()) {
    readers_.reserve(arg_widths.size());
    for (size_t i = 0; i < arg_widths.size(); ++i)
      readers_.emplace_back(*call.args[i], arg_widths[i], call.rows);
  }

  Result<Column> Run() {
    ResultRows valid(call_);
    Bits bits(is_bool_ ? call_.rows : 0, false);
    PoolArray<uint8_t> values(is_bool_ ? kChunkRows : call_.rows * width_);
    for (int64_t first = 0; first < call_.rows; first += kChunkRows) {
      const int64_t count = std::min(kChunkRows, call_.rows - first);
      uint8_t* out = values.data() + (is_bool_ ? 0 : first * width_);
      if (Compute(first, count, out) != Fault::kNone) {
        for (int64_t i = 0; i < count; ++i) {
          const Fault fault = valid[first + i] ? Compute(first + i, 1, out + i * width_) : Fault::kNone;
          if (fault != Fault::kNone) ARROW_RETURN_NOT_OK(valid.Reject(first + i, fault));
        }
      }
      if (is_bool_) bits.Pack(first, out, count);
    }
    return MakeColumn(call_.type, call_.rows, {valid.Finish(), is_bool_ ? bits.Finish() : values.Finish()});
  }

 private:
  Fault Compute(int64_t first, int64_t count, uint8_t* out) {
    const void* args[kMaxArguments];
    for (size_t i = 0; i < readers_.size(); ++i) args[i] = readers_[i].Read(first, count);
    if (loop_width_ == width_) return loop_(args, out, count);
    const Fault fault = loop_(args, chunk_.data(), count);
    const bool fits =
        ConvertIntegers(reinterpret_cast<uint8_t*>(chunk_.data()), loop_width_, out, width_, count);
    return fault == Fault::kNone && !fits ? Fault::kOverflow : fault;
  }

  const KernelCall& call_;
  const ChunkLoop& loop_;
  const int loop_width_;
  const bool is_bool_;
  const int width_;
  std::vector<ChunkReader> readers_;
  PoolArray<Int128> chunk_{kChunkRows};
};

}  // namespace

Kernel ChunkedKernel(std::vector<int> arg_widths, int result_width, ChunkLoop loop) {
  return [arg_widths = std::move(arg_widths), result_width, loop = std::move(loop)](const KernelCall& call) {
    return ChunkedRun(call, arg_widths, result_width, loop).Run();
  };
}

}  // namespace croupier
