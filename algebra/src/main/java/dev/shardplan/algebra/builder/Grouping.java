package dev.shardplan.algebra.builder;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.Limits;
import dev.shardplan.algebra.expression.AggregateCall;
import dev.shardplan.algebra.expression.Case;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Comparison;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.Mapping;
import dev.shardplan.algebra.function.Aggregates;
import dev.shardplan.algebra.logical.Aggregate;
import dev.shardplan.algebra.logical.Join;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.Project;
import dev.shardplan.algebra.logical.Scan;
import dev.shardplan.algebra.logical.Subplans;
import dev.shardplan.algebra.type.Type;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;

/** The keys and aggregates of one {@link Select}, and how terms above the grouping read them. */
final class Grouping {
  private final Binding rows;
  private final Scope scope;
  private final List<AggregateCall> calls = new ArrayList<>();

  private final ListMultimap<List<Expression>, AggregateCall> callsByInput =
      ArrayListMultimap.create();
  private final Set<Column> produced = new HashSet<>();

  /** Each key as written, with its column below the grouping. */
  private final Map<Expression, Column> keys = new LinkedHashMap<>();

  private final List<ImmutableSet<Column>> sets = new ArrayList<>();
  private final Column setNumber = new Column("grouping_set", Type.INTEGER);

  /** What each key, or column that the keys determine, is called above the grouping. */
  private final Map<Expression, Column> above = new HashMap<>();

  private final Set<Column> determined = new LinkedHashSet<>();

  /** The determined columns that cannot be keys themselves, as their values have no equality. */
  private final Map<Column, AggregateCall> carried = new LinkedHashMap<>();

  private final Map<Column, Column> padded = new LinkedHashMap<>();
  private final LogicalNode input;

  /** What {@link #deriveDeterminable} gives, once a term has needed it. */
  private final Supplier<Set<Column>> determinable = Suppliers.memoize(this::deriveDeterminable);

  Grouping(Relation input) {
    this.input = input.node();
    this.scope = input.scope();
    this.rows = new Binding(input.builder(), scope, "GROUP BY or another aggregate");
  }

  /** Resolves terms on the rows before they are grouped. */
  Binding rows() {
    return rows;
  }

  Column key(String name, Expression value) {
    Column key = keys.computeIfAbsent(value, unused -> rows.column(name, value));
    above.put(value, key);
    produced.add(key);
    return key;
  }

  void addSets(Collection<ImmutableSet<Column>> more) {
    Limits.GROUPING_SETS.check(more.size());
    sets.addAll(more);
  }

  Column add(Function<Binding, AggregateCall> resolution) {
    AggregateCall call = resolution.apply(rows);
    for (AggregateCall earlier : callsByInput.get(call.expressions())) {
      if (earlier.sameAs(call)) {
        return earlier.column();
      }
    }
    calls.add(call);
    callsByInput.put(call.expressions(), call);
    produced.add(call.column());
    return call.column();
  }

  boolean produces(Column column) {
    return column == setNumber || produced.contains(column);
  }

  boolean isNeeded() {
    return !sets.isEmpty() || !calls.isEmpty();
  }

  Expression bits(List<Term> terms) {
    List<Column> asked =
        mapAll(
            rows.resolve(terms),
            value -> {
              Column key = keys.get(value);
              if (key == null) {
                throw new InvalidQueryException(
                    "GROUPING takes only keys of the GROUP BY, and " + value + " is none");
              }
              return key;
            });
    rows.effort().spend((long) sets.size() * asked.size());
    List<Expression> operands = new ArrayList<>();
    for (int number = 0; number < sets.size(); number++) {
      long bits = 0;
      for (Column key : asked) {
        bits = 2 * bits + (sets.get(number).contains(key) ? 0 : 1);
      }
      if (number < sets.size() - 1) {
        operands.add(Comparison.equal(setNumber, Literal.of(number)));
      }
      operands.add(Literal.of(bits));
    }
    return operands.size() == 1 ? operands.get(0) : new Case(Type.INTEGER, operands);
  }

  /**
   * Ends the keys. Under several sets a key can turn NULL, so above the grouping it is a new
   * column.
   */
  void close() {
    if (sets.size() > 1) {
      rows.effort().spend((long) sets.size() * keys.size());
      keys.values().forEach(key -> padded.computeIfAbsent(key, Column::copy));
      above.replaceAll((written, key) -> requireNonNull(padded.get(key)));
      above.putAll(padded);
    }
  }

  /** The grouping itself, once all that stands above it has been regrouped. */
  LogicalNode build() {
    LogicalNode below = rows.steps().applyTo(input);
    List<AggregateCall> all = concat(calls, carried.values());
    return sets.size() > 1
        ? GroupingSets.build(
            below,
            mapAll(sets, set -> Sets.union(set, determined).immutableCopy()),
            padded,
            setNumber,
            all)
        : new Aggregate(below, concat(keys.values(), determined), all);
  }

  /** Restates what was resolved on the input's columns over those of the grouping. */
  Mapping mapping() {
    return new Mapping(column -> (Column) regroup(column), this::regroup);
  }

  LogicalNode regroup(LogicalNode step) {
    List<LogicalNode> inputs = new ArrayList<>(step.inputs());
    if (step instanceof Join join) {
      Map<Column, Column> replacements =
          new HashMap<>(Maps.toMap(join.right().freeColumns(), column -> (Column) regroup(column)));
      replacements.entrySet().removeIf(entry -> entry.getKey() == entry.getValue());
      inputs.set(1, Subplans.replaceFreeColumns(join.right(), replacements));
    }
    return step.rebuild(inputs, mapping());
  }

  private Expression regroup(Expression expression) {
    Column key = above.get(expression);
    if (key != null) {
      return key;
    }
    if (expression instanceof Column column && input.columns().contains(column)) {
      if (!determinable.get().contains(column)) {
        throw new InvalidQueryException(
            "the column \"" + nameOf(column) + "\" must be in the GROUP BY or inside an aggregate");
      }
      if (!column.type().hasEquality()) {
        return carried
            .computeIfAbsent(
                column, unused -> AggregateCall.of(Aggregates.ANY_VALUE, List.of(column)))
            .column();
      }
      determined.add(column);
      return sets.size() > 1 ? padded.computeIfAbsent(column, Column::copy) : column;
    }
    return expression.mapOperands(this::regroup);
  }

  /** The columns that have one value in each group, by the keys that all sets share. */
  private Set<Column> deriveDeterminable() {
    Set<Column> shared = new HashSet<>(keys.values());
    sets.forEach(shared::retainAll);
    if (shared.isEmpty()) {
      // Such a group exists even with no rows, and so with no value.
      return shared;
    }
    Set<Column> found = new HashSet<>(input.properties().determinedBy(shared));
    // An outer join hides what its padded side determines, yet a table's key is NULL only with all
    // its columns.
    for (LogicalNode node : Subplans.nodes(input)) {
      if (isTable(node) && node.properties().isKey(shared)) {
        found.addAll(node.columns());
      }
    }
    return found;
  }

  /** A table, perhaps with the constant that marks its whole row. */
  private static boolean isTable(LogicalNode node) {
    return node instanceof Scan
        || (node instanceof Project project
            && project.input() instanceof Scan
            && Iterables.all(project.expressions(), Literal.class::isInstance));
  }

  private String nameOf(Column column) {
    return scope.fields().stream()
        .filter(field -> field.column() == column)
        .map(Scope.Field::fullName)
        .findFirst()
        .orElse(column.name());
  }
}
