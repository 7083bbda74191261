#include "report/event_log/decompress.h"

#include <arrow/util/compression.h>
#include <arrow/util/endian.h>
#include <arrow/util/ubsan.h>
#include <xxhash.h>

#include <algorithm>
#include <memory>

namespace croupier::report {
namespace {

using arrow::util::Codec;

Status CutShort() { return Status::Invalid("it ends inside a compressed block"); }
Status Damaged() { return Status::Invalid("a compressed block is damaged"); }

const uint8_t* Unsigned(std::string_view bytes) { return reinterpret_cast<const uint8_t*>(bytes.data()); }

uint32_t LittleEndianAt(std::string_view bytes, size_t offset) {
  return arrow::bit_util::FromLittleEndian(arrow::util::SafeLoadAs<uint32_t>(Unsigned(bytes) + offset));
}

// Arrow's own stream drops what it has decoded when the data ends early.
class FrameReader {
 public:
  FrameReader(std::shared_ptr<arrow::util::Decompressor> decompressor, ReadBytes stored)
      : decompressor_(std::move(decompressor)), stored_(std::move(stored), 1 << 20) {}

  Result<int64_t> Read(char* out, int64_t size) {
    while (true) {
      ARROW_ASSIGN_OR_RAISE(const bool has_more, stored_.Hold(1));
      if (!has_more && !in_frame_) return 0;
      if (!in_frame_) ARROW_RETURN_NOT_OK(decompressor_->Reset());
      const std::string_view bytes = stored_.bytes();
      const auto step = decompressor_->Decompress(std::ssize(bytes), Unsigned(bytes), size,
                                                  reinterpret_cast<uint8_t*>(out));
      if (!step.ok()) return Damaged();
      stored_.Drop(step->bytes_read);
      in_frame_ = !decompressor_->IsFinished();
      if (step->bytes_written > 0) return step->bytes_written;
      if (step->bytes_read == 0 && in_frame_) return has_more ? Damaged() : CutShort();
    }
  }

 private:
  const std::shared_ptr<arrow::util::Decompressor> decompressor_;
  ByteWindow stored_;
  bool in_frame_ = false;
};

class BlockReader {
 public:
  BlockReader(std::unique_ptr<Codec> codec, ReadBytes stored, size_t most_bytes)
      : codec_(std::move(codec)), stored_(std::move(stored), most_bytes), block_(most_bytes) {}

  Result<int64_t> Read(char* out, int64_t size) {
    while (unread_.empty()) {
      ARROW_ASSIGN_OR_RAISE(const bool has_more, stored_.Hold(1));
      if (!has_more) return 0;
      ARROW_RETURN_NOT_OK(codec_->compression_type() == arrow::Compression::LZ4 ? NextLz4() : NextSnappy());
    }
    const size_t count = unread_.copy(out, size);
    unread_.remove_prefix(count);
    return count;
  }

 private:
  // The bytes stay valid until the next call.
  Result<std::string_view> Take(size_t count) {
    ARROW_ASSIGN_OR_RAISE(const bool holds, stored_.Hold(count));
    if (!holds) return CutShort();
    const std::string_view bytes = stored_.bytes().substr(0, count);
    stored_.Drop(count);
    return bytes;
  }

  Status Decode(std::string_view stored) {
    const Result<int64_t> size = codec_->Decompress(std::ssize(stored), Unsigned(stored), std::ssize(block_),
                                                    reinterpret_cast<uint8_t*>(block_.data()));
    if (!size.ok()) return Damaged();
    unread_ = {block_.data(), static_cast<size_t>(*size)};
    return Status::OK();
  }

  // The magic, a method, the stored size, the size and a checksum. A size of 0 ends one stream.
  Status NextLz4() {
    constexpr uint32_t kChecksumSeed = 0x9747b28c;
    constexpr uint32_t kChecksumMask = 0x0fffffff;
    constexpr int kCompressed = 0x20;
    ARROW_ASSIGN_OR_RAISE(const std::string_view header, Take(21));
    if (!header.starts_with(kLz4Magic)) return Damaged();
    const bool is_compressed = (header[8] & kCompressed) != 0;
    const uint32_t size = LittleEndianAt(header, 13);
    const uint32_t checksum = LittleEndianAt(header, 17);
    ARROW_ASSIGN_OR_RAISE(unread_, Take(LittleEndianAt(header, 9)));
    if (is_compressed) ARROW_RETURN_NOT_OK(Decode(unread_));
    if (unread_.size() != size) return Damaged();
    return size == 0 || (XXH32(unread_.data(), size, kChecksumSeed) & kChecksumMask) == checksum
               ? Status::OK()
               : Damaged();
  }

  // A big-endian size and a block, or the 16-byte header of a stream.
  Status NextSnappy() {
    ARROW_ASSIGN_OR_RAISE(const std::string_view head, Take(4));
    if (kSnappyMagic.starts_with(head)) return Take(12).status();
    ARROW_ASSIGN_OR_RAISE(const std::string_view stored,
                          Take(arrow::bit_util::ByteSwap(LittleEndianAt(head, 0))));
    return Decode(stored);
  }

  const std::unique_ptr<Codec> codec_;
  ByteWindow stored_;
  PoolArray<char> block_;
  std::string_view unread_;
};

template <typename Reader>
ReadBytes ReadingFrom(std::shared_ptr<Reader> reader) {
  return [reader = std::move(reader)](char* out, int64_t size) { return reader->Read(out, size); };
}

}  // namespace

Result<ReadBytes> Decompress(arrow::Compression::type codec, ReadBytes stored, size_t most_block_bytes) {
  if (codec == arrow::Compression::UNCOMPRESSED) return stored;
  ARROW_ASSIGN_OR_RAISE(std::unique_ptr<Codec> library, Codec::Create(codec));
  if (codec == arrow::Compression::LZ4 || codec == arrow::Compression::SNAPPY)
    return ReadingFrom(
        std::make_shared<BlockReader>(std::move(library), std::move(stored), most_block_bytes));
  ARROW_ASSIGN_OR_RAISE(auto decompressor, library->MakeDecompressor());
  return ReadingFrom(std::make_shared<FrameReader>(std::move(decompressor), std::move(stored)));
}

}  // namespace croupier::report
