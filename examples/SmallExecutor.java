import dev.shardplan.algebra.expression.AggregateCall;
import dev.shardplan.algebra.expression.AggregateFunction;
import dev.shardplan.algebra.expression.Arguments;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Evaluator;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.expression.SortKey;
import dev.shardplan.algebra.logical.JoinKind;
import dev.shardplan.algebra.physical.Fragment;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.algebra.type.Casts;
import dev.shardplan.algebra.type.RowHash;
import dev.shardplan.algebra.type.Values;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cluster.ClusterTable;
import dev.shardplan.cluster.Placement;
import dev.shardplan.optimizer.Optimizer;
import dev.shardplan.sql.Sql;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * An executor that follows docs/executors.md as plainly as it can: a row is a map, every join is a
 * nested loop, and the network is a map of lists. It lacks only windows.
 *
 * <p>java -cp 'cli/target/lib/*' examples/SmallExecutor.java examples/shop.json
 */
public class SmallExecutor {
  /** Values by column. A column that it lacks is NULL. */
  private static class Row {
    private final Map<Column, Object> values = new HashMap<>();

    Object get(Column column) {
      return values.get(column);
    }

    /** This row with more values. */
    Row with(List<Column> columns, List<Object> added) {
      Row row = and(new Row());
      for (int i = 0; i < columns.size(); i++) {
        row.values.put(columns.get(i), added.get(i));
      }
      return row;
    }

    Row and(Row other) {
      Row row = new Row();
      row.values.putAll(values);
      row.values.putAll(other.values);
      return row;
    }

    /** Just the sources, as the outputs. */
    Row select(List<Column> sources, List<Column> outputs) {
      return new Row().with(outputs, sources.stream().map(this::get).toList());
    }
  }

  /** What a fragment has sent to a machine, or kept on it. */
  private record Mailbox(int fragment, String machine) {}

  private final Map<Mailbox, List<Row>> mailboxes = new HashMap<>();

  public static void main(String[] arguments) {
    Cluster cluster = Cluster.load(Path.of(arguments[0]));
    String sql =
        """
        SELECT name, sum(total) FROM customers c LEFT JOIN orders o ON o.customer_id = c.id
        GROUP BY name ORDER BY name LIMIT 2""";
    System.out.println(run(Optimizer.forCluster(cluster).optimize(Sql.parse(sql, cluster))));
    // prints [[Ada, 112.50], [Bo, 27.25]]
  }

  public static List<List<Object>> run(Plan plan) {
    SmallExecutor executor = new SmallExecutor();
    List<Row> rows = List.of();
    for (Fragment fragment : plan.fragments()) {
      // On a cluster, each machine would do this for itself.
      for (String machine : fragment.machines()) {
        rows = executor.new Task(fragment.id(), machine, fragment.root()).rows();
      }
    }
    return rows.stream()
        .map(row -> plan.outputs().stream().map(output -> row.get(output.column())).toList())
        .toList();
  }

  private List<Row> mailbox(int fragment, String machine) {
    return mailboxes.computeIfAbsent(new Mailbox(fragment, machine), unused -> new ArrayList<>());
  }

  /** One operator on one machine. */
  private class Task implements Operator.Visitor<List<Row>> {
    private final int fragment;
    private final String machine;
    private final PhysicalNode node;

    Task(int fragment, String machine, PhysicalNode node) {
      this.fragment = fragment;
      this.machine = machine;
      this.node = node;
    }

    List<Row> rows() {
      return node.machines().contains(machine)
          ? node.operator().accept(this).stream()
              .map(row -> row.select(node.columns(), node.columns()))
              .toList()
          : List.of();
    }

    private List<Row> input(int index) {
      return new Task(fragment, machine, node.inputs().get(index)).rows();
    }

    @Override
    public List<Row> scan(Operator.Scan scan) {
      List<Row> rows = new ArrayList<>();
      for (Operator.ShardRead read : scan.shards()) {
        if (read.machine().equals(machine)) {
          for (Object[] stored : shard((ClusterTable) scan.table(), read.shard())) {
            rows.add(
                new Row()
                    .with(
                        scan.positions().keySet().asList(),
                        scan.positions().entrySet().stream()
                            .map(field -> as(field.getKey(), stored[field.getValue()]))
                            .toList()));
          }
        }
      }
      // An index changes only the price, but for the order that it gives.
      return rows.stream()
          .filter(row -> holds(scan.filter(), row))
          .sorted(order(scan.sortedBy()))
          .toList();
    }

