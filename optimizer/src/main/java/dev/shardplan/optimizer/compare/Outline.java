package dev.shardplan.optimizer.compare;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.ImmutableSortedSet;
import com.google.common.collect.Multiset;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.Units;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.ExpressionText;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.cluster.ClusterTable;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a plan decides, each choice named by the tables whose rows it concerns. */
final class Outline {
  /**
   * One choice.
   *
   * @param subject what it is about. Plans are compared subject by subject.
   * @param action what is done, in words that are equal just when the choice is
   * @param otherwise what a plan does that has the rows, but makes no such choice; null if that is
   *     not worth saying
   */
  record Choice(
      Subject subject,
      String action,
      @Nullable String otherwise,
      double seconds,
      double sentBytes) {}

  /** The kind of a choice, and the rows that it is made for. */
  record Subject(Decision.Kind kind, Tables tables, boolean isGrouped) {
    @Override
    public String toString() {
      return isGrouped ? "the groups of " + tables : tables.toString();
    }
  }

  /** One join, whichever way round. */
  record Pairing(Tables tables, Tables larger, Tables smaller, double rows, double seconds) {
    Tables partnerOf(Tables input) {
      return input.equals(larger) ? smaller : larger;
    }
  }

  /**
   * What is known of an operator's output.
   *
   * @param grouping the grouping that the rows come straight from, if any
   */
  private record Rows(Tables tables, @Nullable PhysicalNode grouping) {
    Subject subject(Decision.Kind kind) {
      return new Subject(kind, tables, grouping != null);
    }

    @Override
    public String toString() {
      return subject(Decision.Kind.TABLES).toString();
    }
  }

  final List<Choice> choices = new ArrayList<>();

  /** Each after those below it. */
  final List<Pairing> joins = new ArrayList<>();

  /** The tables of each operator's output. */
  final Set<Tables> results = new HashSet<>();

  /** The tables of each grouping. */
  final Set<Tables> grouped = new HashSet<>();

  /** The names of the tables that are read, with the seconds that this takes. */
  final Map<String, Double> reads = new LinkedHashMap<>();

  final Multiset<String> timesRead = HashMultiset.create();

  /** The rows of those whose size is known. */
  final Map<String, Double> sizes = new LinkedHashMap<>();

  /** The tables of the result. */
  final Tables all;

  private final Plan plan;
  private final Multiset<Integer> readers = HashMultiset.create();
  private final Map<PhysicalNode, Rows> temps = new IdentityHashMap<>();

  Outline(Plan plan) {
    this.plan = plan;
    all = visit(plan.result().root()).tables;
  }

  double seconds() {
    return plan.estimate().seconds();
  }

  @CanIgnoreReturnValue
  private Rows visit(PhysicalNode node) {
    Rows rows = temps.get(node);
    if (rows != null) {
      return rows;
    }
    if (node.operator() instanceof Operator.Join join && join.isReduction()) {
      return reduction(node, join);
    }
    List<Rows> inputs = mapAll(plan.sourcesOf(node), this::visit);
    rows = rowsOf(node, inputs);
    results.add(rows.tables);
    if (rows.grouping != null) {
      grouped.add(rows.tables);
    }
    note(node, rows, inputs);
    if (Bottleneck.spills(node)) {
      choices.add(
          new Choice(
              rows.subject(Decision.Kind.SPILL),
              "spills " + rows + " to disk",
              "fits " + rows + " in memory",
              node.estimate().diskSeconds(),
              0));
    }
    return rows;
  }

  private static Rows rowsOf(PhysicalNode node, List<Rows> inputs) {
    if (node.operator() instanceof Operator.Scan scan) {
      return new Rows(new Tables(ImmutableList.of(scan.alias())), null);
    }
    if (node.operator() instanceof Operator.InlineRows) {
      return new Rows(new Tables(ImmutableList.of("inline rows")), null);
    }
    if (node.operator() instanceof Operator.Aggregate) {
      return new Rows(inputs.get(0).tables, node);
    }
    return inputs.size() == 1
        ? inputs.get(0)
        : new Rows(Tables.of(mapAll(inputs, Rows::tables)), null);
  }

