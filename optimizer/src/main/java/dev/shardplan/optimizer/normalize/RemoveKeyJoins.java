package dev.shardplan.optimizer.normalize;

import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.LinkedListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.SetMultimap;
import dev.shardplan.algebra.expression.Assignment;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Comparison;
import dev.shardplan.algebra.expression.EquivalenceClasses;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.logical.EqualValues;
import dev.shardplan.algebra.logical.Filter;
import dev.shardplan.algebra.logical.InnerJoin;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.Project;
import dev.shardplan.algebra.logical.Scan;
import dev.shardplan.algebra.logical.Subplans;
import dev.shardplan.cluster.ClusterTable;
import dev.shardplan.cluster.ForeignKey;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Removes a table that is joined along a foreign key, and of which nothing but its key is read.
 *
 * <pre>
 * orders JOIN customers ON customer_id = id   filter customer_id IS NOT NULL (orders)
 * </pre>
 */
public final class RemoveKeyJoins {
  private final List<@Nullable LogicalNode> inputs;
  private final List<Expression> conjuncts;
  private final EquivalenceClasses<Column> classes;
  private final Map<Column, Integer> owners;

  /** The positions of the conjuncts that read each column. */
  private final SetMultimap<Column, Integer> readers = HashMultimap.create();

  /** For each column that is read above the join, those that it stands in for. */
  private final ListMultimap<Column, Column> standsFor = LinkedListMultimap.create();

  private final NavigableSet<Integer> untried = new TreeSet<>();

  private RemoveKeyJoins(InnerJoin join, Set<Column> needed) {
    inputs = new ArrayList<>(join.inputs());
    conjuncts = new ArrayList<>(Junction.conjuncts(join.condition()));
    classes = EquivalenceClasses.of(conjuncts);
    owners = Subplans.ownersOfColumns(inputs);
    IntStream.range(0, inputs.size()).forEach(untried::add);
    keepIf(join.columns(), needed::contains).forEach(column -> standsFor.put(column, column));
    for (int i = 0; i < conjuncts.size(); i++) {
      for (Column column : conjuncts.get(i).columns()) {
        readers.put(column, i);
      }
    }
  }

  /** The join without such tables, or else the same object. The set is what is read above it. */
  public static LogicalNode apply(InnerJoin join, Set<Column> needed) {
    Predicate<Column> isRead =
        column -> needed.contains(column) || join.condition().columns().contains(column);
    for (LogicalNode input : join.inputs()) {
      if (!onlyKeyRead(input, isRead).isEmpty()) {
        return new RemoveKeyJoins(join, needed).removeFrom(join);
      }
    }
    return join;
  }

  /** A key of a table, if that is all that is read of it; otherwise no columns. */
  private static List<Column> onlyKeyRead(@Nullable LogicalNode input, Predicate<Column> isRead) {
    if (!(input instanceof Scan scan)) {
      return List.of();
    }
    for (List<Integer> positions : scan.table().keys()) {
      List<Column> key = scan.columnsAt(positions).orElse(ImmutableList.of());
      if (!key.isEmpty()
          && Iterables.all(
              scan.columns(), column -> key.contains(column) || !isRead.test(column))) {
        return key;
      }
    }
    return List.of();
  }

  private LogicalNode removeFrom(InnerJoin join) {
    while (!untried.isEmpty()) {
      int index = requireNonNull(untried.pollFirst());
      List<Column> key =
          onlyKeyRead(
              inputs.get(index),
              column -> standsFor.containsKey(column) || readers.containsKey(column));
      Map<Column, Column> references =
          key.isEmpty() ? Map.of() : referencesTo((Scan) requireNonNull(inputs.get(index)), key);
      if (!references.isEmpty()) {
        inputs.set(index, null);
        references.forEach(this::replace);
      }
    }
    List<LogicalNode> kept = inputs.stream().filter(Objects::nonNull).toList();
    if (kept.size() == inputs.size()) {
      return join;
    }
    return Project.of(
        PushDownFilters.apply(SimplifyExpressions.apply(InnerJoin.of(kept, conjuncts))),
        mapAll(
            keepIf(standsFor.entries(), entry -> entry.getKey() != entry.getValue()),
            entry -> new Assignment(entry.getValue(), entry.getKey())));
  }

  /**
   * For each column of the parent's key, the column of a foreign key that the join equates with it.
   */
  private Map<Column, Column> referencesTo(Scan parent, List<Column> key) {
    for (Column equal : classes.classOf(key.get(0))) {
      Scan child = scanOf(equal);
      if (child == null || child == parent || !(child.table() instanceof ClusterTable table)) {
        continue;
      }
      Integer position = child.positions().get(equal);
      for (ForeignKey foreign : table.definition().foreignKeys()) {
        if (foreign.columns().contains(position)
            && foreign.referencedTable().equalsIgnoreCase(parent.table().name())) {
          List<Column> from = child.columnsAt(foreign.columns()).orElse(ImmutableList.of());
          List<Column> to =
              parent.columnsAt(foreign.referencedColumns()).orElse(ImmutableList.of());
          Map<Column, Column> references = new LinkedHashMap<>();
          for (int i = 0; i < Math.min(from.size(), to.size()); i++) {
            if (canStandFor(from.get(i), to.get(i))
                && classes.classOf(from.get(i)).contains(to.get(i))) {
              references.put(to.get(i), from.get(i));
            }
          }
          if (references.size() == foreign.columns().size()
              && references.keySet().equals(Set.copyOf(key))) {
            return references;
          }
        }
      }
    }
    return Map.of();
  }

  private boolean canStandFor(Column reference, Column key) {
    return reference.type().equals(key.type())
        && (key.type().equalValuesAreSame()
            || (!standsFor.containsKey(key)
                && !Iterables.any(
                    readers.get(key),
                    index -> EqualValues.toldApartBy(conjuncts.get(index)).contains(key))));
  }

  private @Nullable Scan scanOf(Column column) {
    LogicalNode input = inputs.get(requireNonNull(owners.get(column)));
    return Filter.inputOf(input) instanceof Scan scan ? scan : null;
  }

  /**
   * What is left of the join's equality is {@code reference = reference}, which says that the
   * reference is not NULL. Where that is known anyway, the reference may now be unread, and its own
   * table the next to go.
   */
  private void replace(Column key, Column reference) {
    standsFor.putAll(reference, standsFor.removeAll(key));
    boolean isNeverNull = requireNonNull(scanOf(reference)).properties().isNeverNull(reference);
    for (int index : readers.removeAll(key)) {
      Expression conjunct = conjuncts.get(index).substitute(Map.of(key, reference));
      if (isNeverNull && conjunct.equals(Comparison.equal(reference, reference))) {
        conjunct = Literal.TRUE;
        readers.remove(reference, index);
      } else {
        readers.put(reference, index);
      }
      conjuncts.set(index, conjunct);
    }
    untried.add(owners.get(reference));
  }
}
