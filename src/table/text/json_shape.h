// Infers the type of JSON values from all of them.
#pragma once

#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "table/text/evidence.h"
#include "table/text/json_cursor.h"

namespace croupier {

// Finds the keys of objects. They mostly come in one order, so the one after the last is tried first.
class KeyIndex {
 public:
  // -1 if it is not there.
  int Find(std::string_view key);
  int Add(std::string_view key);
  const std::vector<std::string>& keys() const { return keys_; }

 private:
  std::vector<std::string> keys_;
  std::unordered_map<std::string, int> indices_;
  size_t expected_ = 0;
};

// What the values at one place in the rows have been.
class JsonShape {
 public:
  // `places` counts the members at all depths, and may not pass the limit on columns.
  void Observe(JsonCursor& cursor, int depth, int64_t& places);
  Status Merge(const JsonShape& later, int64_t& places);

  // Members come in order of appearance. Where values of different kinds meet, the type is string and they
  // keep their JSON text. Declared members have their declared types, and are added if they never came.
  arrow::FieldVector InferMembers(Job& job, const std::string& path) const;

  // Passes over the values of the members that `declared` names, which may be maps with any number of keys.
  void set_declared(const arrow::FieldVector* declared) { declared_ = declared; }

 private:
  JsonShape& Member(std::string_view key, int64_t& places);
  TypePtr InferType(Job& job, const std::string& path) const;

  Evidence scalars_;
  bool is_object_ = false;
  bool ignored_ = false;
  const arrow::FieldVector* declared_ = nullptr;
  KeyIndex keys_;
  std::vector<std::unique_ptr<JsonShape>> members_;
  std::unique_ptr<JsonShape> elements_;
};

}  // namespace croupier