  private void note(PhysicalNode node, Rows rows, List<Rows> inputs) {
    Operator operator = node.operator();
    if (operator instanceof Operator.Scan scan) {
      timesRead.add(scan.table().name());
      reads.merge(scan.table().name(), node.estimate().seconds(), Double::sum);
      if (scan.table() instanceof ClusterTable table) {
        table.rows().ifPresent(size -> sizes.put(table.name(), size));
      }
      add(
          rows.subject(Decision.Kind.PLACE),
          "reads "
              + rows
              + (scan.index() == null ? "" : " by an index")
              + " on "
              + Units.machines(node.machines()),
          null,
          node);
    } else if (operator instanceof Operator.Join join) {
      join(node, join, rows, inputs);
    } else if (operator instanceof Operator.Send send) {
      send(node, send, rows);
    } else if (operator instanceof Operator.Aggregate aggregate
        && aggregate.phase() == Operator.Phase.PARTIAL) {
      add(
          rows.subject(Decision.Kind.AGGREGATION),
          "groups " + rows.tables + " in two phases",
          "groups " + rows.tables + " in one phase",
          node);
    } else if (operator instanceof Operator.Aggregate aggregate && !aggregate.keys().isEmpty()) {
      String keys =
          String.join(", ", ImmutableSortedSet.copyOf(mapAll(aggregate.keys(), Column::name)));
      add(
          rows.subject(Decision.Kind.GROUPING_KEYS),
          "groups " + rows.tables + " by " + keys,
          null,
          node);
    } else if (operator instanceof Operator.Window) {
      add(
          rows.subject(Decision.Kind.WINDOW),
          "computes a window over " + rows,
          "needs no window over " + rows,
          node);
    } else if (operator instanceof Operator.Pushed) {
      add(
          rows.subject(Decision.Kind.PUSHDOWN),
          "computes " + rows + " in the source",
          "computes " + rows + " outside the source",
          node);
    } else if (operator instanceof Operator.Temp) {
      temps.put(node, rows);
    } else if (operator instanceof Operator.TempScan scan && readers.add(scan.fragment(), 1) == 1) {
      // A temp with one reader only keeps rows for a runtime filter, which is told as such.
      add(
          rows.subject(Decision.Kind.TEMP),
          "computes " + rows + " once, into a temp",
          "computes " + rows + " for each use",
          node);
    }
  }

  private void join(PhysicalNode node, Operator.Join join, Rows rows, List<Rows> inputs) {
    int larger = node.input().estimate().rows() >= node.inputs().get(1).estimate().rows() ? 0 : 1;
    joins.add(
        new Pairing(
            rows.tables,
            inputs.get(larger).tables,
            inputs.get(1 - larger).tables,
            node.estimate().rows(),
            node.estimate().seconds()));
    add(
        rows.subject(Decision.Kind.ALGORITHM),
        "joins " + rows + " by " + Names.of(join.algorithm()).replace('-', ' '),
        null,
        node);
    if (join.algorithm() != Operator.JoinAlgorithm.MERGE) {
      add(
          rows.subject(Decision.Kind.BUILD_SIDE),
          "builds on " + join.build().of(inputs).tables,
          null,
          node);
    }
    for (Rows input : inputs) {
      if (input.grouping != null) {
        add(
            new Subject(Decision.Kind.AGGREGATION, input.tables, false),
            "groups " + input.tables + " before joining",
            "joins " + input.tables + " before grouping",
            input.grouping);
      }
    }
  }

  private void send(PhysicalNode node, Operator.Send send, Rows rows) {
    String action =
        switch (send.routing()) {
          case BROADCAST -> "broadcasts " + rows;
          case GATHER -> "gathers " + rows;
          case ORDERED_GATHER -> "sorts and then gathers " + rows;
          case HASH ->
              "shuffles "
                  + rows
                  + " on "
                  + String.join(
                      ", ", mapAll(send.keys(), key -> ExpressionText.of(key, Column::name)))
                  + (send.heavy() == null
                      ? ""
                      : send.heavy().replicated()
                          ? ", replicating heavy keys"
                          : ", spreading heavy keys");
        };
    add(rows.subject(Decision.Kind.MOVEMENT), action, "leaves " + rows + " in place", node);
    boolean isEven = ImmutableSet.copyOf(send.targets()).size() == send.targets().size();
    add(
        rows.subject(Decision.Kind.PLACE),
        "sends "
            + rows
            + " to "
            + Units.machines(send.targets())
            + (isEven ? "" : ", several buckets each"),
        null,
        node);
  }

  /** The keys are collected from rows that the plan has anyway, so only their names are taken. */
  private Rows reduction(PhysicalNode node, Operator.Join join) {
    Rows rows = visit(node.input());
    PhysicalNode source = node.inputs().get(1);
    double seconds = node.estimate().seconds() + source.estimate().seconds();
    double bytes = 0;
    while (!(source.operator() instanceof Operator.TempScan) && !plan.sourcesOf(source).isEmpty()) {
      source = plan.sourcesOf(source).get(0);
      seconds += source.estimate().seconds();
      bytes += source.estimate().networkBytes();
    }
    String means =
        (join.keys().isEmpty() ? "a Bloom filter of " : "the keys of ") + tablesBelow(source);
    choices.add(
        new Choice(
            rows.subject(Decision.Kind.REDUCTION),
            "reduces " + rows + " by " + means,
            "does not reduce " + rows + " by " + means,
            seconds,
            bytes));
    return rows;
  }

  private Tables tablesBelow(PhysicalNode leaf) {
    return leaf.operator() instanceof Operator.TempScan
        ? visit(plan.sourcesOf(leaf).get(0)).tables
        : rowsOf(leaf, List.of()).tables;
  }

  private void add(Subject subject, String action, @Nullable String otherwise, PhysicalNode node) {
    choices.add(
        new Choice(
            subject, action, otherwise, node.estimate().seconds(), node.estimate().networkBytes()));
  }
}
