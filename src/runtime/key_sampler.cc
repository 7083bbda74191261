#include "runtime/key_sampler.h"

#include <algorithm>

#include "base/printable.h"
#include "columns/key_hash.h"
#include "columns/row_numbers.h"
#include "columns/sort_key.h"
#include "columns/spark_text.h"

namespace croupier {
namespace {

// Enough to tell a key with a percent of the rows, at no cost that can be measured.
constexpr int64_t kWantedSamples = 16'384;
constexpr int64_t kMostStride = 512;
// The stride comes from an estimate, which may be far too low.
constexpr int64_t kMostSamplesPerBatch = 2048;
constexpr size_t kSketchedKeys = 256;
constexpr double kLeastHotShare = 0.01;
constexpr int64_t kLeastHotSamples = 4;

}  // namespace

class KeySampler::Sink final : public BatchSink {
 public:
  Sink(KeySampler& sampler, SinkPtr sink, int64_t first_row)
      : sampler_(sampler), sink_(std::move(sink)), next_row_(first_row) {}

  Status Add(Batch batch) override {
    sampler_.Add(batch, next_row_);
    next_row_ += batch.num_rows;
    return sink_->Add(std::move(batch));
  }
  Status Finish() override { return sink_->Finish(); }

 private:
  KeySampler& sampler_;
  const SinkPtr sink_;
  int64_t next_row_;
};

KeySampler::KeySampler(const SplitSource& source, std::vector<int> keys)
    : keys_(std::move(keys)),
      stride_(std::clamp<int64_t>(source.total_size().rows / kWantedSamples, 1, kMostStride)),
      sketch_(kSketchedKeys) {
  for (const int key : keys_) names_ += (names_.empty() ? "" : ", ") + source.schema()->field(key)->name();
  if (!CheckOrderable(*source.schema(), AscendingKeys(keys_)).ok()) keys_.clear();
}

SinkPtr KeySampler::Watch(SinkPtr sink, int64_t first_row) {
  if (keys_.empty()) return sink;
  return std::make_unique<Sink>(*this, std::move(sink), first_row);
}

void KeySampler::Add(const Batch& batch, int64_t first_row) {
  const int64_t stride = std::max(stride_, CeilDiv(batch.num_rows, kMostSamplesPerBatch));
  RowNumbers rows;
  for (int64_t first = 0; first < batch.num_rows; first += stride) {
    // A random row of each stretch, so that keys that repeat in a cycle are not missed.
    const int64_t row = first + BucketOf(first_row + first, stride);
    if (row < batch.num_rows) rows.push_back(row);
  }
  if (rows.empty()) return;
  const Batch keys = Decode(Gather(batch.Select(keys_), rows));
  const PoolArray<uint64_t> hashes = HashKeys(keys);
  const std::scoped_lock lock(mutex_);
  sketch_.Add(keys, hashes);
}

std::vector<HotKey> KeySampler::Hottest() const {
  const std::scoped_lock lock(mutex_);
  std::vector<HotKey> hot = sketch_.Hottest(kLeastHotShare);
  std::erase_if(hot, [](const HotKey& key) { return key.rows < kLeastHotSamples; });
  return hot;
}

std::string DescribeKey(const Batch& key, const std::string& time_zone, size_t characters) {
  std::string text;
  for (const Column& column : key.columns) {
    if (&column != &key.columns.front()) text += ", ";
    const Result<Column> spelled = ToSparkText(column, time_zone);
    if (!spelled.ok() || (*spelled)->GetNullCount() > 0) {
      text += "NULL";
    } else if (ValueType(*column)->id() == arrow::Type::BINARY) {
      text += "<binary>";
    } else {
      text += Shortened(ByteValues(**spelled)[0], characters);
    }
  }
  return key.columns.size() == 1 ? text : "(" + text + ")";
}

}  // namespace croupier
