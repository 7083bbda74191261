#include "table/text/json_shape.h"

#include "columns/engine_types.h"
#include "columns/match_fields.h"
#include "table/text/text_tables.h"

namespace croupier {
namespace {

Status CheckPlaces(int64_t places) {
  if (places <= kMaxColumns) return Status::OK();
  return Status::Invalid(
      "its keys are past the limit of ", FormatCount(kMaxColumns),
      " columns; if keys are data, declare their object a map, as in --schema 'tags MAP<STRING, STRING>'");
}

}  // namespace

int KeyIndex::Find(std::string_view key) {
  if (expected_ == keys_.size()) expected_ = 0;
  if (keys_.empty() || keys_[expected_] != key) {
    const auto found = indices_.find(std::string(key));
    if (found == indices_.end()) return -1;
    expected_ = found->second;
  }
  return static_cast<int>(expected_++);
}

int KeyIndex::Add(std::string_view key) {
  indices_.emplace(key, keys_.size());
  keys_.emplace_back(key);
  return static_cast<int>(keys_.size()) - 1;
}

JsonShape& JsonShape::Member(std::string_view key, int64_t& places) {
  if (const int index = keys_.Find(key); index >= 0) return *members_[index];
  keys_.Add(key);
  ++places;
  JsonShape& member = *members_.emplace_back(std::make_unique<JsonShape>());
  member.ignored_ = declared_ != nullptr &&
                    MatchFields({arrow::field(std::string(key), arrow::null())}, *declared_)[0] >= 0;
  return member;
}

void JsonShape::Observe(JsonCursor& cursor, int depth, int64_t& places) {
  const char first = cursor.Peek();
  if (ignored_) {
    cursor.Whole(depth);
  } else if (first == '{' || depth == 0) {
    is_object_ = true;
    cursor.ForEachMember(depth, [&](const Cell& key) {
      JsonShape& member = Member(key.text(), places);
      if (places > kMaxColumns) return cursor.Fail(CheckPlaces(places));
      member.Observe(cursor, depth + 1, places);
    });
  } else if (first == '[') {
    if (elements_ == nullptr) elements_ = std::make_unique<JsonShape>();
    cursor.ForEachElement(depth, [&] { elements_->Observe(cursor, depth + 1, places); });
  } else if (const Cell cell = cursor.Scalar(); cursor.ok()) {
    scalars_.ObserveJson(cell);
  }
}

Status JsonShape::Merge(const JsonShape& later, int64_t& places) {
  scalars_.Merge(later.scalars_);
  is_object_ |= later.is_object_;
  for (size_t i = 0; i < later.members_.size(); ++i) {
    ARROW_RETURN_NOT_OK(Member(later.keys_.keys()[i], places).Merge(*later.members_[i], places));
  }
  if (later.elements_ != nullptr) {
    if (elements_ == nullptr) elements_ = std::make_unique<JsonShape>();
    ARROW_RETURN_NOT_OK(elements_->Merge(*later.elements_, places));
  }
  return CheckPlaces(places);
}

arrow::FieldVector JsonShape::InferMembers(Job& job, const std::string& path) const {
  arrow::FieldVector fields;
  for (size_t i = 0; i < members_.size(); ++i) {
    fields.push_back(arrow::field(keys_.keys()[i], members_[i]->InferType(job, path + keys_.keys()[i])));
  }
  if (declared_ == nullptr) return fields;
  const std::vector<int> partners = MatchFields(*declared_, fields);
  for (size_t i = 0; i < partners.size(); ++i) {
    const auto& field = (*declared_)[i];
    if (partners[i] < 0) {
      fields.push_back(field);
    } else {
      fields[partners[i]] = fields[partners[i]]->WithType(field->type());
    }
  }
  return fields;
}

TypePtr JsonShape::InferType(Job& job, const std::string& path) const {
  if (!is_object_ && elements_ == nullptr) return InferAndExplain(job, path, scalars_, false);
  if (scalars_.has_values() || (is_object_ && elements_ != nullptr)) {
    job.Notice("column " + path + " is read as JSON text because its values are of different kinds");
    return arrow::utf8();
  }
  if (elements_ != nullptr) return arrow::list(arrow::field("element", elements_->InferType(job, path)));
  // No format stores a struct without fields.
  return members_.empty() ? arrow::utf8() : arrow::struct_(InferMembers(job, path + "."));
}

}  // namespace croupier
