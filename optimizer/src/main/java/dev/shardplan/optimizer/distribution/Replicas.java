package dev.shardplan.optimizer.distribution;

import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import dev.shardplan.cluster.ClusterTable;
import dev.shardplan.cluster.Hardware;
import dev.shardplan.cluster.InvalidClusterException;
import dev.shardplan.cluster.Machine;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Chooses which copy of each shard to read. */
final class Replicas {
  private static final int MOST_CHOICES = 4;

  private Replicas() {}

  /**
   * Ways to read the shards, each giving the machine for every one of them in order. The first
   * reads the primary copies. The others keep to one kind of machine, and so to one zone; or, for a
   * single shard, to one of its copies.
   */
  static List<ImmutableList<Machine>> choices(
      ClusterTable table, BitSet shards, Set<Machine> down) {
    List<List<Machine>> copies =
        shards.stream().<List<Machine>>mapToObj(shard -> liveCopies(table, shard, down)).toList();
    Set<ImmutableList<Machine>> choices =
        new LinkedHashSet<>(List.of(balanced(table, shards, copies)));
    if (copies.size() == 1) {
      Iterables.limit(copies.get(0), MOST_CHOICES)
          .forEach(copy -> choices.add(ImmutableList.of(copy)));
    }
    for (Hardware kind : ImmutableSet.copyOf(mapAll(copies.get(0), Machine::hardware))) {
      List<List<Machine>> ofKind =
          mapAll(copies, all -> keepIf(all, copy -> copy.hardware().equals(kind)));
      if (!Iterables.any(ofKind, List::isEmpty)) {
        choices.add(balanced(table, shards, ofKind));
      }
    }
    return choices.stream().limit(MOST_CHOICES).toList();
  }

  static ImmutableList<Machine> liveCopies(ClusterTable table, int shard, Set<Machine> down) {
    ImmutableList<Machine> live =
        keepIf(table.placement().shards().get(shard).copies(), copy -> !down.contains(copy));
    if (live.isEmpty()) {
      throw new InvalidClusterException(
          "every copy of shard "
              + shard
              + " of the table "
              + table
              + " is on a machine that is down");
    }
    return live;
  }

  /**
   * Each shard's primary copy if that may be read, and else the copy whose machine has least to
   * read.
   */
  private static ImmutableList<Machine> balanced(
      ClusterTable table, BitSet shards, List<List<Machine>> allowed) {
    List<Machine> chosen =
        shards.stream()
            .mapToObj(shard -> table.placement().shards().get(shard).primary())
            .collect(Collectors.toCollection(ArrayList::new));
    Map<Machine, Integer> load = new HashMap<>();
    chosen.forEach(machine -> load.merge(machine, 1, Integer::sum));
    for (int i = 0; i < chosen.size(); i++) {
      if (!allowed.get(i).contains(chosen.get(i))) {
        chosen.set(
            i,
            Collections.min(
                allowed.get(i), Comparator.comparingInt(machine -> load.getOrDefault(machine, 0))));
        load.merge(chosen.get(i), 1, Integer::sum);
      }
    }
    return ImmutableList.copyOf(chosen);
  }
}
