package dev.shardplan.algebra.builder;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.UnsupportedQueryException;
import dev.shardplan.algebra.catalog.Table;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.logical.InnerJoin;
import dev.shardplan.algebra.logical.Join;
import dev.shardplan.algebra.logical.JoinKind;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.Subplans;
import dev.shardplan.algebra.logical.Window;
import dev.shardplan.algebra.logical.Write;
import dev.shardplan.algebra.type.Type;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * An UPDATE or a DELETE under construction; {@link PlanBuilder#change} makes one. Immutable. Its
 * terms are resolved by {@link #update} or {@link #delete}, and read the rows as they were before.
 *
 * <pre>{@code
 * tables.change("orders").where(column("id").eq(7)).set("total", column("total").plus(1)).update()
 * }</pre>
 */
public final class Change {
  /** Gives the new values of one or more columns. */
  private interface Setting {
    List<Term> values(Binding binding);
  }

  private final Table table;
  private final Relation target;
  private final @Nullable Relation others;
  private final ImmutableList<Term> conditions;
  private final ImmutableList<Integer> assigned;
  private final ImmutableList<Setting> settings;

  Change(Table table, Relation target) {
    this(table, target, null, ImmutableList.of(), ImmutableList.of(), ImmutableList.of());
  }

  private Change(
      Table table,
      Relation target,
      @Nullable Relation others,
      ImmutableList<Term> conditions,
      ImmutableList<Integer> assigned,
      ImmutableList<Setting> settings) {
    this.table = table;
    this.target = target;
    this.others = others;
    this.conditions = conditions;
    this.assigned = assigned;
    this.settings = settings;
  }

  /** Makes the table ready for {@link Terms#wholeRow}. */
  public Change withWholeRow(String alias) {
    return new Change(table, target.withWholeRow(alias), others, conditions, assigned, settings);
  }

  /**
   * Joins more rows, as UPDATE's FROM and DELETE's USING do. A row of the table is changed once if
   * it has a match, and an update takes its values from any one of them.
   */
  public Change using(Relation rows) {
    Relation all = others == null ? rows : others.crossJoin(rows);
    return new Change(table, target, all, conditions, assigned, settings);
  }

  /** Changes only the rows that pass this condition too. */
  public Change where(Term condition) {
    return new Change(
        table, target, others, concat(conditions, List.of(condition)), assigned, settings);
  }

  /** Gives a column a Java value, or that of a term. */
  public Change set(String column, @Nullable Object value) {
    Term term = Terms.of(value);
    return with(List.of(column), binding -> List.of(term));
  }

  /** Gives the columns the values of a subquery's one row, or NULLs if it has none. */
  public Change set(List<String> columns, Terms.Subquery row) {
    int width = columns.size();
    return with(
        columns,
        binding -> {
          Relation rows = binding.subquery(row);
          binding.joinSingle(rows);
          return mapAll(Terms.columns(rows, width), Terms::resolved);
        });
  }

  private Change with(List<String> columns, Setting setting) {
    return new Change(
        table,
        target,
        others,
        conditions,
        Writes.positions(table, assigned, columns),
        concat(settings, List.of(setting)));
  }

  public Write update() {
    if (assigned.isEmpty()) {
      throw new InvalidQueryException("an UPDATE needs a column to set");
    }
    return write(Write.Kind.UPDATE, matches());
  }

  public Write delete() {
    if (!assigned.isEmpty()) {
      throw new InvalidQueryException("a DELETE sets no columns");
    }
    // Under a semi join, tables that only the target connects would become a product.
    return write(
        Write.Kind.DELETE,
        others == null || Joins.leavesOf(others.node()).size() > 1
            ? matches()
            : target.join(JoinType.SEMI, others, Terms.and(conditions)));
  }

  /** Each row that is to change, once, beside one of its matches. */
  private Relation matches() {
    if (others == null) {
      return target.where(Terms.and(conditions));
    }
    Relation right = Joins.apartFrom(target, others);
    Scope both = target.scope().and(right.scope());
    Binding binding = new Binding(target.builder(), both, "WHERE");
    Expression condition = Terms.and(conditions).resolveCondition(binding);
    UnaryOperator<LogicalNode> joined =
        left ->
            binding
                .steps()
                .filter(
                    InnerJoin.of(List.of(left, right.node()), List.of(Literal.TRUE)), condition);
    Expression plain =
        Junction.and(
            keepIf(
                Junction.conjuncts(condition),
                test -> !test.isVolatile() && !test.readsAny(binding.steps().produced())));
    if (new Join(JoinKind.LEFT, target.node(), right.node(), plain).matchesAtMostOnce()) {
      return new Relation(target.builder(), joined.apply(target.node()), both);
    }
    List<Column> stored = target.scope().visibleColumns();
    List<Column> identity = mapAll(table.primaryKey(), stored::get);
    LogicalNode rows = target.node();
    if (identity.isEmpty()) {
      // Rows that are alike get numbers to tell them apart, so that each keeps a match of its own.
      List<Column> compared = keepIf(stored, column -> column.type().hasEquality());
      Column number = new Column("duplicate", Type.BIGINT);
      rows = Window.numbering(rows, compared, List.of(), number);
      identity = concat(compared, List.of(number));
    }
    return new Relation(
        target.builder(),
        SelectResolver.firstOfEach(joined.apply(rows), identity, List.of()),
        both);
  }

  private Write write(Write.Kind kind, Relation matches) {
    // Such rows are found again by all their values, so duplicates must share their fate.
    if (table.primaryKey().isEmpty()
        && Iterables.any(Subplans.nodes(matches.node()), LogicalNode::isVolatile)) {
      throw new UnsupportedQueryException(
          "a volatile choice of rows to %s in \"%s\", which has no primary key,"
              .formatted(Names.of(kind), table.name()));
    }
    Binding binding = new Binding(target.builder(), matches.scope(), "SET");
    List<Scope.Field> fields = new ArrayList<>(target.scope().visible());
    Iterator<Integer> positions = assigned.iterator();
    for (Setting setting : settings) {
      for (Term value : setting.values(binding)) {
        Table.Attribute column = table.columns().get(positions.next());
        String name = "new_" + column.name();
        fields.add(
            new Scope.Field(
                null,
                name,
                binding.column(name, AssignmentCasts.to(column, value).resolve(binding))));
      }
    }
    Relation rows =
        new Relation(target.builder(), binding.steps().applyTo(matches.node()), Scope.of(fields));
    return new Write(kind, table, rows.build(), assigned);
  }
}
