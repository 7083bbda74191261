// Tells a file's format from its name or, failing that, from its first bytes.
#pragma once

#include <optional>
#include <string_view>

#include "base/storage.h"
#include "table/formats/format.h"

namespace croupier {

constexpr bool IsText(Format format) {
  return format == Format::kCsv || format == Format::kTsv || format == Format::kJson;
}

// Whether the name ends as that of a compressed text file does.
bool HasCodecExtension(std::string_view path);

// By extension, looking past that of a codec.
std::optional<Format> FormatOfName(std::string_view path);

// Reads the file only if its name does not tell. Any text that is not JSON counts as CSV. Fails, naming the
// file and what it is, for formats that cannot be read: RCFile, Avro, workbooks, unknown binary data.
Result<Format> DetectFormat(Storage& storage, const FileEntry& file);

// As DetectFormat, but whatever the name says.
Result<Format> SniffFormat(Storage& storage, const FileEntry& file);

// The codec that wraps a whole file that starts with these bytes.
arrow::Compression::type WrappingCodec(std::string_view head);

}  // namespace croupier
