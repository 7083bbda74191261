// Finds out from a CSV file's first rows how it is laid out: its delimiter, title lines and header.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "table/text/csv_tokenizer.h"
#include "table/text/text_options.h"

namespace croupier {

enum class HeaderVerdict {
  kHeader,
  kLikelyHeader,  // nothing but text, above and below
  kUnclear,       // there is evidence both ways
  kData,
};

struct CsvStart {
  TextCoding coding;
  CsvSyntax syntax;  // its width is 0 if the file has no rows
  int title_lines = 0;
  // The first row after any title.
  std::vector<std::string> first_row;
  int64_t first_row_offset = 0;
  int64_t second_row_offset = 0;
  HeaderVerdict verdict = HeaderVerdict::kData;
};

// Fails, naming the option that settles it, if the delimiter or the title is in doubt.
Result<CsvStart> SniffCsv(const TableFile& file, const TextOptions& options, bool backslash_escapes);

}  // namespace croupier
