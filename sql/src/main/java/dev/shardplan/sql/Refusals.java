package dev.shardplan.sql;

import static dev.shardplan.sql.Syntax.refuse;

import net.sf.jsqlparser.expression.AnalyticExpression;
import net.sf.jsqlparser.expression.Function;
import net.sf.jsqlparser.schema.Table;
import net.sf.jsqlparser.statement.select.FromItem;
import net.sf.jsqlparser.statement.select.Join;
import net.sf.jsqlparser.statement.select.PlainSelect;
import net.sf.jsqlparser.statement.select.Select;

/**
 * The parser accepts many dialects, and keeps their clauses in fields that the binder does not
 * read. Each such field is refused here, so that none is ignored.
 */
final class Refusals {
  private Refusals() {}

  static void check(Select select) {
    refuse(
        "FOR UPDATE or another FOR clause",
        select.getForMode(),
        select.getForClause(),
        select.getWait(),
        select.isSkipLocked(),
        select.isNoWait());
    refuse(
        "LIMIT BY",
        select.getLimitBy(),
        select.getLimit() == null ? null : select.getLimit().getByExpressions());
    refuse("an isolation level", select.getIsolation());
    refuse("OPTION", select.getOption());
    refuse("PROCEDURE ANALYSE", select.getMySqlProcedureAnalyse());
    refuse("ORDER SIBLINGS BY", select.isOracleSiblings());
    refuse("INTERPOLATE", select.getInterpolate());
    refuse("PIVOT or UNPIVOT", select.getPivot(), select.getUnPivot());
  }

  static void checkClauses(PlainSelect select) {

    refuse("SELECT AS STRUCT or VALUE", select.getBigQuerySelectQualifier());
    refuse(
        "SELECT INTO",
        select.getIntoTables(),
        select.getMySqlSelectIntoClause(),
        select.getIntoTempTable(),
        select.isUseWithNoLog());
    refuse("LATERAL VIEW", select.getLateralViews());
    refuse("PREWHERE", select.getPreWhere());
    refuse("QUALIFY", select.getQualify());
    refuse(
        "TOP, FIRST or SKIP (write LIMIT and OFFSET)",
        select.getTop(),
        select.getFirst(),
        select.getSkip());
    refuse("CONNECT BY", select.getOracleHierarchical());
    refuse("PREFERRING", select.getPreferringClause());
    refuse(
        "an optimizer hint",
        select.getOptimizeFor(),
        select.getMySqlHintStraightJoin(),
        select.getMySqlSqlCalcFoundRows(),
        select.getMySqlSqlCacheFlag());
    refuse("FOR XML", select.getForXmlPath());
    refuse(
        "a streaming WINDOW or EMIT",
        select.getKsqlWindow(),
        select.getEmitMode() != null && select.getEmitMode() != PlainSelect.EmitMode.NONE);
    refuse("FINAL or ONLY", select.isUsingFinal(), select.isUsingOnly());
    refuse("SETTINGS", select.getSettings());
  }

  static void checkSource(FromItem item) {
    refuse("PIVOT or UNPIVOT", item.getPivot(), item.getUnPivot());
    refuse("TABLESAMPLE", item.getSampleClause());
    if (item instanceof Table table) {
      refuse("a table hint", table.getIndexHint(), table.getSqlServerHints());
      refuse("time travel", table.getTimeTravel(), table.getTimeTravelStrAfterAlias());
    }
  }

  static void check(Join join) {
    refuse("ASOF JOIN", join.isAsOf());
    refuse("SEMI JOIN (write EXISTS)", join.isSemi());
    refuse("APPLY (write LATERAL)", join.isApply());
    refuse("ARRAY JOIN or JOIN FETCH", join.isArray(), join.isFetch());
    refuse(
        "a join hint or strictness",
        join.getJoinHint(),
        join.isStraight(),
        join.isGlobal(),
        join.isAny(),
        join.isAll());
    refuse("JOIN WITHIN", join.getJoinWindow());
    refuse(
        "OUTER without LEFT, RIGHT or FULL",
        join.isOuter() && !join.isLeft() && !join.isRight() && !join.isFull());
    refuse("a nested join without parentheses", join.getOnExpressions().size() > 1);
  }

  static void check(Function call) {
    refuse(
        "IGNORE NULLS",
        call.getNullHandling() == Function.NullHandling.IGNORE_NULLS,
        call.isIgnoreNullsOutside());
    refuse(
        "a field or a second argument list on a function's result",
        call.getAttribute(),
        call.getChainedParameters());
    refuse(
        "a clause among the arguments of " + call.getName(),
        call.getHavingClause(),
        call.getLimit(),
        call.getKeep(),
        call.getOnOverflowTruncate(),
        call.getExtraKeyword(),
        call.getKeywordArguments());
  }

  static void check(AnalyticExpression call) {
    refuse(
        "IGNORE NULLS",
        call.getNullHandling() == Function.NullHandling.IGNORE_NULLS,
        call.isIgnoreNullsOutside());
    refuse(
        "a clause among the arguments of " + call.getName(),
        call.getHavingClause(),
        call.getLimit(),
        call.getKeep(),
        call.getOnOverflowTruncate(),
        call.getKeywordArguments());
  }
}
