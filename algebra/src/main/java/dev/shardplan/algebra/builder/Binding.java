package dev.shardplan.algebra.builder;

import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.UnknownNameException;
import dev.shardplan.algebra.catalog.Catalog;
import dev.shardplan.algebra.expression.AggregateCall;
import dev.shardplan.algebra.expression.Assignment;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.SortKey;
import dev.shardplan.algebra.expression.TableCall;
import dev.shardplan.algebra.function.Functions;
import dev.shardplan.algebra.internal.Effort;
import dev.shardplan.algebra.logical.Join;
import dev.shardplan.algebra.logical.JoinKind;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.Project;
import dev.shardplan.algebra.logical.Subplans;
import dev.shardplan.algebra.logical.Window;
import dev.shardplan.algebra.type.Type;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Resolves the terms of one clause against a scope, and collects the {@link Steps} that they need.
 */
final class Binding {
  private final PlanBuilder builder;
  private final Scope scope;
  private final String clause;
  private final @Nullable Grouping grouping;
  private final Effort effort = Effort.current();
  private final Steps steps = new Steps();
  private final Map<Expression, Column> computed = new HashMap<>();
  private final Guards guards = new Guards(steps);

  /** The columns that it and its subqueries have named. */
  private final Set<Column> named = new HashSet<>();

  private Map<String, Expression> aliases = ImmutableMap.of();
  private boolean takesWindows;
  private boolean resolvesKeys;

  /** A binding for a clause that takes no aggregates; the clause is named in errors. */
  Binding(PlanBuilder builder, Scope scope, String clause) {
    this(builder, scope, clause, null);
  }

  Binding(PlanBuilder builder, Scope scope, String clause, @Nullable Grouping grouping) {
    this.builder = builder;
    this.scope = scope;
    this.clause = clause;
    this.grouping = grouping;
  }

  Scope scope() {
    return scope;
  }

  Effort effort() {
    return effort;
  }

  Steps steps() {
    return steps;
  }

  Guards guards() {
    return guards;
  }

  Functions functions() {
    return builder.catalog().functions();
  }

  Catalog catalog() {
    return builder.catalog();
  }

  void allowWindows() {
    takesWindows = true;
  }

  /** A key of a grouping may call a table function, though an aggregate may not. */
  Expression resolveKey(Term key) {
    resolvesKeys = true;
    Expression value = key.resolve(this);
    resolvesKeys = false;
    return value;
  }

  /** Lets later terms use these names, where no column has them. */
  void allowAliases(Map<String, Expression> byFoldedName) {
    aliases = byFoldedName;
  }

  ImmutableList<Expression> resolve(List<Term> terms) {
    ImmutableList.Builder<Expression> resolved =
        ImmutableList.builderWithExpectedSize(terms.size());
    for (Term term : terms) {
      resolved.add(term.resolve(this));
    }
    return resolved.build();
  }

  ImmutableList<SortKey> sortKeys(List<Order> order) {
    return mapAll(order, key -> sortKey(key, key.term().resolve(this)));
  }

  SortKey sortKey(Order key, Expression value) {
    return key.term()
        .locating(
            () ->
                new SortKey(column(key.term().name(), value), key.descending(), key.nullsFirst()));
  }

  /** The column of this name here or, failing that, in the nearest enclosing query. */
  Expression lookUp(Term.Named named) {
    Expression found = find(named);
    if (found == null) {
      throw unknown(named);
    }
    return found;
  }

  @Nullable Expression find(Term.Named named) {
    Expression inOtherCase = null;
    for (Binding query = this; query != null; query = query.builder.enclosing()) {
      Scope.Field field = query.scope.find(named.qualifier(), named.name());
      if (field != null && (!named.heedsCase() || field.isSpelt(named.qualifier(), named.name()))) {
        return note(field.column());
      }
      if (inOtherCase == null) {
        inOtherCase =
            field != null
                ? field.column()
                : query == this && named.qualifier() == null
                    ? aliases.get(Names.fold(named.name()))
                    : null;
        if (inOtherCase != null && field == null) {
          break;
        }
      }
    }
    return inOtherCase instanceof Column column ? note(column) : inOtherCase;
  }

  /** Records that this query, or a subquery of those around it, names the column. */
  @CanIgnoreReturnValue
  Column note(Column column) {
    for (Binding around = this; around != null; around = around.builder.enclosing()) {
      around.named.add(column);
    }
    return column;
  }

  UnknownNameException unknown(Term.Named named) {
    List<String> known = new ArrayList<>();
    for (Scope around : scopes()) {
      known.addAll(
          mapAll(
              keepIf(around.fields(), field -> !field.marksRow()),
              named.qualifier() == null ? Scope.Field::name : Scope.Field::fullName));
    }
    return new UnknownNameException(
        "column",
        named.qualifier() == null ? named.name() : named.qualifier() + "." + named.name(),
        known);
  }

  /** This query's, and then those of the queries around it. */
  List<Scope> scopes() {
    List<Scope> scopes = new ArrayList<>();
    for (Binding query = this; query != null; query = query.builder.enclosing()) {
      scopes.add(query.scope);
    }
    return scopes;
  }

