package dev.shardplan.optimizer.planner;

import static dev.shardplan.algebra.Immutables.concat;
import static dev.shardplan.algebra.Immutables.keepIf;
import static dev.shardplan.algebra.Immutables.mapAll;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.logical.InlineRows;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.Scan;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.cluster.Placement;
import dev.shardplan.cost.CostModel;
import dev.shardplan.cost.Operations;
import dev.shardplan.cost.rows.RelationEstimate;
import dev.shardplan.optimizer.distribution.Candidate;
import dev.shardplan.optimizer.distribution.Candidates;
import dev.shardplan.optimizer.distribution.Distribution;
import dev.shardplan.optimizer.distribution.Layout;
import dev.shardplan.optimizer.distribution.Output;
import dev.shardplan.optimizer.distribution.Planning;
import dev.shardplan.optimizer.distribution.Topology;
import java.util.List;

/** Plans the operators that have no input: scans and inline rows. */
public final class LeafPlanner {
  private final Planning planning;

  public LeafPlanner(Planning planning) {
    this.planning = planning;
  }

  /** A scan with the filter that stands on it; {@code top} is the upper of the two. */
  public Candidates scan(TableRead read, LogicalNode top, List<Column> columns) {
    Scan scan = read.scan();
    RelationEstimate stored = planning.estimate(scan, ImmutableList.of());
    RelationEstimate filtered =
        top == scan ? stored : planning.estimate(top, ImmutableList.of(stored));
    Output output = Output.of(columns, filtered);
    Candidates candidates = new Candidates(filtered);
    if (read.table().placement().kind() == Placement.Kind.REPLICATED) {
      for (Layout copies : copies(read.readings().get(0).stored(), read.filter().isVolatile())) {
        candidates.offer(
            scan(read, stored, output, Distribution.of(copies), copies, copies.copyReads()));
      }
      return candidates;
    }
    List<Column> key =
        scan.columnsAt(read.table().placement().columns()).orElse(ImmutableList.of());
    for (Topology.Reading reading : read.readings()) {
      Distribution keyed =
          Distribution.of(reading.stored(), mapAll(key, ImmutableSet::of)).among(columns);
      candidates.offer(
          scan(
              read,
              stored,
              output,
              keyed.layout().isKeyed() ? keyed : Distribution.of(reading.loaded()),
              reading.loaded(),
              reading.reads()));
    }
    return candidates;
  }

  private Candidate scan(
      TableRead read,
      RelationEstimate stored,
      Output output,
      Distribution distribution,
      Layout loaded,
      ImmutableList<Operator.ShardRead> reads) {
    Scan scan = read.scan();
    CostModel model = planning.model();
    double rows = stored.rows() * read.fraction();
    double width = stored.width(scan.columns());
    Operations filtering = Operations.of(List.of(read.filter()));
    return new Candidate(
        new Operator.Scan(scan.table(), scan.alias(), scan.positions(), read.filter(), reads),
        ImmutableList.of(),
        output,
        distribution,
        (in, out, meter) ->
            model.scan(loaded.spread(), rows, width, meter)
                + filtering.price(model, loaded.spread(), rows, meter));
  }

  Candidates inlineRows(InlineRows rows, List<Column> columns) {
    Candidates candidates = new Candidates(planning.estimate(rows, ImmutableList.of()));
    Output output = Output.of(columns, candidates.estimate());
    for (Layout copies : planning.sites().copies()) {
      candidates.offer(
          new Candidate(
              new Operator.InlineRows(rows.columns().asList(), rows.rows()),
              ImmutableList.of(),
              output,
              Distribution.of(copies),
              Candidate.Price.FREE));
    }
    return candidates;
  }

  /**
   * The query's sites that have a copy on each machine, and at least one single machine that does.
   */
  private List<Layout> copies(Layout stored, boolean isVolatile) {
    List<Layout> usable =
        keepIf(
            planning.sites().copies(),
            site -> stored.covers(site) && !(isVolatile && site.isReplicated()));
    return Iterables.any(usable, Layout::isSingle)
        ? usable
        : concat(usable, stored.singles().subList(0, 1));
  }
}
