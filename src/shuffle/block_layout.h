// What the block writer and reader agree on. docs/formats.md describes the whole format.
#pragma once

#include <arrow/util/compression.h>

#include <array>
#include <cstdint>
#include <memory>
#include <span>

#include "base/status.h"
#include "shuffle/block.h"

namespace croupier::block {

inline constexpr std::array<char, 3> kMagic = {'C', 'R', 'B'};
inline constexpr uint8_t kVersion = 1;

// Magic, version, the length of the body and its checksum.
inline constexpr size_t kLengthOffset = 4;
inline constexpr size_t kChecksumOffset = 12;
inline constexpr size_t kHeaderBytes = 20;

// The byte that opens a column.
enum ColumnFlags : uint8_t {
  kHasNulls = 1,
  kOwnDictionary = 2,
  kSharedDictionary = 4,
  kFrontCoded = 8,
};

// The byte that opens a run of words: a bit width, or this.
inline constexpr uint8_t kWordsAsBytes = 0xff;

uint64_t Checksum(std::span<const uint8_t> body);

// One instance per thread. REQUIRES: codec != BlockCodec::kNone
Result<arrow::util::Codec*> CodecFor(BlockCodec codec);

}  // namespace croupier::block
