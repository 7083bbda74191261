#include <numeric>

#include "columns/bit_packing.h"
#include "columns/byte_codec.h"
#include "columns/front_coding.h"
#include "columns/value_range.h"
#include "shuffle/block.h"
#include "shuffle/block_layout.h"

namespace croupier {
namespace {

// Throws DamagedData.
class BodyReader {
 public:
  BodyReader(std::span<const uint8_t> body, int64_t most_bytes) : in_(body), allowance_(most_bytes) {}

  Batch ReadBatch(const arrow::Schema& schema, std::span<const Column> shared_dictionaries) {
    Batch batch{ReadCount(INT32_MAX), {}};
    Require(in_.Varint() == static_cast<uint64_t>(schema.num_fields()), "it has another number of columns");
    batch.columns.reserve(schema.num_fields());
    for (int index = 0; index < schema.num_fields(); ++index) {
      const Column shared = shared_dictionaries.empty() ? nullptr : shared_dictionaries[index];
      batch.columns.push_back(ReadColumn(schema.field(index)->type(), batch.num_rows, true, shared));
    }
    Require(in_.rest().empty(), "bytes are left after the last column");
    return batch;
  }

 private:
  int64_t ReadCount(uint64_t most) {
    const uint64_t count = in_.Varint();
    Require(count <= most, "a count is out of range");
    return static_cast<int64_t>(count);
  }

  void Charge(uint64_t bytes) {
    Require(bytes <= allowance_, "it claims more memory than a block may take");
    allowance_ -= bytes;
  }

  Column ReadColumn(const TypePtr& type, int64_t length, bool top_level, const Column& shared = nullptr) {
    if (type->id() == arrow::Type::NA) return MakeColumn(type, length, {nullptr});
    if (length == 0) return MakeNullColumn(type, 0);
    const auto flags = in_.Read<uint8_t>();
    BufferPtr validity = (flags & block::kHasNulls) != 0 ? ReadBits(length) : nullptr;
    if ((flags & (block::kOwnDictionary | block::kSharedDictionary)) != 0) {
      Require(top_level, "a nested value is dictionary-encoded");
      PoolArray<Code> codes = ReadWords<Code>(length);
      Column dictionary = (flags & block::kOwnDictionary) != 0
                              ? ReadColumn(type, ReadCount(kMaxDictionaryEntries), false)
                              : shared;
      Require(dictionary != nullptr && dictionary->GetNullCount() == 0 &&
                  RangeOf(codes.data(), codes.size()).most < dictionary->length,
              "a code is not in its dictionary");
      return MakeEncodedColumn(std::move(dictionary), length, std::move(validity), codes.Finish());
    }

    std::vector<BufferPtr> buffers = {std::move(validity)};
    std::vector<Column> children;
    switch (ShapeOf(*type)) {
      case Shape::kBits:
        buffers.push_back(ReadBits(length));
        break;
      case Shape::kBytes:
        ReadStrings(length, (flags & block::kFrontCoded) != 0, buffers);
        break;
      case Shape::kList: {
        PoolArray<int32_t> offsets = ReadOffsets(length);
        children.push_back(ReadColumn(type->field(0)->type(), offsets.back(), false));
        Require(type->id() != arrow::Type::MAP ||
                    children[0]->GetNullCount() + children[0]->child_data[0]->GetNullCount() == 0,
                "a map has a null entry or key");
        buffers.push_back(offsets.Finish());
        break;
      }
      case Shape::kStruct:
        for (const auto& field : type->fields()) children.push_back(ReadColumn(field->type(), length, false));
        break;
      default:
        buffers.push_back(ReadFixed(type->byte_width(), length));
    }
    return MakeColumn(type, length, std::move(buffers), std::move(children));
  }

  BufferPtr ReadFixed(int width, int64_t length) {
    if (!IsWordWidth(width)) return ReadBytes<uint8_t>(length * width).Finish();
    return WithUnsigned(width, [&]<typename T>(T) { return ReadWords<T>(length).Finish(); });
  }