    @Override
    public List<Row> inlineRows(Operator.InlineRows inline) {
      return inline.rows().stream()
          .map(row -> new Row().with(inline.header(), values(row, new Row())))
          .toList();
    }

    @Override
    public List<Row> filter(Operator.Filter filter) {
      return input(0).stream().filter(row -> holds(filter.condition(), row)).toList();
    }

    @Override
    public List<Row> project(Operator.Project project) {
      List<Column> added = project.assignments().stream().map(field -> field.column()).toList();
      return input(0).stream()
          .map(row -> row.with(added, values(project.expressions(), row)))
          .toList();
    }

    /** The algorithm and the build side change only the price. */
    @Override
    public List<Row> join(Operator.Join join) {
      List<Row> rights = input(1);
      Set<Integer> matched = new HashSet<>();
      List<Row> rows = new ArrayList<>();
      for (Row left : input(0)) {
        List<Row> pairs = new ArrayList<>();
        for (int i = 0; i < rights.size(); i++) {
          Row pair = left.and(rights.get(i));
          if (join.keys().stream().allMatch(key -> holds(key.asComparison(), pair))
              && holds(join.residual(), pair)) {
            pairs.add(pair);
            matched.add(i);
          }
        }
        rows.addAll(joined(join, left, pairs));
      }
      for (int i = 0; i < rights.size() && join.kind() == JoinKind.FULL; i++) {
        if (!matched.contains(i)) {
          rows.add(rights.get(i));
        }
      }
      return rows;
    }

    /** All three phases run alike. */
    @Override
    public List<Row> aggregate(Operator.Aggregate aggregate) {
      Map<List<Object>, List<Row>> groups = new LinkedHashMap<>();
      if (aggregate.keys().isEmpty()) {
        groups.put(List.of(), new ArrayList<>());
      }
      input(0)
          .forEach(
              row ->
                  groups
                      .computeIfAbsent(
                          keyOf(values(aggregate.keys(), row)), unused -> new ArrayList<>())
                      .add(row));
      List<Column> totals = aggregate.calls().stream().map(AggregateCall::column).toList();
      return groups.values().stream()
          .map(
              group ->
                  (group.isEmpty() ? new Row() : group.get(0))
                      .with(
                          totals,
                          aggregate.calls().stream().map(call -> total(call, group)).toList()))
          .toList();
    }

    @Override
    public List<Row> window(Operator.Window window) {
      throw new UnsupportedOperationException("this example has no windows");
    }

    @Override
    public List<Row> sort(Operator.Sort sort) {
      return input(0).stream().sorted(order(sort.keys())).limit(sort.limit()).toList();
    }

    @Override
    public List<Row> limit(Operator.Limit limit) {
      return input(0).stream().skip(limit.offset()).limit(limit.limit()).toList();
    }

    @Override
    public List<Row> union(Operator.Union union) {
      List<Row> rows = new ArrayList<>();
      for (int i = 0; i < node.inputs().size(); i++) {
        for (Row row : input(i)) {
          rows.add(row.select(union.sources().get(i), union.outputs()));
        }
      }
      return rows;
    }

    @Override
    public List<Row> pushed(Operator.Pushed pushed) {
      return input(0);
    }

    @Override
    public List<Row> send(Operator.Send send) {
      for (Row row : input(0)) {
        targets(send, row).forEach(target -> mailbox(fragment, target).add(row));
      }
      // An ordered gather may be sorted, where an engine would merge its sorted streams.
      send.targets().forEach(target -> mailbox(fragment, target).sort(order(send.order())));
      return List.of();
    }

    @Override
    public List<Row> receive(Operator.Receive receive) {
      return mailbox(receive.fragment(), machine);
    }

    @Override
    public List<Row> temp(Operator.Temp temp) {
      mailbox(fragment, machine).addAll(input(0));
      return List.of();
    }

    @Override
    public List<Row> tempScan(Operator.TempScan scan) {
      return mailbox(scan.fragment(), machine).stream()
          .map(row -> row.select(scan.sources(), scan.outputs()))
          .toList();
    }
  }

