package dev.shardplan.sql;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static dev.shardplan.sql.Syntax.orEmpty;

import com.google.common.primitives.Booleans;
import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.builder.JoinType;
import dev.shardplan.algebra.builder.PlanBuilder;
import dev.shardplan.algebra.builder.Relation;
import dev.shardplan.algebra.builder.Term;
import dev.shardplan.algebra.builder.Terms;
import java.util.List;
import net.sf.jsqlparser.expression.Alias;
import net.sf.jsqlparser.schema.Table;
import net.sf.jsqlparser.statement.select.FromItem;
import net.sf.jsqlparser.statement.select.Join;
import net.sf.jsqlparser.statement.select.LateralSubSelect;
import net.sf.jsqlparser.statement.select.ParenthesedFromItem;
import net.sf.jsqlparser.statement.select.Select;

/**
 * Binds a FROM clause. The parser gives one flat list, in which JOIN binds more tightly than a
 * comma.
 */
final class FromBinder {
  private final QueryBinder queries;
  private final ExpressionBinder expressions;

  FromBinder(QueryBinder queries, ExpressionBinder expressions) {
    this.queries = queries;
    this.expressions = expressions;
  }

  Relation bind(FromItem first, List<Join> joins, PlanBuilder builder) {
    joins.forEach(
        join ->
            Syntax.locating(
                join,
                () -> {
                  Refusals.check(join);
                  return join;
                }));
    int end = nextComma(joins, 0);
    Relation all = tree(first, joins.subList(0, end), builder);
    while (end < joins.size()) {
      Join comma = joins.get(end);
      Syntax.refuse("ON or USING after a comma", comma.getOnExpressions(), comma.getUsingColumns());
      List<Join> own = joins.subList(end + 1, nextComma(joins, end + 1));
      all =
          isLateral(comma.getFromItem(), own)
              ? all.joinLateral(
                  JoinType.INNER, inner -> tree(comma.getFromItem(), own, inner), Terms.of(true))
              : all.crossJoin(tree(comma.getFromItem(), own, builder));
      end += 1 + own.size();
    }
    return all;
  }

  private static int nextComma(List<Join> joins, int from) {
    while (from < joins.size() && !joins.get(from).isSimple()) {
      from++;
    }
    return from;
  }

  private static boolean isLateral(FromItem first, List<Join> joins) {
    return first instanceof LateralSubSelect
        || (first instanceof ParenthesedFromItem nested
            && isLateral(nested.getFromItem(), orEmpty(nested.getJoins())))
        || joins.stream().anyMatch(join -> isLateral(join.getFromItem(), List.of()));
  }

  private Relation tree(FromItem first, List<Join> joins, PlanBuilder builder) {
    Relation joined = item(first, builder);
    for (Join join : joins) {
      Relation left = joined;
      joined = Syntax.locating(join, () -> join(left, join, builder));
    }
    return joined;
  }

  private Relation join(Relation left, Join join, PlanBuilder builder) {
    JoinType type =
        join.isFull()
            ? JoinType.FULL
            : join.isLeft() ? JoinType.LEFT : join.isRight() ? JoinType.RIGHT : JoinType.INNER;
    boolean hasOn = !join.getOnExpressions().isEmpty();
    List<String> using =
        mapAll(orEmpty(join.getUsingColumns()), column -> Syntax.unquoted(column.getColumnName()));
    if (Booleans.countTrue(hasOn, !using.isEmpty(), join.isNatural(), join.isCross()) != 1) {
      throw new InvalidQueryException("a join needs exactly one of ON, USING, NATURAL and CROSS");
    }
    Term condition =
        hasOn ? expressions.bind(join.getOnExpressions().iterator().next()) : Terms.of(true);
    if (isLateral(join.getFromItem(), List.of())) {
      Syntax.refuse("USING or NATURAL with LATERAL", using, join.isNatural());
      return left.joinLateral(type, inner -> item(join.getFromItem(), inner), condition);
    }
    Relation right = item(join.getFromItem(), builder);
    return join.isNatural()
        ? left.naturalJoin(type, right)
        : using.isEmpty() ? left.join(type, right, condition) : left.joinUsing(type, right, using);
  }

  private Relation item(FromItem item, PlanBuilder builder) {
    return Syntax.locating(
        item,
        () -> {
          Refusals.checkSource(item);
          Alias alias = item.getAlias();
          Relation relation;
          if (item instanceof Table table) {
            relation =
                queries.table(
                    Syntax.nameOf(table),
                    alias == null ? Syntax.nameOf(table) : Syntax.nameOf(alias),
                    builder);
          } else if (item instanceof ParenthesedFromItem nested) {
            relation = bind(nested.getFromItem(), orEmpty(nested.getJoins()), builder);
          } else if (item instanceof Select select) {
            relation = queries.bind(select, builder).as("subquery");
          } else {
            throw Syntax.unsupported(item);
          }
          if (alias == null || (item instanceof Table && alias.getAliasColumns() == null)) {
            return relation;
          }
          return relation.as(
              Syntax.nameOf(alias),
              mapAll(
                  orEmpty(alias.getAliasColumns()),
                  column -> {
                    Syntax.refuse("a type in a list of column aliases", column.colDataType);
                    return Syntax.unquoted(column.name);
                  }));
        });
  }
}
