#include "sql/catalog.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>

#include "columns/engine_types.h"
#include "columns/spark_text.h"
#include "plan/builders.h"
#include "plan/ready_rows.h"
#include "table/read/declared_layout.h"
#include "table/read/listing.h"
#include "table/text/text_options.h"

namespace croupier {
namespace {

Result<bool> HoldsNoFiles(Job& job, const std::string& directory) {
  ARROW_ASSIGN_OR_RAISE(const Location location, Storage::Resolve(job, directory));
  ARROW_ASSIGN_OR_RAISE(const std::optional<FileEntry> entry, location.storage->Stat(location.path));
  if (!entry) return directory.find_first_of("*?[{") == std::string::npos;
  if (!entry->is_directory) return false;
  ARROW_ASSIGN_OR_RAISE(const std::vector<FileEntry> files,
                        ListDataFiles(job, *location.storage, location.path));
  return files.empty();
}

}  // namespace

std::string DdlOf(const arrow::Schema& schema) {
  std::vector<std::string> columns;
  for (const auto& field : schema.fields())
    columns.push_back(QuoteIdentifier(field->name()) + " " + SparkTypeName(*field->type()));
  return fmt::to_string(fmt::join(columns, ", "));
}

Status TableDefinition::SetOption(std::string_view name, const std::string& value) {
  const std::string key = Lower(name);
  if (key == "path") {
    inputs = {value};
  } else if (key == "compression") {
    compression = Lower(value);
  } else if (key == "header") {
    read.header = Lower(value);
  } else if (key == "sep" || key == "delimiter") {
    read.delimiter = value;
  } else if (key == "encoding" || key == "charset") {
    read.encoding = value;
  } else {
    // These ask for what Croupier always does.
    const bool is_usual = key == "multiline" || key == "mergeschema" ||
                          (key == "inferschema" && SameName(value, "true")) ||
                          (key == "mode" && SameName(value, "failfast")) ||
                          ((key == "escape" || key == "quote") && value == "\"");
    if (!is_usual) return Status::Invalid("the option ", name, " '", value, "' is not supported");
  }
  return Status::OK();
}

Result<WriteRequest> TableDefinition::RequestFor(const Settings& settings, WriteMode mode) const {
  WriteRequest request{inputs[0], mode, layout};
  Format& format = request.layout.format;
  if (format == Format::kCsv || format == Format::kTsv) {
    ARROW_ASSIGN_OR_RAISE(const TextOptions text, TextOptions::Parse(read));
    if (text.delimiter == '\t') format = Format::kTsv;
    if (!text.has_header || text.header_line > 0)
      return Status::Invalid(
          "a CSV table that is written must say OPTIONS (header 'true') or (header 'false')");
    if (!read.encoding.empty() && !SameName(read.encoding, "utf-8"))
      return Status::Invalid("CSV is written in UTF-8, not in ", read.encoding);
    request.csv = {text.delimiter.value_or(format == Format::kTsv ? '\t' : ','), *text.has_header};
    if (std::isalnum(request.csv->delimiter) != 0 || std::strchr("+-.:", request.csv->delimiter) != nullptr)
      return Status::Invalid("the delimiter '", read.delimiter,
                             "' may be part of a number or a date; choose another");
  }
  const bool follows_setting = compression.empty() && format == Format::kParquet;
  ARROW_ASSIGN_OR_RAISE(request.layout.codec,
                        ParseCompression(format, follows_setting ? settings.parquet_codec : compression));
  return request;
}

void Dependencies::Add(const Dependencies& other) {
  keys_.insert(other.keys_.begin(), other.keys_.end());
  listings_.insert(other.listings_.begin(), other.listings_.end());
}

void Dependencies::ForgetListings() const {
  for (const auto& listing : listings_) listing->reset();
}

void Dependencies::AddName(std::string_view name) { keys_.insert(fmt::format("`{}`", Lower(name))); }

Status Dependencies::AddFiles(Job& job, const std::string& input) {
  ARROW_ASSIGN_OR_RAISE(const Location location, Storage::Resolve(job, input));
  const std::string path = location.storage->Display(location.path) + "/";
  keys_.insert(path.substr(0, path.find_first_of("*?[{")));
  return Status::OK();
}

bool Dependencies::Overlap(const Dependencies& other) const {
  return std::ranges::any_of(keys_, [&](const std::string& a) {
    return std::ranges::any_of(other.keys_,
                               [&](const std::string& b) { return a.starts_with(b) || b.starts_with(a); });
  });
}

Result<std::string> TableNameIn(const Syntax& path) {
  const std::vector<std::string> parts = NamesIn(path);
  if (parts.size() == 1 || (parts.size() == 2 && SameName(parts[0], "default"))) return parts.back();
  return ErrorAt(
      path,
      fmt::format("'{}' is not a table name: there are no databases, and a path is read as parquet.`path`",
                  path.text));
}

CatalogEntry* Catalog::Find(std::string_view name) {
  const auto found = entries_.find(Lower(name));
  return found == entries_.end() ? nullptr : found->second.get();
}

Result<CatalogEntry*> Catalog::Get(const Syntax& path) {
  constexpr size_t kMostListed = 20;
  ARROW_ASSIGN_OR_RAISE(const std::string name, TableNameIn(path));
  if (CatalogEntry* entry = Find(name)) return entry;
  std::vector<std::string> names;
  names.reserve(entries_.size());
  for (const auto& [key, entry] : entries_) names.push_back(QuoteIdentifier(entry->name));
  const std::string advice = names.empty() || names.size() > kMostListed
                                 ? "name one with --table NAME=PATH, or read files as parquet.`path`"
                                 : fmt::format("the names are {}", fmt::join(names, ", "));
  return ErrorAt(path, fmt::format("there is no table or view '{}'; {}", name, advice));
}

void Catalog::DropCachedRows(const Dependencies& changed) {
  for (const std::weak_ptr<CachedRows>& held : caches_) {
    const std::shared_ptr<CachedRows> cache = held.lock();
    if (!cache || !cache->from.Overlap(changed)) continue;
    cache->from.ForgetListings();
    *cache = {.wanted = cache->wanted};
  }
}

void Catalog::Put(CatalogEntry entry) {
  Remove(entry.name);
  std::string key = Lower(entry.name);
  entries_.emplace(std::move(key), std::make_shared<CatalogEntry>(std::move(entry)));
}

void Catalog::Remove(const std::string& name) {
  Dependencies changed;
  changed.AddName(name);
  DropCachedRows(changed);
  // A DataFrame may still use the entry, but only its own cache lasts.
  if (const CatalogEntry* entry = Find(name); entry && !(entry->view && entry->view->derivation))
    *entry->cache = {};
  entries_.erase(Lower(name));
}

Status Catalog::FilesChanged(const std::string& input) {
  Dependencies changed;
  ARROW_RETURN_NOT_OK(changed.AddFiles(job_, input));
  DropCachedRows(changed);
  ForgetListings();
  return Status::OK();
}

void Catalog::Cache(const std::shared_ptr<CachedRows>& cache) {
  if (std::exchange(cache->wanted, true)) return;
  std::erase_if(caches_, [&](const auto& held) { return held.expired() || held.lock() == cache; });
  caches_.push_back(cache);
}

void Catalog::ClearCache() {
  for (const std::weak_ptr<CachedRows>& held : std::exchange(caches_, {})) {
    if (const std::shared_ptr<CachedRows> cache = held.lock()) *cache = {};
  }
}

Status Catalog::PlaceInWarehouse(const std::string& name, TableDefinition& table) const {
  if (!table.inputs.empty() || warehouse.empty()) return Status::OK();
  const auto is_plain = [](unsigned char byte) { return std::isalnum(byte) != 0 || byte == '_'; };
  if (name.empty() || !std::ranges::all_of(name, is_plain))
    return Status::Invalid("'", name, "' cannot name a table: use only letters, digits and _");
  table.inputs = {warehouse + "/" + Lower(name)};
  table.managed = true;
  return Status::OK();
}

Result<std::shared_ptr<const Table>> Catalog::Open(const TableDefinition& definition) {
  if (definition.opened) return definition.opened;
  ReadOptions read = definition.read;
  if (definition.schema) read.schema = DdlOf(*definition.schema);
  std::vector<std::string> key = {read.format,   read.delimiter,  read.header,    read.schema,
                                  read.encoding, read.date_order, read.empty_rows};
  key.insert(key.end(), definition.inputs.begin(), definition.inputs.end());
  std::shared_ptr<const Table>& table = open_tables_[key];
  if (table) return table;
  const Result<std::shared_ptr<const Table>> opened = Table::Open(job_, definition.inputs, read);
  if (opened.ok()) return table = *opened;
  const bool is_new = definition.schema && HoldsNoFiles(job_, definition.inputs[0]).ValueOr(false);
  return is_new ? table : opened;
}

Result<PlanPtr> Catalog::Scan(const TableDefinition& definition, const std::string& name) {
  ARROW_ASSIGN_OR_RAISE(const std::shared_ptr<const Table> table, Open(definition));
  if (!table) return MakeSource(SourceOfLiterals(definition.schema, {}), name);
  PlanPtr scan = MakeScan({.table = table,
                           .name = name,
                           .bucket_by = definition.layout.bucket_by,
                           .buckets = definition.layout.buckets,
                           .distinct_values = definition.distinct_values});
  if (!definition.schema) return scan;
  Attributes declared;
  for (const auto& field : definition.schema->fields()) {
    ARROW_ASSIGN_OR_RAISE(const int column, FindColumn(*table->schema(), field->name()));
    declared.emplace_back(scan->output[column]).name = field->name();
  }
  return SelectColumns(scan, declared);
}

Result<TableDefinition> Catalog::Completed(TableDefinition definition) {
  if (definition.opened) return Status::Invalid("the table is Arrow data, and has no files");
  if (definition.schema) return definition;
  ARROW_ASSIGN_OR_RAISE(const std::shared_ptr<const Table> table, Open(definition));
  ARROW_ASSIGN_OR_RAISE(const DeclaredLayout declared, DeclaredLayoutOf(*table->schema()));
  definition.schema = table->schema();
  Layout& layout = definition.layout;
  layout.format = table->files().front().format;
  layout.bucket_by = declared.bucket_by;
  layout.buckets = declared.buckets;
  layout.sort_by = declared.sort_by;
  for (int column = table->num_file_columns(); column < definition.schema->num_fields(); ++column) {
    layout.partition_by.push_back(definition.schema->field(column)->name());
  }
  return definition;
}

}  // namespace croupier
