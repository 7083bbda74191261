#include "table/text/text_input.h"

#include <arrow/io/buffered.h>
#include <arrow/io/compressed.h>
#include <arrow/io/transform.h>
#include <arrow/util/compression.h>
#include <arrow/util/utf8.h>
#include <iconv.h>

#include <algorithm>
#include <cerrno>

#include "base/memory_pool.h"
#include "columns/match_fields.h"
#include "table/read/detect_format.h"

namespace croupier {
namespace {

// With its cells, a window stays in a core's own cache.
constexpr int64_t kWindowBytes = 128 * kKiB;
constexpr int64_t kRemoteReadBytes = 4 * kMiB;

Result<arrow::io::TransformInputStream::TransformFunc> MakeDecoder(const std::string& encoding) {
  iconv_t handle = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<intptr_t>(handle) == -1) {
    return UsageError("--encoding: '" + encoding +
                      "' is unknown; try utf-8, windows-1252, latin1, utf-16 or shift_jis");
  }
  return [converter = std::shared_ptr<void>(handle, iconv_close), encoding,
          pending = std::string()](const BufferPtr& input) mutable -> Result<BufferPtr> {
    pending.append(std::string_view(*input));
    PoolArray<char> text(4 * pending.size());
    char* from = pending.data();
    char* to = text.data();
    size_t from_left = pending.size();
    size_t to_left = text.size();
    iconv(converter.get(), &from, &from_left, &to, &to_left);
    if (from_left > 0 && (errno != EINVAL || input->size() == 0)) {
      return Status::Invalid("the text is not valid ", encoding, "; pass the right --encoding");
    }
    pending.erase(0, pending.size() - from_left);
    text.resize(text.size() - to_left);
    return text.Finish();
  };
}

// The start of the first line that is not UTF-8. REQUIRES: there is one
size_t FindBadLine(std::string_view text) {
  for (size_t begin = 0;;) {
    const size_t end = text.find('\n', begin);
    if (!CheckUtf8(text.substr(begin, end - begin)).ok()) return begin;
    begin = end + 1;
  }
}

}  // namespace

Status CheckUtf8(std::string_view text) {
  [[maybe_unused]] static const bool initialized = (arrow::util::InitializeUTF8(), true);
  if (arrow::util::ValidateUTF8(text)) return Status::OK();
  return Status::Invalid("the text is not UTF-8; name its encoding, as in --encoding windows-1252");
}

TextInput::TextInput(const TableFile& file, TextCoding coding, int64_t offset, int64_t stop)
    : file_(file), coding_(std::move(coding)), offset_(offset), stop_(stop) {}

TextInput::~TextInput() = default;

Result<std::unique_ptr<TextInput>> TextInput::OpenAtStart(const TableFile& file,
                                                          const std::string& encoding) {
  const std::string name = FoldCase(encoding);
  TextCoding coding;
  ARROW_ASSIGN_OR_RAISE(std::unique_ptr<TextInput> input, Open(file, coding, 0, kEndOfFile));
  const auto reopen = [&]() -> Status {
    ARROW_ASSIGN_OR_RAISE(input, Open(file, coding, 0, kEndOfFile));
    return input->Refill();
  };
  ARROW_RETURN_NOT_OK(input->Refill());
  coding.codec = WrappingCodec(input->Window().text);
  if (!coding.can_seek()) ARROW_RETURN_NOT_OK(reopen());
  const std::string_view mark = input->Window().text.substr(0, 2);
  if (name != "utf-8" && name != "utf8") coding.encoding = encoding;
  if (encoding.empty() && (mark == "\xff\xfe" || mark == "\xfe\xff")) coding.encoding = "UTF-16";
  if (!coding.encoding.empty()) ARROW_RETURN_NOT_OK(reopen());
  if (input->Window().text.starts_with("\xef\xbb\xbf")) input->Take(3);
  return input;
}

Result<std::unique_ptr<TextInput>> TextInput::Open(const TableFile& file, const TextCoding& coding,
                                                   int64_t begin, int64_t stop) {
  auto input = std::make_unique<TextInput>(file, coding, coding.can_seek() ? begin : 0, stop);
  ARROW_ASSIGN_OR_RAISE(const auto bytes, file.storage->OpenInput(file.entry));
  ARROW_RETURN_NOT_OK(input->Connect(bytes));
  while (input->offset_ < begin && !input->done()) {
    ARROW_RETURN_NOT_OK(input->Refill());
    input->Take(std::min<size_t>(begin - input->offset_, input->Window().text.size()));
  }
  return input;
}

