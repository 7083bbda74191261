#include "report/event_log/read_event_log.h"

#include <arrow/buffer.h>
#include <arrow/io/buffered.h>
#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <map>

#include "base/memory_pool.h"
#include "base/storage_path.h"
#include "report/event_log/decompress.h"
#include "report/event_log/run_builder.h"
#include "table/read/detect_format.h"

namespace croupier::report {
namespace {

constexpr size_t kMostLineBytes = 64 * kMiB;
constexpr size_t kMostBlockBytes = 16 * kMiB;
constexpr int64_t kRemoteReadBytes = 8 * kMiB;

struct LogFiles {
  std::vector<FileEntry> files;  // in order
  std::vector<std::string> gaps;
  bool in_progress = false;
};

bool IsInProgress(const FileEntry& file) { return file.path.ends_with(".inprogress"); }
bool IsCompacted(const FileEntry& file) { return file.path.ends_with(".compact"); }

// Spark's events_1_APP, events_2_APP...
LogFiles RollingFiles(const std::vector<FileEntry>& entries) {
  constexpr std::string_view kPrefix = "events_";
  LogFiles log;
  std::map<int64_t, FileEntry> numbered;
  for (const FileEntry& entry : entries) {
    const std::string name = LastName(entry.path);
    log.in_progress |= name.starts_with("appstatus_") && IsInProgress(entry);
    int64_t number = 0;
    if (name.starts_with(kPrefix))
      std::from_chars(name.data() + kPrefix.size(), name.data() + name.size(), number);
    // A compaction that is under way has its own .inprogress file.
    if (number <= 0 || entry.is_directory || name.ends_with(".compact.inprogress")) continue;
    if (!numbered.contains(number) || IsCompacted(entry)) numbered[number] = entry;
  }
  for (int64_t last = 0; const auto& [number, file] : numbered) {
    if (IsCompacted(file)) {
      log.files.clear();
      log.gaps = {"the log was compacted, which drops finished jobs"};
    } else if (number - 1 != last) {
      log.gaps.push_back(fmt::format("the file {}{}_ is missing", kPrefix, last + 1));
    }
    last = number;
    log.files.push_back(file);
  }
  return log;
}

// Databricks keeps eventlog-DATE.gz files, and the newest events in `eventlog`.
std::vector<FileEntry> DatedFiles(std::vector<FileEntry> entries) {
  std::erase_if(entries, [](const FileEntry& entry) {
    const std::string name = LastName(entry.path);
    return entry.is_directory || (name != "eventlog" && !name.starts_with("eventlog-2"));
  });
  if (entries.empty() || LastName(entries[0].path) != "eventlog") return entries;
  std::ranges::rotate(entries, entries.begin() + 1);
  return entries;
}

Result<LogFiles> FindFiles(Storage& storage, const FileEntry& given, int depth = 0) {
  constexpr int kMostDepth = 4;
  if (!given.is_directory) return LogFiles{.files = {given}, .in_progress = IsInProgress(given)};
  ARROW_ASSIGN_OR_RAISE(std::vector<FileEntry> entries, storage.List(given.path));
  std::erase_if(entries,
                [](const FileEntry& entry) { return LastName(entry.path).find_first_of("._") == 0; });
  if (LogFiles rolling = RollingFiles(entries); !rolling.files.empty() || rolling.in_progress) return rolling;
  if (std::vector<FileEntry> dated = DatedFiles(entries); !dated.empty()) return LogFiles{std::move(dated)};
  if (entries.size() == 1 && depth < kMostDepth) return FindFiles(storage, entries[0], depth + 1);
  if (entries.size() <= 1)
    return Status::Invalid(storage.Display(given.path), ": this directory holds no event log");
  const FileEntry& newest = *std::ranges::max_element(entries, {}, &FileEntry::modified_nanos);
  return Status::Invalid(storage.Display(given.path), ": this directory has ",
                         FormatCount(std::ssize(entries), "entry", "entries"),
                         "; name one application's log, such as ", storage.Display(newest.path));
}

// By the first bytes, since logs get renamed.
Result<arrow::Compression::type> CodecOf(std::string_view head) {
  if (head.starts_with(kLz4Magic)) return arrow::Compression::LZ4;
  if (head.starts_with(kSnappyMagic)) return arrow::Compression::SNAPPY;
  if (head.starts_with("PK\x03\x04"))
    return Status::NotImplemented("this is a ZIP archive; unzip it and name the log in it");
  if (head.starts_with("ZV")) {
    return Status::NotImplemented(
        "logs in LZF cannot be read; set spark.eventLog.compression.codec to zstd, lz4 or snappy");
  }
  if (head.starts_with("\xff\xfe") || head.starts_with("\xfe\xff"))
    return Status::NotImplemented("this is UTF-16 text; Spark writes its logs in UTF-8, so save it as that");
  return WrappingCodec(head);
}

Result<ReadBytes> OpenText(Job& job, Storage& storage, const FileEntry& entry) {
  ARROW_ASSIGN_OR_RAISE(const auto file, storage.OpenInput(entry));
  ARROW_ASSIGN_OR_RAISE(const auto head, file->ReadAt(0, std::min<int64_t>(entry.size, 16)));
  ARROW_ASSIGN_OR_RAISE(const auto codec,
                        About(storage.Display(entry.path), CodecOf(std::string_view(*head))));
  ARROW_ASSIGN_OR_RAISE(auto stream, arrow::io::RandomAccessFile::GetStream(file, 0, entry.size));
  if (!storage.is_local()) {
    ARROW_ASSIGN_OR_RAISE(stream,
                          arrow::io::BufferedInputStream::Create(kRemoteReadBytes, EnginePool(), stream));
  }
  const auto read = [&job, stream](char* out, int64_t size) -> Result<int64_t> {
    ARROW_RETURN_NOT_OK(job.CheckCancelled());
    return stream->Read(size, out);
  };
  return Decompress(codec, read, kMostBlockBytes);
}

}  // namespace

Result<Run> ReadEventLog(Job& job, const Location& location) {
  Storage& storage = *location.storage;
  const std::string path = storage.Display(location.path);
  ARROW_ASSIGN_OR_RAISE(const std::optional<FileEntry> given, storage.Stat(location.path));
  if (!given) return Status::IOError(path, ": no such file or directory");
  ARROW_ASSIGN_OR_RAISE(const LogFiles log, FindFiles(storage, *given));

  RunBuilder builder;
  if (log.in_progress) builder.NoteGap("the log is still being written");
  for (const std::string& gap : log.gaps) builder.NoteGap(gap);
  bool has_text = false;
  bool is_cut = false;
  const auto add_line = [&](std::string_view line, bool is_whole) {
    has_text = true;
    return builder.AddLine(line, is_whole);
  };
  for (const FileEntry& file : log.files) {
    if (file.size == 0) continue;
    ARROW_ASSIGN_OR_RAISE(ReadBytes read, OpenText(job, storage, file));
    const Status status = ForEachLine(std::move(read), kMostLineBytes, add_line);
    if (!status.IsInvalid()) ARROW_RETURN_NOT_OK(status);
    is_cut |= !status.ok();
    if (!status.ok()) builder.NoteGap(LastName(file.path) + ": " + status.message());
  }
  // A log may have been cut, or not yet flushed, before its first event.
  if (!builder.is_event_log() && (has_text || !(log.in_progress || is_cut))) {
    return Status::Invalid(path, has_text ? ": this is not a Spark event log" : ": the log is empty",
                           "; name a file or an eventlog_v2_ directory from spark.eventLog.dir");
  }
  Run run = builder.Finish();
  if (run.title.empty()) run.title = LastName(location.path);
  return run;
}

}  // namespace croupier::report
