package dev.shardplan.embedded;

import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.HashMultimap;
import com.google.common.collect.Iterables;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.SetMultimap;
import dev.shardplan.algebra.InvalidPlanException;
import dev.shardplan.algebra.expression.Evaluator;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.Sink;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cluster.ClusterTable;
import dev.shardplan.cluster.Machine;
import dev.shardplan.cluster.Placement;
import dev.shardplan.cluster.TableColumn;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The copies of a table's shards under one {@link Sink.Write}. Each is changed only by the rows
 * that reached its own machine, so a plan that misses one leaves it different from the others.
 */
final class ShardCopies {
  /** What has reached one machine. */
  private static final class Inbox {
    final Set<Object> deletes = new HashSet<>();
    final Map<Object, List<@Nullable Object>> updates = new HashMap<>();
    final ListMultimap<Integer, List<@Nullable Object>> insertsByShard = ArrayListMultimap.create();
  }

  /** A copy after the write. */
  private record Copy(List<List<@Nullable Object>> rows, int deleted, int updated, int inserted) {}

  private final ClusterTable table;
  private final List<List<List<@Nullable Object>>> before;
  private final Set<Machine> down;
  private final Sink.Write write;
  private final Layout input;
  private final Evaluator action;
  private final List<Type> types;
  private final List<Type> keyTypes;
  private final List<ColumnCheck> checks;
  private final SetMultimap<Integer, Machine> writers = HashMultimap.create();
  private final PerMachine<Inbox> inboxes = new PerMachine<>(Inbox::new);
  private final List<Copy> after = new ArrayList<>();

  ShardCopies(
      ClusterTable table,
      List<List<List<@Nullable Object>>> before,
      Sink.Write write,
      Layout input,
      Cluster cluster) {
    Machines machines = new Machines(cluster.machines());
    this.down = cluster.down();
    this.table = table;
    this.before = before;
    this.write = write;
    this.input = input;
    this.action = input.evaluator(write.action());
    this.types = mapAll(table.columns(), TableColumn::type);
    this.keyTypes = mapAll(write.key(), types::get);
    this.checks =
        mapAll(
            table.columns(),
            column -> new ColumnCheck(column.name(), column.type(), column.nullable()));
    for (Operator.ShardRead copy : write.copies()) {
      Machine machine = machines.named(copy.machine());
      if (copy.shard() >= table.shardCount() || !holdersOf(copy.shard()).contains(machine)) {
        throw new InvalidPlanException(machine.name() + " has no copy of " + placeOf(copy.shard()));
      }
      writers.put(copy.shard(), machine);
    }
  }

  private List<Machine> holdersOf(int shard) {
    return table.placement().shards().get(shard).copies();
  }

  private String placeOf(int shard) {
    return "table " + table.name() + ", shard " + shard;
  }

  void receive(Row row) {
    List<@Nullable Object> values = Arrays.asList(new Object[types.size()]);
    write
        .row()
        .forEach(
            (position, column) -> values.set(position, row.values()[input.positionOf(column)]));
    Inbox inbox = inboxes.on(row.machine());
    String wanted = String.valueOf(action.evaluate(row.values()));
    switch (wanted) {
      case Sink.Write.DELETE -> inbox.deletes.add(keyOf(values));
      case Sink.Write.UPDATE -> inbox.updates.put(keyOf(values), values);
      case Sink.Write.INSERT -> {
        List<@Nullable Object> admitted = admit(values);
        inbox.insertsByShard.put(shardOf(admitted, write.shardKey()), admitted);
      }
      default -> throw new InvalidPlanException("a write has no action \"" + wanted + "\"");
    }
  }

  /** Without a primary key, a condition may have told equal values apart. */
  private Object keyOf(List<@Nullable Object> row) {
    List<@Nullable Object> key = StoredRows.at(row, write.key());
    return table.primaryKey().isEmpty()
        ? StoredRows.spelling(key, keyTypes)
        : HashKey.of(key.toArray());
  }

