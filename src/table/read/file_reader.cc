#include "table/read/file_reader.h"

#include <algorithm>

namespace croupier {

int64_t EstimateSizes(const Batch& sample, FileSurvey& survey) {
  int64_t rows = 0;
  for (const FileSegment& segment : survey.segments) rows += segment.rows;
  int64_t bytes_per_row = 0;
  for (const Column& column : sample.columns) {
    const int64_t bytes = CeilDiv(DecodedBytes(*column, 0, sample.num_rows), sample.num_rows);
    survey.column_bytes.push_back(bytes * rows);
    bytes_per_row += bytes;
  }
  for (FileSegment& segment : survey.segments) {
    segment.decoded_bytes = std::max(segment.rows * bytes_per_row, segment.stored_bytes);
  }
  for (const FileSegment& segment : survey.segments)
    bytes_per_row = std::max(bytes_per_row, segment.decoded_bytes / segment.rows);
  return std::max<int64_t>(bytes_per_row, 1);
}

}  // namespace croupier
