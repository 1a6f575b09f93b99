package dev.shardplan.embedded;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import dev.shardplan.algebra.InvalidPlanException;
import dev.shardplan.algebra.Names;
import dev.shardplan.cluster.Machine;
import java.util.List;

/** The cluster's machines, which plans know by name and rows by number. */
final class Machines {
  private final ImmutableList<Machine> all;
  private final ImmutableMap<String, Machine> byName;

  Machines(ImmutableList<Machine> all) {
    this.all = all;
    this.byName = Maps.uniqueIndex(all, machine -> Names.fold(machine.name()));
  }

  Machine named(String name) {
    Machine machine = byName.get(Names.fold(name));
    if (machine == null) {
      throw new InvalidPlanException(Names.unknown("machine", name, byName.keySet()));
    }
    return machine;
  }

  int[] numbers(List<String> names) {
    return names.stream().mapToInt(name -> named(name).index()).toArray();
  }

  String nameOf(int number) {
    return all.get(number).name();
  }
}
