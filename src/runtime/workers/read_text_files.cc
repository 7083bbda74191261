#include "runtime/workers/chunks.h"
#include "runtime/workers/text_files.h"
#include "table/read/listing.h"
#include "table/text/text_input.h"

namespace croupier {
namespace {

// Hadoop's: the block size of its local file system, and how far a file's last split may pass the others.
constexpr int64_t kMostSplitBytes = 32 * kMiB;
constexpr double kSplitSlack = 1.1;

constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

// A split holds the lines that begin in (begin, end], and a file's first split also its first line.
struct TextSplit {
  size_t file = 0;
  int64_t begin = 0;
  int64_t end = kEndOfFile;

  bool is_whole_file() const { return begin == 0 && end == kEndOfFile; }
};

// The place after the ending of the line that `position` is in, or the size if it has none.
size_t EndOfLine(std::string_view text, size_t position) {
  const size_t ending = text.find_first_of("\r\n", position);
  if (ending == std::string_view::npos) return text.size();
  return ending + (text.substr(ending, 2) == "\r\n" ? 2 : 1);
}

// The window without a last line that may go on. A final CR may be half of a CRLF.
std::string_view WholeLines(const TextWindow& window) {
  std::string_view text = window.text;
  if (window.is_last) return text;
  if (text.ends_with('\r')) text.remove_suffix(1);
  return text.substr(0, text.find_last_of("\r\n") + 1);
}

class LineStream final : public BatchStream, RowParser {
 public:
  LineStream(const TableFile& file, const TextSplit& split, std::unique_ptr<TextInput> input,
             bool must_be_text, TaskContext& task)
      : file_(file),
        input_(std::move(input)),
        must_be_text_(must_be_text),
        skips_line_(split.begin > 0),
        may_have_mark_(split.begin == 0 && !split.is_whole_file()),
        task_(task) {}

  Result<std::optional<Batch>> Next() override {
    lines_ = {};
    while (lines_.empty() && !input_->done()) {
      // The line that is skipped may begin in the middle of a character.
      const Status status = input_->Feed(*this, INT64_MAX, must_be_text_ && !skips_line_).status();
      if (!status.ok()) return About(file_.name(), input_->WithLine(status));
    }
    if (lines_.empty()) return std::nullopt;
    task_.metrics.input_bytes += lines_.bytes();
    return lines_.Finish();
  }

 private:
  Status Parse(const TextWindow& window, ParsedRows& parsed) override {
    std::string_view text = WholeLines(window);
    if (text.empty()) return Status::OK();
    text = text.substr(0, EndOfLine(text, skips_line_ ? 0 : window.stop - 1));
    parsed.bytes = text.size();
    if (std::exchange(skips_line_, false)) return Status::OK();
    if (std::exchange(may_have_mark_, false) && text.starts_with(kByteOrderMark))
      text.remove_prefix(kByteOrderMark.size());
    if (text.empty()) return Status::OK();
    // After a CR the added LF makes a CRLF, so that it cannot pair with an LF that begins the next chunk.
    const std::span<char> chunk = lines_.Add(0, text.size() + (text.ends_with('\n') ? 0 : 1));
    std::ranges::copy(text, chunk.begin());
    chunk.back() = '\n';
    return Status::OK();
  }

  const TableFile& file_;
  const std::unique_ptr<TextInput> input_;
  const bool must_be_text_;
  bool skips_line_;
  bool may_have_mark_;
  TaskContext& task_;
  ChunkBuilder lines_;
};

class TextSource final : public SplitSource {
 public:
  TextSource(std::vector<TableFile> files, std::vector<TextSplit> splits, TextFileOptions options)
      : files_(std::move(files)), splits_(std::move(splits)), options_(std::move(options)) {}

  const SchemaPtr& schema() const override { return ChunkSchema(); }
  int64_t num_splits() const override { return std::ssize(splits_); }
  RowsAndBytes size(int64_t index) const override {
    const TextSplit& split = splits_[index];
    return {.bytes = std::min(split.end, files_[split.file].entry.size) - split.begin};
  }

  Result<StreamPtr> Open(int64_t index, TaskContext& task) const override {
    const TextSplit& split = splits_.at(index);
    const TableFile& file = files_[split.file];
    const int64_t stop = split.end == kEndOfFile ? kEndOfFile : split.end + 1;
    ARROW_ASSIGN_OR_RAISE(
        auto input, About(file.name(), split.is_whole_file() ? TextInput::OpenAtStart(file, options_.encoding)
                                                             : TextInput::Open(file, {}, split.begin, stop)));
    return std::make_unique<LineStream>(file, split, std::move(input), options_.must_be_text, task);
  }

 private:
  const std::vector<TableFile> files_;
  const std::vector<TextSplit> splits_;
  const TextFileOptions options_;
};

}  // namespace

Result<SourcePtr> OpenTextFiles(Job& job, const std::vector<std::string>& inputs,
                                const TextFileOptions& options) {
  std::vector<TableFile> files;
  int64_t total_bytes = 0;
  for (const std::string& input : inputs) {
    ARROW_ASSIGN_OR_RAISE(ListedInput listed, ListInput(job, input));
    for (ListedFile& file : listed.files) {
      total_bytes += file.entry.size;
      if (file.entry.size > 0) files.push_back({listed.storage, std::move(file.entry)});
    }
  }
  const int64_t split_bytes = std::clamp<int64_t>(total_bytes / options.least_splits, 1, kMostSplitBytes);

  std::vector<TextSplit> splits;
  for (size_t index = 0; index < files.size(); ++index) {
    const TableFile& file = files[index];
    int64_t begin = 0;
    const auto has_another = [&] {
      return static_cast<double>(file.entry.size - begin) / static_cast<double>(split_bytes) > kSplitSlack;
    };
    if (has_another()) {
      ARROW_ASSIGN_OR_RAISE(const auto head,
                            About(file.name(), TextInput::OpenAtStart(file, options.encoding)));
      for (; head->coding().can_seek() && has_another(); begin += split_bytes)
        splits.push_back({index, begin, begin + split_bytes});
    }
    splits.push_back({index, begin});
  }
  return std::make_shared<TextSource>(std::move(files), std::move(splits), options);
}

}  // namespace croupier
