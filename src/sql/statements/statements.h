// Carries out each kind of statement.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sql/session.h"

namespace croupier {

struct Statement {
  Session& session;
  const ScriptPtr& script;
  const Syntax& syntax;
  bool only_explain = false;  // a write answers with its plan, and changes no file

  // The plan of its kQuery child, under its WITH clause.
  Result<PlanPtr> AnalyzeQuery() const;
};

Result<Answer> ExecuteStatement(const Statement& statement);

// In create.cc.
Result<Answer> CreateTable(const Statement& statement);
Status CreateView(const Statement& statement);
// From the statement's USING, OPTIONS and LOCATION.
Result<TableDefinition> DefineFiles(const Statement& statement);
// Checks the layout against the columns, and returns them with the partition columns last.
Result<Attributes> InTableOrder(const Attributes& columns, const Layout& layout);

// In insert.cc.
Result<Answer> Insert(const Statement& statement);
Result<Answer> InsertDirectory(const Statement& statement);

// In write_rows.cc. `analyze` gives the rows, once the table is locked.
Result<Answer> WriteRows(const Statement& statement, const TableDefinition& table, WriteMode mode,
                         const std::function<Result<PlanPtr>()>& analyze,
                         const std::optional<std::string>& replaced_directory = {});

// In describe.cc.
Result<PlanPtr> Describe(const Statement& statement);
PlanPtr ShowTables(const Catalog& catalog);
Result<PlanPtr> ShowSettings(const Statement& statement);
PlanPtr TextRows(const std::vector<std::string>& names,
                 const std::vector<std::vector<std::optional<std::string>>>& rows);

}  // namespace croupier
