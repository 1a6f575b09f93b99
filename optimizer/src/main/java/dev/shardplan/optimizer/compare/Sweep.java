package dev.shardplan.optimizer.compare;

import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Joiner;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.algebra.logical.LogicalPlan;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cluster.InvalidClusterException;
import dev.shardplan.optimizer.NormalizedQuery;
import dev.shardplan.optimizer.Optimizer;
import java.math.BigDecimal;
import java.util.List;
import java.util.function.Function;

/**
 * Clusters that differ from one in a few settings, with each combination of the settings' values.
 * Immutable.
 *
 * <pre>{@code
 * Comparison growth =
 *     Sweep.of(cluster)
 *         .over("machines.worker.count", List.of(4, 8, 16, 32))
 *         .compare(Sql.parse(sql, cluster));
 * }</pre>
 */
public final class Sweep {
  private static final int MOST_POINTS = 1_000;

  /**
   * One of the clusters.
   *
   * @param settings each swept setting's path, with its value here
   */
  public record Point(Cluster cluster, ImmutableMap<String, String> settings) {
    /** Such as "count=8, ram=64 GiB": each setting by as little of its path as tells it apart. */
    public String label() {
      return String.join(
          ", ",
          mapAll(
              settings.entrySet(),
              setting -> shortName(setting.getKey()) + "=" + setting.getValue()));
    }

    private String shortName(String path) {
      for (int dot = path.lastIndexOf('.'); dot >= 0; dot = path.lastIndexOf('.', dot - 1)) {
        String end = path.substring(dot);
        if (keepIf(settings.keySet(), other -> other.endsWith(end)).size() == 1) {
          return end.substring(1);
        }
      }
      return path;
    }
  }

  private final Cluster base;
  private final ImmutableMap<String, ImmutableList<JsonNode>> values;

  private Sweep(Cluster base, ImmutableMap<String, ImmutableList<JsonNode>> values) {
    this.base = base;
    this.values = values;
  }

  /** The sweep whose only point is the cluster as it is. */
  public static Sweep of(Cluster cluster) {
    return new Sweep(cluster, ImmutableMap.of());
  }

  /**
   * This sweep with one more setting.
   *
   * @param path the fields down to the setting, with dots between. In a list, a step is an item's
   *     name, a link's zones as in {@code eu-us}, a position from 0, or {@code *} for all items.
   * @param choices numbers, booleans, JSON trees, or texts such as "64 GiB"
   */
  public Sweep over(String path, List<?> choices) {
    if (choices.isEmpty() || values.containsKey(path)) {
      throw new InvalidClusterException(
              choices.isEmpty() ? "expected at least one value" : "this is set twice")
          .at(path);
    }
    if (values.values().stream().mapToLong(List::size).reduce(choices.size(), Math::multiplyExact)
        > MOST_POINTS) {
      throw new InvalidClusterException("a sweep has at most " + MOST_POINTS + " combinations")
          .at(path);
    }
    return new Sweep(
        base,
        ImmutableMap.<String, ImmutableList<JsonNode>>builder()
            .putAll(values)
            .put(path, mapAll(choices, Sweep::json))
            .buildOrThrow());
  }

  private static JsonNode json(Object value) {
    if (value instanceof JsonNode tree) {
      return tree;
    }
    return Json.value(
        value instanceof Number
            ? new BigDecimal(value.toString())
            : value instanceof Boolean ? value : value.toString());
  }

  /**
   * The clusters, with the last setting changing fastest. Each is read anew from the changed state.
   *
   * @throws InvalidClusterException naming the setting or the value that the state cannot have
   */
  public ImmutableList<Point> points() {
    return mapAll(Lists.cartesianProduct(values.values().asList()), this::point);
  }

  private Point point(List<JsonNode> chosen) {
    if (chosen.isEmpty()) {
      return new Point(base, ImmutableMap.of());
    }
    ObjectNode state = base.toJson();
    ImmutableMap.Builder<String, String> texts = ImmutableMap.builder();
    for (int i = 0; i < chosen.size(); i++) {
      String path = values.keySet().asList().get(i);
      JsonNode value = chosen.get(i);
      new Setting(path).set(state, value.deepCopy());
      texts.put(path, value.isTextual() ? value.textValue() : Json.print(value));
    }
    ImmutableMap<String, String> settings = texts.buildOrThrow();
    try {
      return new Point(base.withState(state), settings);
    } catch (InvalidInputException e) {
      throw e.inside("with " + Joiner.on(", ").withKeyValueSeparator("=").join(settings));
    }
  }

  /** A query's best plan on each of the clusters. It is normalized only once. */
  public Comparison compare(LogicalPlan query) {
    NormalizedQuery normalized = Optimizer.forCluster(base).normalize(query);
    return compare(cluster -> Optimizer.forCluster(cluster).optimize(normalized));
  }

  /** The plan that the function makes or prices for each of the clusters. */
  public Comparison compare(Function<Cluster, Plan> planner) {
    Comparison comparison = Comparison.empty();
    for (Point point : points()) {
      comparison =
          comparison.and(
              point.label(), point.cluster, planner.apply(point.cluster), point.settings);
    }
    return comparison;
  }
}