  private static List<String> targets(Operator.Send send, Row row) {
    if (send.routing() != Operator.Routing.HASH) {
      return send.targets();
    }
    List<Object> key = values(send.keys(), row);
    // A key that is spread may go to any one target, so its bucket's will do.
    if (send.heavy() != null
        && send.heavy().replicated()
        && keyOf(values(send.heavy().values(), row)).containsAll(keyOf(key))) {
      return send.targets().stream().distinct().toList();
    }
    int bucket =
        send.table() == null
            ? RowHash.bucket(key, send.targets().size())
            : send.table().shardOf(key);
    return List.of(send.targets().get(bucket));
  }

  /** Stands in for your storage. A source that holds all shards is split on reading. */
  private static List<Object[]> shard(ClusterTable table, int shard) {
    Placement placement = table.placement();
    try (Stream<Object[]> rows = table.sourceOf(shard).orElseThrow().table().scan()) {
      return rows.filter(
              row ->
                  placement.shards().get(shard).source() != null
                      || shard
                          == (placement.locatesRows()
                              ? placement.shardOf(
                                  placement.columns().stream()
                                      .map(position -> row[position])
                                      .toList())
                              : 0))
          .toList();
    }
  }

  /** A source may give a narrower number than its column holds. */
  private static Object as(Column column, Object value) {
    return value == null ? null : Casts.cast(value, column.type());
  }

  /** What a join gives for one left row. */
  private static List<Row> joined(Operator.Join join, Row left, List<Row> pairs) {
    if (join.kind() == JoinKind.SINGLE && pairs.size() > 1) {
      throw new IllegalStateException("a scalar subquery gave several rows");
    }
    List<Object> tests = pairs.stream().map(pair -> value(join.test(), pair)).toList();
    Boolean found =
        tests.contains(true) ? Boolean.TRUE : tests.contains(null) ? null : Boolean.FALSE;
    return switch (join.kind()) {
      case INNER -> pairs;
      case LEFT, FULL, SINGLE -> pairs.isEmpty() ? List.of(left) : pairs;
      case SEMI -> pairs.isEmpty() ? List.of() : List.of(left);
      case ANTI, NULL_AWARE_ANTI -> Boolean.FALSE.equals(found) ? List.of(left) : List.of();
      case MARK -> List.of(left.with(List.of(join.mark()), Collections.singletonList(found)));
    };
  }

  private static Object total(AggregateCall call, List<Row> group) {
    AggregateFunction.Accumulator total = call.function().accumulators().get();
    boolean seesNulls = call.function().has(AggregateFunction.Trait.SEES_NULLS);
    Set<List<Object>> seen = new HashSet<>();
    group.stream()
        .sorted(order(call.order()))
        .filter(row -> holds(call.filter(), row))
        .map(row -> values(call.arguments(), row))
        .filter(values -> values.isEmpty() || values.get(0) != null || seesNulls)
        .filter(values -> !call.distinct() || seen.add(keyOf(values)))
        .forEach(values -> total.add(new Arguments(values.toArray(), call.arguments())));
    return total.result();
  }

  private static Comparator<Row> order(List<SortKey> keys) {
    Comparator<Row> order = (first, second) -> 0;
    for (SortKey key : keys) {
      Comparator<Object> values = key.descending() ? Values.ORDER.reversed() : Values.ORDER;
      order =
          order.thenComparing(
              row -> row.get(key.column()),
              key.nullsFirst() ? Comparator.nullsFirst(values) : Comparator.nullsLast(values));
    }
    return order;
  }

  /** An engine would compile each expression once, not for each row. */
  private static Object value(Expression expression, Row row) {
    List<Column> read = expression.columns().asList();
    return Evaluator.of(expression, read::indexOf).evaluate(read.stream().map(row::get).toArray());
  }

  private static List<Object> values(List<? extends Expression> expressions, Row row) {
    return expressions.stream().map(expression -> value(expression, row)).toList();
  }

  /** Each conjunct guards those after it. */
  private static boolean holds(Expression condition, Row row) {
    return Junction.conjuncts(condition).stream()
        .allMatch(conjunct -> Boolean.TRUE.equals(value(conjunct, row)));
  }

  /** The values in a form in which 1 equals 1.0. */
  private static List<Object> keyOf(List<Object> values) {
    return values.stream().map(value -> value == null ? null : Values.key(value)).toList();
  }
}