  void ReadStrings(int64_t length, bool front_coded, std::vector<BufferPtr>& buffers) {
    PoolArray<int32_t> offsets;
    PoolArray<char> chars;
    if (front_coded) {
      const PoolArray<uint32_t> prefixes = ReadWords<uint32_t>(length);
      const PoolArray<uint32_t> suffixes = ReadWords<uint32_t>(length);
      Charge(std::accumulate(prefixes.begin(), prefixes.end(), uint64_t{0}));
      PoolArray<uint8_t> decompressed;
      std::span<const uint8_t> rest =
          ViewBytes(std::accumulate(suffixes.begin(), suffixes.end(), uint64_t{0}), decompressed);
      offsets.reserve(length + 1);
      offsets.push_back(0);
      FrontDecode(prefixes.data(), suffixes.data(), length, rest, {}, offsets, chars);
    } else {
      offsets = ReadOffsets(length);
      chars = ReadBytes<char>(offsets.back());
    }
    buffers.insert(buffers.end(), {offsets.Finish(), chars.Finish()});
  }

  BufferPtr ReadBits(int64_t length) {
    const auto stored = in_.Take(PackedBytes(length, 1));
    PoolArray<uint8_t> bits;
    bits.Append(stored.data(), stored.size());
    return bits.Finish();
  }

  PoolArray<int32_t> ReadOffsets(int64_t count) {
    const PoolArray<uint32_t> lengths = ReadWords<uint32_t>(count);
    PoolArray<int32_t> offsets(count + 1);
    uint64_t total = 0;
    offsets[0] = 0;
    for (int64_t i = 0; i < count; ++i) offsets[i + 1] = static_cast<int32_t>(total += lengths[i]);
    Require(total <= INT32_MAX, "lengths add up to too much");
    return offsets;
  }

  template <typename T>
  PoolArray<T> ReadWords(size_t count) {
    const int width = in_.Read<uint8_t>();
    if (width == block::kWordsAsBytes) return ReadBytes<T>(count);
    Require(width <= static_cast<int>(8 * sizeof(T)), "a bit width is out of range");
    const auto base = static_cast<T>(UnZigZag(in_.Varint()));
    const auto packed = in_.rest();
    in_.Take(PackedBytes(count, width));
    Charge(count * sizeof(T));
    PoolArray<T> words(count);
    UnpackBits(packed, count, base, width, words.data());
    return words;
  }

  // The bytes lie in the block itself unless they were compressed.
  template <typename T>
  std::span<const uint8_t> ViewBytes(size_t count, PoolArray<T>& decompressed) {
    const auto size = static_cast<int64_t>(count * sizeof(T));
    Charge(size);
    const auto codec = static_cast<BlockCodec>(in_.Read<uint8_t>());
    if (codec == BlockCodec::kNone) return in_.Take(size);
    const auto stored = in_.Take(in_.Varint());
    decompressed.resize(count);
    auto* out = reinterpret_cast<uint8_t*>(decompressed.data());
    const auto library = block::CodecFor(codec);
    Require(library.ok() &&
                (*library)->Decompress(std::ssize(stored), stored.data(), size, out).ValueOr(-1) == size,
            "it does not decompress");
    return {out, static_cast<size_t>(size)};
  }

  template <typename T>
  PoolArray<T> ReadBytes(size_t count) {
    PoolArray<T> values;
    const std::span<const uint8_t> bytes = ViewBytes(count, values);
    if (values.empty()) values.Append(bytes.data(), count);
    return values;
  }

  ByteReader in_;
  uint64_t allowance_;
};

}  // namespace

Result<Batch> ReadBlock(std::span<const uint8_t>& bytes, const arrow::Schema& schema,
                        std::span<const Column> shared_dictionaries, int64_t most_bytes) {
  try {
    ByteReader in(bytes);
    Require(in.Read<std::array<char, 3>>() == block::kMagic, "it does not begin as a block");
    Require(in.Read<uint8_t>() == block::kVersion, "it was written by another version");
    const auto length = in.Read<uint64_t>();
    const auto checksum = in.Read<uint64_t>();
    const auto body = in.Take(length);
    Require(block::Checksum(body) == checksum, "its checksum is wrong");
    bytes = in.rest();
    return BodyReader(body, most_bytes).ReadBatch(schema, shared_dictionaries);
  } catch (const DamagedData& damage) {
    return Status::IOError("a shuffle block is damaged: ", damage.what());
  }
}

}  // namespace croupier
