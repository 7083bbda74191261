#include "table/read/detect_format.h"

#include <arrow/io/compressed.h>
#include <arrow/io/interfaces.h>
#include <arrow/util/compression.h>

#include "base/memory_pool.h"
#include "base/storage_path.h"
#include "columns/match_fields.h"

namespace croupier {
namespace {

using namespace std::string_view_literals;

constexpr int64_t kSniffedBytes = 512;

Result<Format> FormatOfBytes(std::string_view head) {
  if (head.starts_with("PAR1")) return Format::kParquet;
  if (head.starts_with("ARROW1") || head.starts_with("\xff\xff\xff\xff")) return Format::kArrow;
  if (head.starts_with("RCF\x01") ||
      (head.starts_with("SEQ") && head.find("RCFile") != std::string_view::npos)) {
    return Status::NotImplemented(
        "this is an RCFile, which cannot be read because it does not record its column types; convert it to "
        "ORC "
        "or Parquet with Hive or Spark");
  }
  constexpr std::pair<std::string_view, const char*> kForeign[] = {
      {"SEQ\x06", "a Hadoop SequenceFile"},
      {"Obj\x01", "an Avro file"},
      {"PK\x03\x04", "a ZIP archive or a workbook"},
      {"\xd0\xcf\x11\xe0", "an Excel workbook"},
      {"\xfd"
       "7zXZ",
       "an xz archive"}};
  for (const auto& [magic, what] : kForeign) {
    if (head.starts_with(magic)) {
      return Status::NotImplemented("this is ", what, "; save it as Parquet, ORC, Arrow, CSV or JSON Lines");
    }
  }
  const bool is_wide_text = head.starts_with("\xff\xfe") || head.starts_with("\xfe\xff");
  if (!is_wide_text && head.find_first_of("\0\x01\x02\x03\x08"sv) != std::string_view::npos) {
    if (head.starts_with("ORC")) return Format::kOrc;
    if (head.starts_with("PARE")) return Status::NotImplemented("encrypted Parquet files cannot be read");
    if (head.find('\0') != std::string_view::npos) {
      return Status::Invalid("this is not a Parquet, ORC, Arrow, CSV or JSON Lines file");
    }
  }
  const size_t first = head.find_first_not_of(" \t\r\n[\xef\xbb\xbf\xff\xfe\0"sv);
  return first != std::string_view::npos && head[first] == '{' ? Format::kJson : Format::kCsv;
}

Result<Format> SniffStream(const std::shared_ptr<arrow::io::RandomAccessFile>& file, int64_t size) {
  ARROW_ASSIGN_OR_RAISE(BufferPtr head, file->ReadAt(0, std::min(size, kSniffedBytes)));
  const arrow::Compression::type wrapping = WrappingCodec(std::string_view(*head));
  if (wrapping == arrow::Compression::UNCOMPRESSED) return FormatOfBytes(std::string_view(*head));
  ARROW_ASSIGN_OR_RAISE(const auto codec, arrow::util::Codec::Create(wrapping));
  ARROW_ASSIGN_OR_RAISE(const auto raw, arrow::io::RandomAccessFile::GetStream(file, 0, size));
  ARROW_ASSIGN_OR_RAISE(const auto text,
                        arrow::io::CompressedInputStream::Make(codec.get(), raw, EnginePool()));
  ARROW_ASSIGN_OR_RAISE(head, text->Read(kSniffedBytes));
  ARROW_ASSIGN_OR_RAISE(const Format format, FormatOfBytes(std::string_view(*head)));
  if (IsText(format)) return format;
  return Status::Invalid("this is a compressed copy of a ", NameOf(format), " file; decompress it first");
}

}  // namespace

bool HasCodecExtension(std::string_view path) {
  const std::string extension = FoldCase(path.substr(std::min(path.rfind('.'), path.size())));
  return extension == ".gz" || extension == ".gzip" || extension == ".zst" || extension == ".zstd" ||
         extension == ".bz2";
}

std::optional<Format> FormatOfName(std::string_view path) {
  std::string name = FoldCase(LastName(path));
  if (HasCodecExtension(name)) name.resize(name.rfind('.'));
  const size_t dot = name.rfind('.');
  if (dot == std::string::npos) return std::nullopt;
  const std::string extension = name.substr(dot + 1);
  if (extension == "parq" || extension == "pq") return Format::kParquet;
  if (extension == "arrows") return Format::kArrow;
  const Result<Format> format = ParseFormat(extension);
  return format.ok() ? std::optional(*format) : std::nullopt;
}

Result<Format> DetectFormat(Storage& storage, const FileEntry& file) {
  const std::optional<Format> named = FormatOfName(file.path);
  return named ? *named : SniffFormat(storage, file);
}

Result<Format> SniffFormat(Storage& storage, const FileEntry& file) {
  ARROW_ASSIGN_OR_RAISE(const auto input, storage.OpenInput(file));
  return About(storage.Display(file.path), SniffStream(input, file.size));
}

arrow::Compression::type WrappingCodec(std::string_view head) {
  if (head.starts_with("\x1f\x8b")) return arrow::Compression::GZIP;
  if (head.starts_with("\x28\xb5\x2f\xfd")) return arrow::Compression::ZSTD;
  // A block follows the header or, if there is no text, the end of the stream.
  if (head.starts_with("BZh") && head.size() > 10 &&
      (head.substr(4, 6) == "1AY&SY" || head.substr(4, 6) == "\x17rE8P\x90"))
    return arrow::Compression::BZ2;
  return arrow::Compression::UNCOMPRESSED;
}

}  // namespace croupier
