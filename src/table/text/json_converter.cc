#include "table/text/json_converter.h"

#include "columns/match_fields.h"
#include "table/text/cell_parser.h"
#include "table/text/json_shape.h"

namespace croupier {
namespace {

using FieldPtr = std::shared_ptr<arrow::Field>;

// Collects the values at one place in the rows.
class Builder {
 public:
  virtual ~Builder() = default;

  virtual int64_t length() const = 0;
  virtual void Read(JsonCursor& cursor, int depth) = 0;
  virtual void AppendNull() = 0;
  // Forgets the part of a row that the window cut off.
  virtual void Truncate(int64_t length) = 0;
  // Converts what borrows from the window. After a failure, `fault` is the value's text.
  virtual Status EndWindow(const char*& fault) = 0;
  virtual Column Finish() = 0;
};
using BuilderPtr = std::unique_ptr<Builder>;

struct Context {
  DateOrder date_order;
  const std::string& time_zone;
};
Result<BuilderPtr> MakeBuilder(const FieldPtr& field, const Context& context);

// Reads a null, if that is next.
bool TakeNull(JsonCursor& cursor) { return cursor.Peek() == 'n' && cursor.Scalar().is_null(); }

class LeafBuilder final : public Builder {
 public:
  LeafBuilder(FieldPtr field, std::unique_ptr<CellParser> parser)
      : field_(std::move(field)), parser_(std::move(parser)) {}

  void Append(const Cell& cell) { cells_.push_back(cell); }

  int64_t length() const override { return converted_ + std::ssize(cells_); }
  void Read(JsonCursor& cursor, int depth) override { Append(cursor.Whole(depth)); }
  void AppendNull() override {
    static constexpr char kNothing[kSlackBytes] = {};
    Append({kNothing, 0, false});
  }
  void Truncate(int64_t length) override { cells_.resize(length - converted_); }

  Status EndWindow(const char*& fault) override {
    if (const std::optional<int64_t> row = parser_->Append({cells_.data(), std::ssize(cells_)})) {
      fault = cells_[*row].data;
      return CellDoesNotFit(cells_[*row], *field_);
    }
    converted_ = length();
    cells_.clear();
    return Status::OK();
  }

  Column Finish() override {
    converted_ = 0;
    return parser_->Finish();
  }

 private:
  const FieldPtr field_;
  const std::unique_ptr<CellParser> parser_;
  PoolArray<Cell> cells_;
  int64_t converted_ = 0;
};

class StructBuilder final : public Builder {
 public:
  explicit StructBuilder(TypePtr type) : type_(std::move(type)) {}

  // A null builder passes over the member's values.
  void AddMember(const std::string& key, BuilderPtr builder) {
    keys_.Add(key);
    targets_.push_back(builder.get());
    folded_.emplace(FoldCase(key), builder.get());
    if (builder != nullptr) members_.push_back(std::move(builder));
  }

  int64_t length() const override { return validity_.size(); }

  void Read(JsonCursor& cursor, int depth) override {
    if (depth > 0 && TakeNull(cursor)) return AppendNull();
    cursor.ForEachMember(depth, [&](const Cell& key) {
      Builder* const member = Find(key.text());
      if (member == nullptr) {
        cursor.Whole(depth + 1);
      } else if (member->length() > length()) {
        cursor.Fail(Status::Invalid("an object has the key ", ShowValue(key.text()), " twice; remove one"));
      } else {
        member->Read(cursor, depth + 1);
      }
    });
    EndValue(true);
  }

  void AppendNull() override { EndValue(false); }

  void Truncate(int64_t length) override {
    validity_.Truncate(length);
    for (const BuilderPtr& member : members_) member->Truncate(length);
  }

  Status EndWindow(const char*& fault) override {
    for (const BuilderPtr& member : members_) ARROW_RETURN_NOT_OK(member->EndWindow(fault));
    return Status::OK();
  }

  Column Finish() override {
    const int64_t rows = length();
    std::vector<Column> children;
    children.reserve(members_.size());
    for (const BuilderPtr& member : members_) children.push_back(member->Finish());
    return MakeColumn(type_, rows, {validity_.FinishValidity()}, std::move(children));
  }

 private:
  Builder* Find(std::string_view key) {
    if (const int index = keys_.Find(key); index >= 0) return targets_[index];
    const auto found = folded_.find(FoldCase(key));
    return found == folded_.end() ? nullptr : found->second;
  }

  void EndValue(bool valid) {
    validity_.Append(valid);
    for (const BuilderPtr& member : members_) {
      if (member->length() < length()) member->AppendNull();
    }
  }

  const TypePtr type_;
  KeyIndex keys_;
  std::vector<Builder*> targets_;  // as `keys_`
  std::unordered_map<std::string, Builder*> folded_;
  std::vector<BuilderPtr> members_;
  BitsBuilder validity_;
};

// Makes lists of arrays or, if it has keys, maps of objects.
class ListBuilder final : public Builder {
 public:
  ListBuilder(TypePtr type, std::unique_ptr<LeafBuilder> keys, BuilderPtr values)
      : type_(std::move(type)), keys_(std::move(keys)), values_(std::move(values)) {}

  int64_t length() const override { return validity_.size(); }