Status TextInput::Connect(const std::shared_ptr<arrow::io::RandomAccessFile>& file) {
  const int64_t size = std::max<int64_t>(file_.entry.size - offset_, 0);
  ARROW_ASSIGN_OR_RAISE(stream_, arrow::io::RandomAccessFile::GetStream(file, offset_, size));
  if (!file_.storage->is_local()) {
    ARROW_ASSIGN_OR_RAISE(
        stream_, arrow::io::BufferedInputStream::Create(std::clamp<int64_t>(size, 1, kRemoteReadBytes),
                                                        EnginePool(), stream_));
  }
  if (coding_.codec != arrow::Compression::UNCOMPRESSED) {
    ARROW_ASSIGN_OR_RAISE(codec_, arrow::util::Codec::Create(coding_.codec));
    ARROW_ASSIGN_OR_RAISE(stream_,
                          arrow::io::CompressedInputStream::Make(codec_.get(), stream_, EnginePool()));
  }
  if (!coding_.encoding.empty()) {
    ARROW_ASSIGN_OR_RAISE(auto decoder, MakeDecoder(coding_.encoding));
    stream_ = std::make_shared<arrow::io::TransformInputStream>(stream_, std::move(decoder));
  }
  return Status::OK();
}

Status TextInput::Refill() {
  if (at_end_) return Status::OK();
  const auto kept = static_cast<int64_t>(buffer_.size() - taken_);
  if (kept > row_limit_) {
    return Status::Invalid("a row is longer than the limit of ", FormatSize(row_limit_),
                           "; look for a quote or a bracket that is never closed");
  }
  if (taken_ > 0) std::memmove(buffer_.data(), buffer_.data() + taken_, kept);
  taken_ = 0;
  const int64_t wanted = std::max(kWindowBytes, std::min(kept, row_limit_ - kept));
  buffer_.resize(kept);
  buffer_.reserve(kept + wanted + 1);
  ARROW_ASSIGN_OR_RAISE(const int64_t got, stream_->Read(wanted, buffer_.end()));
  buffer_.resize(kept + got);
  *buffer_.end() = '\n';
  at_end_ = got < wanted;
  needs_more_ = false;
  return Status::OK();
}

TextWindow TextInput::Window() const {
  const std::string_view text(buffer_.data() + taken_, buffer_.size() - taken_);
  return {text, at_end_, std::min<size_t>(std::max<int64_t>(stop_ - offset_, 0), text.size())};
}

void TextInput::Take(size_t bytes) {
  taken_ += bytes;
  offset_ += static_cast<int64_t>(bytes);
}

Result<TextWindow> TextInput::Peek() {
  if (needs_more_) ARROW_RETURN_NOT_OK(Refill());
  needs_more_ = true;
  return Window();
}

Status TextInput::SkipLine() {
  while (!done()) {
    if (taken_ == buffer_.size()) ARROW_RETURN_NOT_OK(Refill());
    const std::string_view text = Window().text;
    const size_t end = text.find('\n');
    Take(end == std::string_view::npos ? text.size() : end + 1);
    if (end != std::string_view::npos) break;
  }
  return Status::OK();
}

Result<int64_t> TextInput::Feed(RowParser& parser, int64_t most_rows, bool check_encoding) {
  if (needs_more_) ARROW_RETURN_NOT_OK(Refill());
  TextWindow window = Window();
  window.most_rows = most_rows;
  ParsedRows parsed;
  const Status status = parser.Parse(window, parsed);
  if (check_encoding) {
    const size_t checked = status.ok() ? parsed.bytes : window.text.substr(0, parsed.bytes).rfind('\n') + 1;
    if (Status encoding = CheckUtf8(window.text.substr(0, checked)); !encoding.ok()) {
      Take(FindBadLine(window.text));
      return encoding;
    }
  }
  Take(parsed.bytes);
  ARROW_RETURN_NOT_OK(status);
  needs_more_ = parsed.bytes == 0 || Window().text.size() < kWindowBytes / 4;
  return parsed.rows;
}

Status TextInput::WithLine(const Status& failure) const {
  Result<std::unique_ptr<TextInput>> opened = Open(file_, coding_, 0, offset_);
  if (!failure.IsInvalid() || !opened.ok()) return failure;
  TextInput& input = **opened;
  int64_t line_feeds = 0;
  int64_t returns = 0;
  while (!input.done()) {
    if (!input.Refill().ok()) return failure;
    const std::string_view text = input.Window().text.substr(0, input.Window().stop);
    line_feeds += std::ranges::count(text, '\n');
    returns += std::ranges::count(text, '\r');
    input.Take(text.size());
  }
  return About("line " + FormatCount(1 + (line_feeds > 0 ? line_feeds : returns)), failure);
}

}  // namespace croupier
