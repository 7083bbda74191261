#include "shuffle/block_layout.h"

#include <arrow/util/string.h>
#include <xxhash.h>

namespace croupier {
namespace {

struct CodecName {
  std::string_view name;
  arrow::Compression::type library_codec;
};

// In the order of BlockCodec.
constexpr std::array<CodecName, 4> kCodecs = {{{"none", arrow::Compression::UNCOMPRESSED},
                                               {"lz4", arrow::Compression::LZ4},
                                               {"zstd", arrow::Compression::ZSTD},
                                               {"snappy", arrow::Compression::SNAPPY}}};

}  // namespace

Result<BlockCodec> ParseBlockCodec(std::string_view name) {
  for (size_t index = 0; index < kCodecs.size(); ++index) {
    if (arrow::internal::AsciiEqualsCaseInsensitive(name, kCodecs[index].name))
      return static_cast<BlockCodec>(index);
  }
  return UsageError("'" + std::string(name) + "' is not a shuffle codec; use lz4, zstd or snappy");
}

uint64_t block::Checksum(std::span<const uint8_t> body) { return XXH3_64bits(body.data(), body.size()); }

Result<arrow::util::Codec*> block::CodecFor(BlockCodec codec) {
  thread_local std::array<std::unique_ptr<arrow::util::Codec>, kCodecs.size()> instances;
  const auto index = static_cast<size_t>(codec);
  if (index >= kCodecs.size()) return Status::Invalid("unknown codec ", index);
  if (instances[index] == nullptr) {
    ARROW_ASSIGN_OR_RAISE(instances[index], arrow::util::Codec::Create(kCodecs[index].library_codec));
  }
  return instances[index].get();
}

}  // namespace croupier
