// The tables and views that a session knows by name. Nothing of it outlives the session.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "plan/logical_plan.h"
#include "runtime/write_table.h"
#include "sql/parser/syntax.h"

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
  std::shared_ptr<const Table> opened;  // in place of the inputs, for rows that are in no files
  bool managed = false;                 // it lies in the warehouse, and DROP TABLE deletes it

  // Takes one of Spark's options for files, such as "header" or "sep".
  Status SetOption(std::string_view key, const std::string& value);
  // What writes the table's files.
  Result<WriteRequest> RequestFor(const Settings& settings, WriteMode mode) const;
};

// The names and files that a query reads.
class Dependencies {
 public:
  void AddName(std::string_view name);
  // A file, a directory or a glob.
  Status AddFiles(Job& job, const std::string& input);
  // Files whose listing is kept, until a change drops rows that were cached from it.
  void AddListing(std::shared_ptr<std::shared_ptr<const Table>> listing) {
    listings_.insert(std::move(listing));
  }
  void Add(const Dependencies& other);

  bool Overlap(const Dependencies& other) const;
  void ForgetListings() const;

 private:
  std::set<std::string> keys_;  // two overlap if one starts with the other
  std::set<std::shared_ptr<std::shared_ptr<const Table>>> listings_;
};

struct CachedRows {
  bool wanted = false;
  SourcePtr rows;  // null until they are next needed
  Dependencies from;
};

struct Derivation;
using DerivationPtr = std::shared_ptr<const Derivation>;

// A query's text, or else a DataFrame.
struct ViewDefinition {
  ScriptPtr script;
  const Syntax* query = nullptr;
  std::vector<std::string> column_names;  // empty for the query's own
  DerivationPtr derivation;
};

struct CatalogEntry {
  std::string name;
  bool temporary = true;
  std::optional<TableDefinition> table;
  std::optional<ViewDefinition> view;
  std::shared_ptr<CachedRows> cache = std::make_shared<CachedRows>();  // a DataFrame shares its own
};

// By lower-case name.
using CatalogEntries = std::map<std::string, std::shared_ptr<CatalogEntry>>;

class Catalog {
 public:
  explicit Catalog(Job& job) : job_(job) {}

  // Null if there is none. Case is ignored.
  CatalogEntry* Find(std::string_view name);
  // The error lists the names that exist.
  Result<CatalogEntry*> Get(const Syntax& path);
  const CatalogEntries& entries() const { return entries_; }

  // These three also drop the cached rows that came from what changed.
  void Put(CatalogEntry entry);
  void Remove(const std::string& name);
  Status FilesChanged(const std::string& input);

  // The rows are kept when they are next computed.
  void Cache(const std::shared_ptr<CachedRows>& cache);
  void ClearCache();

  // Gives a table that has no location its folder in the warehouse, if there is one.
  Status PlaceInWarehouse(const std::string& name, TableDefinition& table) const;
  std::string warehouse;

  // Null for a table with declared columns and no files yet. The listing is kept until ForgetListings.
  Result<std::shared_ptr<const Table>> Open(const TableDefinition& definition);
  Result<PlanPtr> Scan(const TableDefinition& definition, const std::string& name);
  void ForgetListings() { open_tables_.clear(); }

  // The definition with its schema and layout filled in from the files, if it has none.
  Result<TableDefinition> Completed(TableDefinition definition);

 private:
  void DropCachedRows(const Dependencies& changed);

  Job& job_;
  CatalogEntries entries_;
  std::vector<std::weak_ptr<CachedRows>> caches_;
  std::map<std::vector<std::string>, std::shared_ptr<const Table>> open_tables_;
};

// "id BIGINT, name STRING"
std::string DdlOf(const arrow::Schema& schema);

// The name in a kPath. The one database is `default`.
Result<std::string> TableNameIn(const Syntax& path);

}  // namespace croupier
