// Rows that the scheduler supplies. Asked for them, a service fills the buffer with whole frames, each a
// 32-bit size and that many bytes. It answers with the bytes filled: 0 at the end, or minus the room it
// needs.
#include <nlohmann/json.hpp>

#include "columns/byte_codec.h"
#include "fragment/step.h"
#include "fragment/unsafe_rows.h"
#include "operators/holding.h"
#include "operators/stepped_stream.h"
#include "shuffle/block.h"

namespace croupier {
namespace {

// Small enough to stay in cache between the scheduler's copy and ours.
constexpr size_t kBufferBytes = 512 * kKiB;

using Frames = std::vector<std::string_view>;
using DecodeFrames = Result<std::vector<Batch>> (*)(const Frames&, const arrow::Schema&, Service&);

class FrameStream final : public SteppedStream {
 public:
  FrameStream(Service& service, SchemaPtr schema, DecodeFrames decode)
      : service_(service), schema_(std::move(schema)), decode_(decode) {}

 private:
  Result<StreamPtr> Step() override {
    buffer_.resize(std::max(buffer_.size(), kBufferBytes));
    ARROW_ASSIGN_OR_RAISE(const Json answer, service_.Call("frames", buffer_));
    const auto filled = answer.get<int64_t>();
    if (filled <= 0) {
      buffer_ = PoolArray<uint8_t>(-filled);
      return filled == 0 ? nullptr : NoRows();
    }
    Frames frames;
    for (ByteReader in({buffer_.data(), static_cast<size_t>(filled)}); !in.rest().empty();) {
      const std::span<const uint8_t> frame = in.Take(in.Read<uint32_t>());
      frames.emplace_back(reinterpret_cast<const char*>(frame.data()), frame.size());
    }
    return decode_(frames, *schema_, service_).Map(StreamOf);
  }

  Service& service_;
  const SchemaPtr schema_;
  const DecodeFrames decode_;
  PoolArray<uint8_t> buffer_;
};

Result<std::vector<Batch>> DecodeRowFrames(const Frames& frames, const arrow::Schema& schema, Service&) {
  return std::vector{DecodeUnsafeRows(frames, schema)};
}

// The scheduler hears of a damaged block, so that it can make it again.
Result<std::vector<Batch>> DecodeBlockFrames(const Frames& frames, const arrow::Schema& schema,
                                             Service& service) {
  std::vector<Batch> batches;
  for (const std::string_view frame : frames) {
    std::span bytes(reinterpret_cast<const uint8_t*>(frame.data()), frame.size());
    Result<Batch> batch = ReadBlock(bytes, schema);
    if (!batch.ok())
      ARROW_RETURN_NOT_OK(service.Call({{"damaged", batches.size()}, {"why", batch.status().message()}}, {}));
    ARROW_ASSIGN_OR_RAISE(batches.emplace_back(), std::move(batch));
  }
  return batches;
}

template <DecodeFrames kDecode>
// NOLINTNEXTLINE(performance-unnecessary-value-param): every step has this signature
Result<Rows> OpenFrames(const Json& step, std::vector<Rows>, const StepContext& context) {
  const SchemaPtr schema = DecodeSchema(step.at("types"));
  return Rows{schema, Rebatch(std::make_unique<FrameStream>(context.service, schema, kDecode), context.task)};
}

constexpr std::array kSteps = {StepKind{"rows", 0, false, OpenFrames<DecodeRowFrames>},
                               StepKind{"blocks", 0, false, OpenFrames<DecodeBlockFrames>}};

}  // namespace

std::span<const StepKind> InputSteps() { return kSteps; }

}  // namespace croupier
