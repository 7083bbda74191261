#include "table/commit/journal.h"

#include <arrow/util/uri.h>

#include <nlohmann/json.hpp>

namespace croupier {
namespace {

constexpr int kVersion = 1;

// File names are bytes, and JSON strings are not.
nlohmann::json Escape(const std::vector<std::string>& paths) {
  nlohmann::json escaped = nlohmann::json::array();
  for (const std::string& path : paths) escaped.push_back(arrow::util::UriEscape(path));
  return escaped;
}

std::string ReadPath(const nlohmann::json& escaped) {
  std::string path = arrow::util::UriUnescape(escaped.get<std::string>());
  if (path.starts_with('/') || ("/" + path + "/").find("/../") != std::string::npos) {
    throw std::invalid_argument("the path " + path + " leaves the table");
  }
  return path;
}

}  // namespace

std::string ToJson(const Journal& journal) {
  nlohmann::json changes = nlohmann::json::array();
  for (const DirectoryChange& change : journal.changes) {
    changes.push_back({{"directory", arrow::util::UriEscape(change.directory)},
                       {"added", Escape(change.added)},
                       {"removed", Escape(change.removed)},
                       {"exchange", change.exchange}});
  }
  return nlohmann::json{
      {"version", kVersion}, {"writes_marker", journal.writes_marker}, {"changes", std::move(changes)}}
      .dump();
}

Result<Journal> ParseJournal(std::string_view json) {
  Journal journal;
  ARROW_RETURN_NOT_OK(CatchExceptions([&] {
    const nlohmann::json root = nlohmann::json::parse(json);
    if (root.at("version") != kVersion) {
      return Status::Invalid("it has version ", root.at("version").dump(),
                             ", and this Croupier reads version ", kVersion);
    }
    journal.writes_marker = root.at("writes_marker").get<bool>();
    for (const nlohmann::json& item : root.at("changes")) {
      DirectoryChange& change = journal.changes.emplace_back();
      change.directory = ReadPath(item.at("directory"));
      for (const nlohmann::json& path : item.at("added")) change.added.push_back(ReadPath(path));
      for (const nlohmann::json& path : item.at("removed")) change.removed.push_back(ReadPath(path));
      change.exchange = item.at("exchange").get<bool>();
    }
    return Status::OK();
  }));
  return journal;
}

}  // namespace croupier