  void Read(JsonCursor& cursor, int depth) override {
    if (TakeNull(cursor)) return AppendNull();
    if (keys_ == nullptr) {
      cursor.ForEachElement(depth, [&] { values_->Read(cursor, depth + 1); });
    } else {
      cursor.ForEachMember(depth, [&](const Cell& key) {
        keys_->Append(key);
        values_->Read(cursor, depth + 1);
      });
    }
    EndValue(true);
  }

  void AppendNull() override { EndValue(false); }

  void Truncate(int64_t length) override {
    validity_.Truncate(length);
    offsets_.resize(length + 1);
    values_->Truncate(offsets_.back());
    if (keys_ != nullptr) keys_->Truncate(offsets_.back());
  }

  Status EndWindow(const char*& fault) override {
    if (keys_ != nullptr) ARROW_RETURN_NOT_OK(keys_->EndWindow(fault));
    return values_->EndWindow(fault);
  }

  Column Finish() override {
    const int64_t rows = length();
    Column items = values_->Finish();
    if (keys_ != nullptr) {
      const Column keys = keys_->Finish();
      if (keys->GetNullCount() > 0)
        throw std::invalid_argument("a map has a key that is no value of its key type");
      items = MakeColumn(type_->field(0)->type(), items->length, {nullptr}, {keys, items});
    }
    Column list = MakeColumn(type_, rows, {validity_.FinishValidity(), offsets_.Finish()}, {items});
    offsets_.push_back(0);
    return list;
  }

 private:
  void EndValue(bool valid) {
    validity_.Append(valid);
    offsets_.push_back(static_cast<int32_t>(values_->length()));
  }

  const TypePtr type_;
  const std::unique_ptr<LeafBuilder> keys_;
  const BuilderPtr values_;
  PoolArray<int32_t> offsets_{1, 0};
  BitsBuilder validity_;
};

Result<std::unique_ptr<LeafBuilder>> MakeLeafBuilder(const FieldPtr& field, const Context& context) {
  ARROW_ASSIGN_OR_RAISE(
      auto parser, CellParser::Make(field->type(), {.date_order = context.date_order}, context.time_zone));
  return std::make_unique<LeafBuilder>(field, std::move(parser));
}

Result<BuilderPtr> MakeBuilder(const FieldPtr& field, const Context& context) {
  const TypePtr& type = field->type();
  if (type->id() == arrow::Type::STRUCT) {
    auto builder = std::make_unique<StructBuilder>(type);
    for (const FieldPtr& member : type->fields()) {
      ARROW_ASSIGN_OR_RAISE(BuilderPtr child,
                            MakeBuilder(member->WithName(field->name() + "." + member->name()), context));
      builder->AddMember(member->name(), std::move(child));
    }
    return builder;
  }
  if (type->num_fields() == 0) return MakeLeafBuilder(field, context);
  FieldPtr item = type->field(0);
  std::unique_ptr<LeafBuilder> keys;
  if (type->id() == arrow::Type::MAP) {
    ARROW_ASSIGN_OR_RAISE(keys, MakeLeafBuilder(item->type()->field(0)->WithName(field->name()), context));
    item = item->type()->field(1);
  }
  ARROW_ASSIGN_OR_RAISE(BuilderPtr values, MakeBuilder(item->WithName(field->name()), context));
  return std::make_unique<ListBuilder>(type, std::move(keys), std::move(values));
}

class JsonConverter final : public RowConverter {
 public:
  explicit JsonConverter(std::unique_ptr<StructBuilder> row) : row_(std::move(row)) {}

  Status Parse(const TextWindow& window, ParsedRows& parsed) override {
    const int64_t before = row_->length();
    ARROW_RETURN_NOT_OK(rows_.Parse(window, parsed, [&](JsonCursor& cursor) { row_->Read(cursor, 0); }));
    row_->Truncate(before + parsed.rows);
    const char* fault = nullptr;
    Status status = row_->EndWindow(fault);
    // A string with escapes is a copy, and then the line is only near.
    const auto offset = reinterpret_cast<uintptr_t>(fault) - reinterpret_cast<uintptr_t>(window.text.data());
    if (!status.ok()) parsed.bytes = offset < window.text.size() ? offset : 0;
    return status;
  }

  std::vector<Column> Finish() override { return row_->Finish()->child_data; }

 private:
  JsonRowParser rows_;
  const std::unique_ptr<StructBuilder> row_;
};

}  // namespace

Result<std::unique_ptr<RowConverter>> MakeJsonConverter(const arrow::Schema& schema,
                                                        const std::vector<int>& columns, DateOrder date_order,
                                                        const std::string& time_zone) {
  arrow::FieldVector wanted;
  for (const int column : columns) wanted.push_back(schema.field(column));
  auto row = std::make_unique<StructBuilder>(arrow::struct_(wanted));
  for (int i = 0; i < schema.num_fields(); ++i) {
    BuilderPtr member;
    if (std::ranges::binary_search(columns, i)) {
      ARROW_ASSIGN_OR_RAISE(member, MakeBuilder(schema.field(i), {date_order, time_zone}));
    }
    row->AddMember(schema.field(i)->name(), std::move(member));
  }
  return std::make_unique<JsonConverter>(std::move(row));
}

}  // namespace croupier