  /** A column of this query that holds the value. Equal values share one. */
  Column column(String name, Expression value) {
    if (value instanceof Column column && !isEnclosing(column)) {
      return column;
    }
    if (value.canFail() && !guards.isEmpty()) {
      return guards.column(name, value);
    }
    Column column = value.isVolatile() ? null : computed.get(value);
    if (column == null) {
      Assignment assignment = Assignment.of(name, value);
      steps.add(new Project(Steps.INPUT, ImmutableList.of(assignment)));
      column = assignment.column();
      computed.put(value, column);
    }
    return column;
  }

  private boolean owns(Column column) {
    return steps.produced().contains(column)
        || (grouping != null && grouping.produces(column))
        || scope.has(column);
  }

  private boolean isEnclosing(Column column) {
    return builder.enclosing() != null && !owns(column);
  }

  Relation subquery(Terms.Subquery subquery) {
    PlanBuilder inner = builder.inside(this);
    return inner.adopt(Effort.onQuery(() -> subquery.build(inner)));
  }

  Column mark(Relation subquery, Expression test) {
    Column mark = new Column("mark", Type.BOOLEAN);
    addSubquery(new Join(JoinKind.MARK, Steps.INPUT, subquery.node(), Literal.TRUE, test, mark));
    return mark;
  }

  Column scalar(Relation subquery, Column value) {
    LogicalNode rows = subquery.node();
    if (!guards.isEmpty() && rows instanceof Project project && failsOnlyOnItsOneRow(project)) {
      steps.add(new Join(JoinKind.SINGLE, Steps.INPUT, project.input(), Literal.TRUE));
      return guards.column(value.name(), value.substitute(Assignment.asMap(project.assignments())));
    }
    joinSingle(subquery);
    return value;
  }

  void joinSingle(Relation subquery) {
    addSubquery(new Join(JoinKind.SINGLE, Steps.INPUT, subquery.node(), Literal.TRUE));
  }

  /** As {@code 100 / count(*)} does, which can then wait until a row asks for it. */
  private static boolean failsOnlyOnItsOneRow(Project project) {
    return project.properties().hasExactlyOneRow()
        && !Iterables.any(project.expressions(), Expression::isVolatile)
        && Subplans.canFailItself(project)
        && !Subplans.canFail(project.input());
  }

  /** A subquery is joined only to the rows that reach it, if it could fail on others. */
  private void addSubquery(Join join) {
    steps.add(
        !guards.isEmpty() && Subplans.canFail(join)
            ? join.with(join.left(), join.right(), guards.reached())
            : join);
  }

  /**
   * The enclosing query, if what the resolution gives reads columns and none of them is this
   * query's. As in SQL, an aggregate then belongs to that query, or to one around it.
   */
  private @Nullable Binding outerOwner(Function<Binding, List<Expression>> resolution) {
    Binding enclosing = builder.enclosing();
    if (enclosing == null) {
      return null;
    }
    Binding trial = new Binding(builder, scope, "an aggregate");
    Set<Column> read = new HashSet<>();
    resolution.apply(trial).forEach(expression -> read.addAll(expression.columns()));
    trial.named.addAll(read);
    trial.steps.list().forEach(step -> read.addAll(step.freeColumns()));
    read.removeAll(trial.steps.produced());
    // A common table expression that a subquery reads may have named outer columns of its own.
    read.retainAll(trial.named);
    return read.isEmpty() || Iterables.any(read, scope::has) ? null : enclosing;
  }

  Column aggregate(Function<Binding, AggregateCall> resolution) {
    Binding owner = outerOwner(trial -> resolution.apply(trial).expressions());
    if (owner != null) {
      return owner.aggregate(resolution);
    }
    if (grouping == null) {
      throw new InvalidQueryException("an aggregate cannot stand in " + clause);
    }
    return grouping.add(resolution);
  }

  Expression groupingBits(List<Term> keys) {
    Binding owner = outerOwner(trial -> trial.resolve(keys));
    if (owner != null) {
      return owner.groupingBits(keys);
    }
    if (grouping == null) {
      throw new InvalidQueryException("GROUPING cannot stand in " + clause);
    }
    return grouping.bits(keys);
  }

  /** The value of a table function in a select list, which repeats the row for each. */
  Column generate(TableCall call) {
    Column key = grouping == null ? null : grouping.rows().steps.findGenerated(call);
    if (key != null) {
      return key;
    }
    if (!(takesWindows || resolvesKeys) || !guards.isEmpty()) {
      throw new InvalidQueryException(
          call.function()
              + " gives rows, so it can stand only in FROM or in a select list, and there not under a CASE, an aggregate or a window");
    }
    return steps.addGenerate(call);
  }

  Column window(Supplier<Window> resolution) {
    if (!takesWindows) {
      throw new InvalidQueryException(
          "a window function can stand only in a select list or ORDER BY, and not inside another");
    }
    takesWindows = false;
    Window window = guards.suspended(resolution);
    takesWindows = true;
    steps.add(window);
    return window.calls().get(0).column();
  }
}
