// The tables and views that a session knows by name. Nothing of it outlives the session.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "plan/logical_plan.h"
#include "sql/parser/syntax.h"
#include "table/write/layout.h"

namespace croupier {

struct TableDefinition {
  std::vector<std::string> inputs;  // a table that can be written has one: its directory
  ReadOptions read;
  // Partition columns come last. If null, the files say what the columns are and how they are laid out.
  SchemaPtr schema;
  Layout layout;
  std::string compression;  // empty for the format's default
  // What ANALYZE TABLE counted, by lower-case column name.
  std::map<std::string, int64_t> distinct_values;
};

// The names and files that a query reads.
class Dependencies {
 public:
  void AddName(std::string_view name);
  // A file, a directory or a glob.
  Status AddFiles(Job& job, const std::string& input);
  void Add(const Dependencies& other) { keys_.insert(other.keys_.begin(), other.keys_.end()); }

  bool Overlap(const Dependencies& other) const;

 private:
  std::set<std::string> keys_;  // two overlap if one starts with the other
};

struct ViewDefinition {
  ScriptPtr script;
  const Syntax* query = nullptr;
  std::vector<std::string> column_names;  // empty for the query's own
};

struct CatalogEntry {
  std::string name;
  bool temporary = true;
  std::optional<TableDefinition> table;
  std::optional<ViewDefinition> view;

  bool cached = false;
  SourcePtr cached_rows;  // null until they are next needed
  Dependencies cached_from;
};

class Catalog {
 public:
  explicit Catalog(Job& job) : job_(job) {}

  // Null if there is none. Case is ignored.
  CatalogEntry* Find(std::string_view name);
  // The error lists the names that exist.
  Result<CatalogEntry*> Get(const Syntax& path);
  const std::map<std::string, CatalogEntry>& entries() const { return entries_; }

  // These three also drop the cached rows that came from what changed.
  void Put(CatalogEntry entry);
  void Remove(const std::string& name);
  Status FilesChanged(const std::string& input);

  void ClearCache();

  // Null for a table with declared columns and no files yet. The listing is kept until ForgetListings.
  Result<std::shared_ptr<const Table>> Open(const TableDefinition& definition);
  Result<PlanPtr> Scan(const TableDefinition& definition, const std::string& name);
  void ForgetListings() { open_tables_.clear(); }

  // The definition with its schema and layout filled in from the files, if it has none.
  Result<TableDefinition> Completed(TableDefinition definition);

 private:
  void DropCachedRows(const Dependencies& changed);

  Job& job_;
  std::map<std::string, CatalogEntry> entries_;
  std::map<std::vector<std::string>, std::shared_ptr<const Table>> open_tables_;
};

// The name in a kPath. The one database is `default`.
Result<std::string> TableNameIn(const Syntax& path);

}  // namespace croupier
