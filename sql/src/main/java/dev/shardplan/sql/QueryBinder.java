package dev.shardplan.sql;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static dev.shardplan.sql.Syntax.orEmpty;
import static dev.shardplan.sql.Syntax.refuse;

import com.google.common.base.Suppliers;
import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.TypeMismatchException;
import dev.shardplan.algebra.builder.Order;
import dev.shardplan.algebra.builder.PlanBuilder;
import dev.shardplan.algebra.builder.Relation;
import dev.shardplan.algebra.builder.Term;
import dev.shardplan.algebra.logical.SetOperation;
import dev.shardplan.algebra.logical.Sort;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import net.sf.jsqlparser.expression.AllValue;
import net.sf.jsqlparser.expression.Expression;
import net.sf.jsqlparser.expression.operators.relational.ExpressionList;
import net.sf.jsqlparser.expression.operators.relational.ParenthesedExpressionList;
import net.sf.jsqlparser.statement.select.Fetch;
import net.sf.jsqlparser.statement.select.IntersectOp;
import net.sf.jsqlparser.statement.select.ParenthesedSelect;
import net.sf.jsqlparser.statement.select.PlainSelect;
import net.sf.jsqlparser.statement.select.Select;
import net.sf.jsqlparser.statement.select.SetOperationList;
import net.sf.jsqlparser.statement.select.TableStatement;
import net.sf.jsqlparser.statement.select.UnionOp;
import net.sf.jsqlparser.statement.select.Values;
import net.sf.jsqlparser.statement.select.WithItem;
import org.jspecify.annotations.Nullable;

/** Binds a query of any form, under the common table expressions that are in scope. Immutable. */
final class QueryBinder {
  private static final Pattern PLAIN_OPERATION = Pattern.compile("(?i)\\w+( ALL| DISTINCT)?");

  private final Map<String, Relation> named;
  private final Supplier<Instant> now;

  private QueryBinder(Map<String, Relation> named, Supplier<Instant> now) {
    this.named = named;
    this.now = now;
  }

  static QueryBinder forStatement() {
    return new QueryBinder(
        Map.of(), Suppliers.memoize(() -> Instant.now().truncatedTo(ChronoUnit.MICROS)));
  }

  /** The one instant that CURRENT_TIMESTAMP stands for throughout the statement. */
  Instant now() {
    return now.get();
  }

  /** A common table expression or, failing that, a table or view. */
  Relation table(String name, String alias, PlanBuilder builder) {
    Relation shared = named.get(Names.fold(name));
    return shared == null ? builder.scan(name, alias) : builder.read(shared, alias);
  }

  Relation bind(Select select, PlanBuilder builder) {
    return Syntax.locating(
        select,
        () -> {
          Refusals.check(select);
          if (select instanceof SetOperationList operations) {
            takeLastClauses(operations);
          }
          QueryBinder binder = with(orEmpty(select.getWithItemsList()), builder);
          return binder.limited(binder.ordered(select, builder), select);
        });
  }

  private QueryBinder with(List<WithItem<?>> items, PlanBuilder builder) {
    QueryBinder binder = items.isEmpty() ? this : new QueryBinder(new HashMap<>(named), now);
    Set<String> seen = new HashSet<>();
    for (WithItem<?> item : items) {
      refuse("WITH RECURSIVE", item.isRecursive(), item.getSearchClause(), item.getCycleClause());
      refuse(
          "WITH of anything but a query",
          item.getWithFunctionDeclaration(),
          !(item.getParenthesedStatement() instanceof ParenthesedSelect));
      String name = Syntax.unquoted(item.getAliasName());
      if (!seen.add(Names.fold(name))) {
        throw new InvalidQueryException("WITH defines \"" + name + "\" twice");
      }
      List<String> columns =
          mapAll(orEmpty(item.getWithItemList()), column -> Syntax.unquoted(column.toString()));
      binder.named.put(Names.fold(name), binder.bind(item.getSelect(), builder).as(name, columns));
    }
    return binder;
  }

  private Relation ordered(Select select, PlanBuilder builder) {
    if (select instanceof PlainSelect plain) {
      return SelectBinder.bind(plain, this, builder);
    }
    Relation relation;
    if (select instanceof ParenthesedSelect inner) {
      relation = bind(inner.getSelect(), builder);
    } else if (select instanceof SetOperationList operations) {
      relation = setOperations(operations, builder);
    } else if (select instanceof Values values) {
      relation = values(values.getExpressions(), builder);
    } else if (select instanceof TableStatement whole) {
      relation = table(Syntax.nameOf(whole.getTable()), Syntax.nameOf(whole.getTable()), builder);
    } else {
      throw Syntax.unsupported(select);
    }
    List<Order> order =
        new ExpressionBinder(this, List.of()).resultOrder(orEmpty(select.getOrderByElements()));
    return order.isEmpty() ? relation : relation.orderBy(order.toArray(new Order[0]));
  }

