package dev.shardplan.cluster;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static dev.shardplan.algebra.internal.Immutables.keepIf;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.algebra.json.JsonInput;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.cluster.adapter.ScannableTable;
import java.util.List;
import java.util.OptionalDouble;
import java.util.stream.IntStream;

/** The process that submits a query, with the objects that it holds. */
public final class Caller {
  private static final String NAME = "caller";
  private static final JsonInput NO_JSON =
      JsonInput.of(Json.object(), InvalidClusterException::new);

  private Caller() {}

  /** The machine named {@code caller} or, without one, the first that is up. */
  public static Machine machine(Cluster cluster) {
    List<Machine> up = keepIf(cluster.machines(), machine -> !cluster.down().contains(machine));
    return up.stream()
        .filter(machine -> machine.name().equalsIgnoreCase(NAME))
        .findFirst()
        .orElse(up.get(0));
  }

  /**
   * A table on the caller's machine. Any query of the cluster can read it, though the cluster does
   * not list it.
   */
  public static ClusterTable table(
      Cluster cluster,
      String name,
      List<String> columnNames,
      List<Type> types,
      OptionalDouble rows,
      ScannableTable source) {
    Placement.Shard shard = new Placement.Shard(ImmutableList.of(machine(cluster)), rows, null);
    return new ClusterTable(
        name,
        TableFigures.of(
            IntStream.range(0, types.size())
                .mapToObj(
                    i ->
                        new TableColumn(
                            columnNames.get(i), types.get(i), true, ColumnStatistics.UNKNOWN))
                .collect(toImmutableList()),
            rows),
        ImmutableList.of(),
        ImmutableList::of,
        ImmutableList.of(),
        false,
        new Placement(
            Placement.Kind.SINGLE,
            ImmutableList.of(),
            null,
            ImmutableList.of(),
            ImmutableList.of(shard)),
        /* isPlacementTrusted= */ true,
        new Source(NAME, NO_JSON, source));
  }

  static boolean holds(Source source) {
    return source.json() == NO_JSON;
  }
}
