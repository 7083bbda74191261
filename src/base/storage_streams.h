// Open files as Storage hands them out, whichever file system they are on.
#pragma once

#include <arrow/io/type_fwd.h>

#include <memory>
#include <string>
#include <string_view>

#include "base/job.h"

namespace croupier {

// "path: cannot write: No space left on device". `error` is an errno value.
Status IoFailure(std::string_view path, std::string_view verb, int error);
// The same for a failure of Arrow's, on one line. Success passes through.
Status IoFailure(std::string_view path, std::string_view verb, const Status& status);

// Each read or write first passes Job::BeforeIo, and errors name `path`.
std::shared_ptr<arrow::io::RandomAccessFile> WatchInput(Job& job, std::string path,
                                                        std::shared_ptr<arrow::io::RandomAccessFile> file);
// Destroying the stream before it is closed abandons an upload instead of completing it. If the stream
// uploads parts of `part_bytes` in the background, one is under way at a time while the next fills.
std::shared_ptr<arrow::io::OutputStream> WatchOutput(Job& job, std::string path,
                                                     std::shared_ptr<arrow::io::OutputStream> stream,
                                                     int64_t part_bytes = 0);

}  // namespace croupier
