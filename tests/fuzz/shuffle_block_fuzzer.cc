// An input is a byte that picks the schema, then the body of a block. The header is made here, with the right
// checksum, so that changed bytes reach the parser.
#include "fuzzing.h"
#include "shuffle/block.h"
#include "shuffle/block_layout.h"

namespace croupier::fuzzing {
namespace {

constexpr int64_t kMostBytes = 1 << 20;

struct Sample {
  TypePtr type;
  std::string_view values;
};

const std::vector<Sample>& Samples() {
  static const std::vector<Sample> samples = {
      {arrow::null(), "null"},
      {arrow::boolean(), "true, null, false"},
      {arrow::int8(), "1, -7, null"},
      {arrow::int16(), "300, 301, 302"},
      {arrow::int32(), "100000, null, 100900"},
      {arrow::int64(), "1, -9000000000000000000, 9000000000000000000"},
      {arrow::float64(), "1.5, null, -0.0"},
      {arrow::decimal128(30, 2), R"("1.25", null, "-7.00")"},
      {arrow::fixed_size_binary(3), R"("abc", null, "xyz")"},
      {arrow::binary(), R"("", null, "some bytes")"},
      {arrow::utf8(), R"("https://example.com/a/1", "https://example.com/a/2", "https://example.com/b")"},
      {arrow::list(arrow::binary()), R"([], null, ["a", null])"},
      {arrow::map(arrow::int32(), arrow::binary()), R"([[1, "a"], [2, null]], null, [])"},
      {arrow::struct_({arrow::field("a", arrow::list(arrow::list(arrow::int64()))),
                       arrow::field("b", arrow::boolean())}),
       R"({"a": [[1], null], "b": true}, null, {"a": null, "b": null})"}};
  return samples;
}

// Null for types that are never encoded.
Column DictionaryOf(const Sample& sample) {
  const Shape shape = ShapeOf(*sample.type);
  return shape == Shape::kFixed || shape == Shape::kBytes
             ? Repeated(sample.type, sample.values, 1)->Slice(0, 1)
             : nullptr;
}

void SaveBlock(size_t sample, const Column& column, BlockCodec codec, BlockDictionaries dictionaries) {
  PoolArray<uint8_t> block;
  const Status written = BlockWriter(codec, dictionaries).Write({column->length, {column, column}}, block);
  if (!written.ok()) written.Abort();
  SaveSeed(static_cast<char>(sample) + std::string(block.begin() + block::kHeaderBytes, block.end()));
}

void SaveSeeds() {
  for (size_t index = 0; index < Samples().size(); ++index) {
    const Sample& sample = Samples()[index];
    for (const BlockCodec codec :
         {BlockCodec::kNone, BlockCodec::kLz4, BlockCodec::kZstd, BlockCodec::kSnappy}) {
      SaveBlock(index, Repeated(sample.type, sample.values, codec == BlockCodec::kNone ? 5 : 200), codec,
                BlockDictionaries::kSelfContained);
    }
    if (const Column dictionary = DictionaryOf(sample)) {
      const Column encoded = MakeEncodedColumn(dictionary, 40, nullptr, PoolArray<Code>(40, 0).Finish());
      for (const auto dictionaries : {BlockDictionaries::kSelfContained, BlockDictionaries::kShared}) {
        SaveBlock(index, encoded, BlockCodec::kNone, dictionaries);
      }
    }
  }
}

void Read(const Sample& sample, std::span<const uint8_t> body) {
  std::vector<uint8_t> block(block::kHeaderBytes + body.size());
  const uint64_t length = body.size();
  const uint64_t checksum = block::Checksum(body);
  std::ranges::copy(block::kMagic, block.begin());
  block[block::kMagic.size()] = block::kVersion;
  std::memcpy(&block[block::kLengthOffset], &length, sizeof(length));
  std::memcpy(&block[block::kChecksumOffset], &checksum, sizeof(checksum));
  std::ranges::copy(body, block.begin() + block::kHeaderBytes);

  const arrow::Schema schema({arrow::field("a", sample.type), arrow::field("b", sample.type)});
  const std::vector<Column> dictionaries(2, DictionaryOf(sample));
  std::span<const uint8_t> bytes = block;
  const Result<Batch> batch = ReadBlock(bytes, schema, dictionaries, kMostBytes);
  if (!batch.ok()) return;
  for (const Column& column : batch->columns) CheckColumn(column, *sample.type, batch->num_rows);
}

}  // namespace

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  SaveSeeds();
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (size > 0) Read(Samples()[data[0] % Samples().size()], {data + 1, size - 1});
  return 0;
}

}  // namespace croupier::fuzzing
