package dev.shardplan.optimizer;

import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.stream.Collectors.joining;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.sql.Sql;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** A checked plan, with the questions that tests ask of it. */
public record Planned(Plan plan) {
  /** A cluster state written with single quotes. */
  public static Cluster cluster(String json) {
    return Cluster.parse(json.replace('\'', '"'));
  }

  public static Planned of(Cluster cluster, String sql) {
    return of(Optimizer.forCluster(cluster), sql);
  }

  /** With just the query's own joins and groupings. */
  static Planned plainly(Cluster cluster, String sql) {
    return of(Optimizer.forCluster(cluster).withoutPricedRewrites(), sql);
  }

  public static Planned of(Optimizer optimizer, String sql) {
    Plan plan = optimizer.optimize(Sql.parse(sql, optimizer.cluster()));
    PlanChecker.check(plan, optimizer.cluster());
    return new Planned(plan);
  }

  public static Path workload(String name) {
    return shared("workloads/" + name);
  }

  /** A folder of the shared files. Without it the test is skipped, but never in CI. */
  public static Path shared(String name) {
    Path folder = Path.of(System.getProperty("shardplan.root"), "..", "shared", name);
    assumeTrue(
        Files.isDirectory(folder) || System.getenv("CI") != null,
        "../shared/" + name + " is missing");
    return folder;
  }

  public static List<Path> files(Path folder, String ending) throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      return files.filter(file -> file.toString().endsWith(ending)).sorted().toList();
    }
  }

  List<PhysicalNode> nodes(Class<? extends Operator> kind) {
    return plan.fragments().stream()
        .flatMap(fragment -> fragment.nodes().stream())
        .filter(node -> kind.isInstance(node.operator()))
        .toList();
  }

  <T extends Operator> List<T> all(Class<T> kind) {
    return mapAll(nodes(kind), node -> kind.cast(node.operator()));
  }

  int lookups() {
    return keepIf(
            all(Operator.Join.class), join -> join.algorithm() == Operator.JoinAlgorithm.LOOKUP)
        .size();
  }

  double seconds() {
    return plan.estimate().seconds();
  }

  List<Operator.Routing> routings() {
    return mapAll(all(Operator.Send.class), Operator.Send::routing);
  }

  /** The joins as nested pairs of aliases, each pair in alphabetical order. */
  String joinTree() {
    return joinTree(plan.result().root());
  }

  private String joinTree(PhysicalNode node) {
    if (node.operator() instanceof Operator.Scan scan) {
      return scan.alias();
    }
    if (node.operator() instanceof Operator.Receive receive) {
      return joinTree(plan.fragments().get(receive.fragment()).root());
    }
    return node.inputs().size() == 1
        ? joinTree(node.input())
        : node.inputs().stream().map(this::joinTree).sorted().collect(joining(" ", "(", ")"));
  }

  Operator.Scan scan(String alias) {
    return all(Operator.Scan.class).stream()
        .filter(scan -> scan.alias().equals(alias))
        .findFirst()
        .orElseThrow();
  }
}
