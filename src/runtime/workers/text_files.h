// Plain text as chunks of whole lines, cut into splits and named as Spark's textFile and saveAsTextFile do.
#pragma once

#include <arrow/util/type_fwd.h>

#include <string>
#include <vector>

#include "columns/batch_stream.h"

namespace croupier {

struct TextFileOptions {
  int64_t least_splits = 1;
  std::string encoding;  // empty: UTF-8, or UTF-16 if the byte-order mark says so
  bool must_be_text = true;
};

// Each input is a file, a directory, a glob or a URI. Lines end in LF, CR or CRLF, and the last line of a
// chunk always has an ending. An empty file has no split.
Result<SourcePtr> OpenTextFiles(Job& job, const std::vector<std::string>& inputs,
                                const TextFileOptions& options);

// Writes the chunks of split i as the file part-0000i of a new directory: all of them or nothing.
Status SaveTextFiles(Job& job, const SourcePtr& source, const std::string& output,
                     arrow::Compression::type codec);

}  // namespace croupier