  private List<@Nullable Object> admit(List<@Nullable Object> row) {
    List<@Nullable Object> admitted = new ArrayList<>(row.size());
    for (ColumnCheck check : checks) {
      admitted.add(check.admit(row.get(admitted.size()), "table " + table.name()));
    }
    Placement placement = table.placement();
    List<@Nullable Object> key = StoredRows.at(admitted, placement.columns());
    if (placement.locatesRows() && !placement.holds(key)) {
      throw new InvalidDataException(
              "no shard holds a row with " + StoredRows.describe(table, placement.columns(), key))
          .at("table " + table.name());
    }
    return admitted;
  }

  private int shardOf(List<@Nullable Object> row, List<Integer> shardKey) {
    return table.shardCount() == 1 ? 0 : table.shardOf(StoredRows.at(row, shardKey));
  }

  /** The rows of each shard, once all of the plan's have been received. */
  List<List<List<@Nullable Object>>> apply() {
    for (int shard = 0; shard < table.shardCount(); shard++) {
      after.add(agreedCopy(shard));
    }
    return mapAll(after, Copy::rows);
  }

  /** A row that moves is deleted and inserted, and counts once. */
  long rowsWritten() {
    return after.stream().mapToLong(Copy::updated).sum()
        + Math.max(
            after.stream().mapToLong(Copy::deleted).sum(),
            after.stream().mapToLong(Copy::inserted).sum());
  }

  private Copy agreedCopy(int shard) {
    // A copy that is down is the engine's to catch up.
    List<Machine> live = keepIf(holdersOf(shard), machine -> !down.contains(machine));
    List<Machine> holders = live.isEmpty() ? holdersOf(shard) : live;
    Copy primary = copyOn(holders.get(0), shard);
    for (Machine other : holders.subList(1, holders.size())) {
      if (!StoredRows.areSame(primary.rows, copyOn(other, shard).rows, types)) {
        throw new InvalidPlanException(
                "the plan leaves the copies on %s and %s different"
                    .formatted(holders.get(0).name(), other.name()))
            .at(placeOf(shard));
      }
    }
    for (int machine : inboxes.machines()) {
      if (inboxes.on(machine).insertsByShard.get(shard).size() > primary.inserted) {
        throw new InvalidPlanException("a new row does not reach its shard").at(placeOf(shard));
      }
    }
    Placement placement = table.placement();
    if (placement.locatesRows()
        && !Iterables.all(primary.rows, row -> shardOf(row, placement.columns()) == shard)) {
      throw new InvalidPlanException("the plan leaves a row that belongs in another shard")
          .at(placeOf(shard));
    }
    return primary;
  }

  private Copy copyOn(Machine machine, int shard) {
    if (!writers.containsEntry(shard, machine)) {
      return new Copy(before.get(shard), 0, 0, 0);
    }
    Inbox inbox = inboxes.on(machine.index());
    List<List<@Nullable Object>> rows = new ArrayList<>();
    int updated = 0;
    for (List<@Nullable Object> row : before.get(shard)) {
      Object key = keyOf(row);
      if (!inbox.deletes.contains(key)) {
        List<@Nullable Object> update = inbox.updates.get(key);
        rows.add(update == null ? row : updated(row, update));
        updated += update == null ? 0 : 1;
      }
    }
    int deleted = before.get(shard).size() - rows.size();
    rows.addAll(inbox.insertsByShard.get(shard));
    return new Copy(rows, deleted, updated, inbox.insertsByShard.get(shard).size());
  }

  private List<@Nullable Object> updated(
      List<@Nullable Object> row, List<@Nullable Object> update) {
    List<@Nullable Object> changed = new ArrayList<>(row);
    write.row().keySet().forEach(position -> changed.set(position, update.get(position)));
    return admit(changed);
  }
}