  private Relation values(ExpressionList<?> list, PlanBuilder builder) {
    ExpressionBinder expressions = new ExpressionBinder(this, List.of());
    // The parser gives a single row as the list itself.
    List<? extends Expression> written =
        list instanceof ParenthesedExpressionList ? List.of(list) : list;
    List<List<Term>> rows = mapAll(written, expressions::row);
    return builder.values(
        IntStream.rangeClosed(1, rows.get(0).size()).mapToObj(number -> "column" + number).toList(),
        rows);
  }

  /** The parser leaves on the last operand some of the clauses that end the whole operation. */
  private static void takeLastClauses(SetOperationList whole) {
    Select last = whole.getSelects().get(whole.getSelects().size() - 1);
    for (Select operand : whole.getSelects()) {
      if (operand != last) {
        refuse(
            "ORDER BY or a limit before a set operation without parentheses",
            operand.getOrderByElements(),
            operand.getLimit(),
            operand.getOffset(),
            operand.getFetch());
      }
    }
    move(last, whole, Select::getOrderByElements, Select::setOrderByElements);
    move(last, whole, Select::getLimit, Select::setLimit);
    move(last, whole, Select::getOffset, Select::setOffset);
    move(last, whole, Select::getFetch, Select::setFetch);
  }

  private static <T> void move(
      Select from,
      Select to,
      Function<Select, @Nullable T> get,
      BiConsumer<Select, @Nullable T> set) {
    if (get.apply(from) != null) {
      refuse("a second ORDER BY, LIMIT, OFFSET or FETCH", get.apply(to));
      set.accept(to, get.apply(from));
      set.accept(from, null);
    }
  }

  /** INTERSECT binds more tightly than UNION and EXCEPT, which go from the left. */
  private Relation setOperations(SetOperationList list, PlanBuilder builder) {
    List<Relation> operands = new ArrayList<>(List.of(bind(list.getSelects().get(0), builder)));
    List<net.sf.jsqlparser.statement.select.SetOperation> between = new ArrayList<>();
    for (int i = 0; i < list.getOperations().size(); i++) {
      net.sf.jsqlparser.statement.select.SetOperation operation = list.getOperations().get(i);
      refuse(operation.toString(), !PLAIN_OPERATION.matcher(operation.toString()).matches());
      Relation next = bind(list.getSelects().get(i + 1), builder);
      if (operation instanceof IntersectOp) {
        next =
            operands
                .remove(operands.size() - 1)
                .combine(SetOperation.Kind.INTERSECTION, operation.isAll(), List.of(next));
      } else {
        between.add(operation);
      }
      operands.add(next);
    }
    Relation result = operands.get(0);
    for (int start = 0; start < between.size(); ) {
      boolean isUnion = between.get(start) instanceof UnionOp;
      boolean all = between.get(start).isAll();
      int end = start + 1;
      while (isUnion
          && end < between.size()
          && between.get(end) instanceof UnionOp
          && between.get(end).isAll() == all) {
        end++;
      }
      result =
          result.combine(
              isUnion ? SetOperation.Kind.UNION : SetOperation.Kind.DIFFERENCE,
              all,
              operands.subList(start + 1, end + 1));
      start = end;
    }
    return result;
  }

  private Relation limited(Relation relation, Select select) {
    long limit = Sort.NO_LIMIT;
    long offset = select.getOffset() == null ? 0 : count(select.getOffset().getOffset(), 0);
    if (select.getLimit() != null) {
      refuse("LIMIT with a comma (write LIMIT and OFFSET)", select.getLimit().getOffset());
      refuse("LIMIT together with FETCH", select.getFetch());
      limit = count(select.getLimit().getRowCount(), Sort.NO_LIMIT);
    }
    Fetch fetch = select.getFetch();
    if (fetch != null) {
      refuse(
          "FETCH with PERCENT or WITH TIES",
          fetch.getFetchParameters().stream()
              .anyMatch(word -> word.matches("(?i).*(PERCENT|TIES).*")));
      limit = fetch.getExpression() == null ? 1 : count(fetch.getExpression(), Sort.NO_LIMIT);
    }
    return limit == Sort.NO_LIMIT && offset == 0 ? relation : relation.limit(limit, offset);
  }

  private long count(Expression written, long ifNull) {
    Object value =
        written instanceof AllValue
            ? null
            : new ExpressionBinder(this, List.of()).constant(written, "a limit or an offset");
    if (value != null && !(value instanceof Long)) {
      throw new TypeMismatchException(
          "a limit or an offset must be a whole number, but is " + written);
    }
    return value == null ? ifNull : (Long) value;
  }
}
