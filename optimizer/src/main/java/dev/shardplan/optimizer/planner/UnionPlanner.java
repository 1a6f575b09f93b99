package dev.shardplan.optimizer.planner;

import static dev.shardplan.algebra.Immutables.mapAll;

import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.logical.SetOperation;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.cluster.Machine;
import dev.shardplan.cost.Spread;
import dev.shardplan.optimizer.distribution.Candidate;
import dev.shardplan.optimizer.distribution.Candidates;
import dev.shardplan.optimizer.distribution.Distribution;
import dev.shardplan.optimizer.distribution.Layout;
import dev.shardplan.optimizer.distribution.Output;
import dev.shardplan.optimizer.distribution.Planning;
import dev.shardplan.optimizer.distribution.Topology;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Plans a bag union. No row moves: each machine gives what it has of each input. */
public final class UnionPlanner {
  private UnionPlanner() {}

  static Candidates plan(
      Planning planning, SetOperation union, List<Candidates> inputs, List<Column> columns) {
    Candidates result =
        new Candidates(planning.estimate(union, mapAll(inputs, Candidates::estimate)));
    Output output = Output.of(columns, result.estimate());
    Operator operator = new Operator.Union(union.outputs(), union.sources());
    List<Candidate> cheapest = mapAll(inputs, Candidates::cheapest);
    result.offer(
        new Candidate(
            operator,
            cheapest,
            output,
            Distribution.of(together(cheapest, planning.topology())),
            Candidate.Price.FREE));
    for (Candidate first : inputs.get(0).unreplicated()) {
      Distribution shared = first.distribution().through(union.outputs(), union.sources().get(0));
      List<Candidate> aligned = new ArrayList<>();
      for (int i = 0; i < inputs.size() && aligned.size() == i; i++) {
        List<Column> sources = union.sources().get(i);
        inputs.get(i).all().stream()
            .filter(
                candidate ->
                    candidate.distribution().through(union.outputs(), sources).equals(shared))
            .findFirst()
            .ifPresent(aligned::add);
      }
      if (aligned.size() == inputs.size()) {
        result.offer(
            new Candidate(operator, aligned, output, shared.among(columns), Candidate.Price.FREE));
      }
    }
    return result;
  }

  public static Layout together(List<Candidate> inputs, Topology topology) {
    Map<Layout, Double> byLayout = new LinkedHashMap<>();
    inputs.forEach(
        input -> byLayout.merge(input.layout().unkeyed(), input.output().rows(), Double::sum));
    if (byLayout.size() == 1) {
      return inputs.get(0).layout().unkeyed();
    }
    Map<Machine, Double> rows = new HashMap<>();
    byLayout.forEach(
        (layout, count) -> {
          Spread spread = layout.spread();
          for (int i = 0; i < spread.machines().size(); i++) {
            rows.merge(spread.machines().get(i), count * spread.share(i), Double::sum);
          }
        });
    return topology.layout(Spread.divided(rows));
  }
}
