package dev.shardplan.optimizer;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.Sets;
import dev.shardplan.algebra.logical.JoinKind;
import dev.shardplan.algebra.physical.Operator.JoinAlgorithm;
import dev.shardplan.algebra.physical.Operator.Side;
import dev.shardplan.cluster.Hardware;
import dev.shardplan.cluster.Machine;
import dev.shardplan.cluster.Placement;
import dev.shardplan.cluster.TableIndex;
import dev.shardplan.cost.CostModel;
import dev.shardplan.cost.JoinShape;
import dev.shardplan.cost.Meter;
import dev.shardplan.cost.Route;
import dev.shardplan.cost.Spread;
import dev.shardplan.optimizer.RandomJoin.Condition;
import dev.shardplan.optimizer.RandomJoin.Key;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/* The least costs over the plan space of docs/architecture.md, found the slow way: every split of
 * every set of tables, every plan of either part, every send that could be put on top of each, and
 * every algorithm. It drops a plan only if enough cheaper ones leave the same rows in the same
 * place, and shares nothing with the search but the cost formulas.
 */
final class BruteForce {
  /** Where rows lie. The scheme is null unless they are partitioned on the keys. */
  private record Where(Spread spread, Object scheme, List<Set<Key>> keys) {
    static Where of(Spread spread) {
      return new Where(spread, null, List.of());
    }

    Where on(List<Set<Key>> others) {
      return new Where(spread, scheme, others);
    }

    boolean isHashed() {
      return scheme instanceof List;
    }
  }

  /** A plan. Equal shapes are the same plan, but for the sides of its inner joins. */
  private record Found(Where where, int shape, double cost) {}

  private final RandomJoin join;
  private final int count;
  private final Map<Object, Integer> shapes = new HashMap<>();
  private final CostModel model;
  private final double[] widths;
  private final Map<List<Spread>, Route> routes = new HashMap<>();
  private final Map<Spread, Where> replicas = new HashMap<>();
  private final Set<Where> shuffles = new LinkedHashSet<>();
  private final Set<Where> gathers = new LinkedHashSet<>();
  private final Set<Where> copies = new LinkedHashSet<>();
  private final Map<Integer, List<Found>> plans = new HashMap<>();

  BruteForce(RandomJoin join, CostModel model, int count) {
    this.count = count;
    this.join = join;
    this.model = model;
    widths = IntStream.range(0, 1 << join.size()).mapToDouble(this::width).toArray();
    List<Machine> all = join.cluster.machines();
    List<Where> homes =
        IntStream.range(0, join.size())
            .mapToObj(this::home)
            .filter(home -> !home.spread.isReplicated())
            .map(home -> home.on(List.of()))
            .toList();
    homes.stream().filter(Where::isHashed).forEach(shuffles::add);
    for (List<Machine> area :
        concat(
            mapAll(homes, home -> home.spread.machines()),
            List.of(all, all.subList(0, 2), all.subList(2, 4)))) {
      if (area.size() > 1
          && shuffles.stream().noneMatch(site -> site.spread.equals(spread(area)))) {
        shuffles.add(new Where(spread(area), area, List.of()));
      }
      List<Machine> byCores =
          area.stream()
              .flatMap(
                  machine -> Collections.nCopies(machine.hardware().cores() / 4, machine).stream())
              .toList();
      if (area.stream().map(Machine::hardware).distinct().count() > 1) {
        shuffles.add(new Where(spread(byCores), byCores, List.of()));
      }
    }
    for (List<Machine> area :
        homes.isEmpty() ? List.of(all) : mapAll(homes, home -> home.spread.machines())) {
      Set<Hardware> seen = new HashSet<>();
      area.stream()
          .filter(machine -> seen.add(machine.hardware()))
          .forEach(machine -> gathers.add(Where.of(Spread.onEach(List.of(machine)))));
    }
    concat(homes, concat(shuffles, gathers)).forEach(site -> copies.add(onEach(site)));
  }

  private static Spread spread(List<Machine> shards) {
    return Spread.divided(
        shards.stream().collect(Collectors.toMap(machine -> machine, machine -> 1.0, Double::sum)));
  }

  private Where onEach(Where where) {
    return replicas.computeIfAbsent(
        where.spread, spread -> Where.of(Spread.onEach(spread.machines())));
  }

  private Where home(int table) {
    Placement placement = join.cluster.tables().get(table).placement();
    List<Machine> shards = mapAll(placement.shards(), Placement.Shard::primary);
    List<Set<Key>> keys =
        mapAll(placement.columns(), number -> join.equal.get(new Key(table, number)));
    return switch (placement.kind()) {
      case REPLICATED -> Where.of(Spread.onEach(placement.shards().get(0).copies()));
      case HASH -> new Where(spread(shards), shards, keys);
      case RANGE -> new Where(spread(shards), placement.bounds().toString(), keys);
      case LIST -> throw new AssertionError("no table is placed by lists");
      case SINGLE, RANDOM -> Where.of(spread(shards));
    };
  }

  List<Double> leastCosts() {
    int all = (1 << join.size()) - 1;
    List<Found> results = new ArrayList<>();
    for (Found plan : plans(all)) {
      for (Where result : plan.where.spread.isSingle() ? Set.of(plan.where) : gathers) {
        results.add(moved(all, plan, result));
      }
    }
    return mapAll(cheapest(results), Found::cost);
  }

  private List<Found> cheapest(List<Found> found) {
    Set<Integer> seen = new HashSet<>();
    return found.stream()
        .sorted(Comparator.comparingDouble(Found::cost))
        .filter(plan -> Double.isFinite(plan.cost) && seen.add(plan.shape))
        .limit(count)
        .toList();
  }

  private int shape(Object... parts) {
    return shapes.computeIfAbsent(List.of(parts), unused -> shapes.size());
  }

  private List<Found> plans(int tables) {
    if (!plans.containsKey(tables)) {
      List<Found> found = new ArrayList<>();
      if (Integer.bitCount(tables) == 1) {
        Where home = home(Integer.numberOfTrailingZeros(tables));
        for (Where where : home.spread.isReplicated() ? copies : Set.of(home)) {
          found.add(
              new Found(
                  where,
                  shape(tables, where),
                  model.scan(where.spread, join.rows(tables), widths[tables], Meter.NONE)));
        }
      }
      for (int left = 1; left < tables; left++) {
        if ((left & ~tables) == 0) {
          addJoins(left, tables & ~left, found);
        }
      }
      plans.put(
          tables,
          found.stream().collect(Collectors.groupingBy(Found::where)).values().stream()
              .flatMap(rivals -> cheapest(rivals).stream())
              .toList());
    }
    return plans.get(tables);
  }

  private boolean hasFree(int tables) {
    return IntStream.range(0, join.size())
        .anyMatch(table -> has(tables, table) && join.kinds.get(table) == JoinKind.INNER);
  }

  private static boolean has(int tables, int table) {
    return (tables >> table & 1) != 0;
  }

  private void addJoins(int left, int right, List<Found> found) {
    int attached = Integer.numberOfTrailingZeros(right);
    JoinKind kind = hasFree(right) ? JoinKind.INNER : join.kinds.get(attached);
    List<List<Set<Key>>> keys = new ArrayList<>();
    if (kind == JoinKind.INNER) {
      Predicate<Condition> crosses =
          condition ->
              join.kinds.get(condition.later().table()) == JoinKind.INNER
                  && (condition.tables() & left) != 0
                  && (condition.tables() & right) != 0;
      equalKeys().stream()
          .filter(
              equal ->
                  equal.stream().anyMatch(key -> has(left, key.table()))
                      && equal.stream().anyMatch(key -> has(right, key.table())))
          .forEach(equal -> keys.add(List.of(equal, equal)));
      if (!hasFree(left) || (keys.isEmpty() && join.conditions.stream().noneMatch(crosses))) {
        return;
      }
    } else {
      List<Condition> on =
          keepIf(join.conditions, condition -> condition.later().table() == attached);
      boolean leftIsReady =
          hasFree(left)
              || (kind == JoinKind.LEFT
                  && join.kinds.get(Integer.numberOfTrailingZeros(left)) == JoinKind.LEFT);
      if (!leftIsReady
          || !on.stream().allMatch(condition -> has(left, condition.earlier().table()))) {
        return;
      }
      on.stream()
          .filter(Condition::isEquality)
          .forEach(
              condition ->
                  keys.add(
                      List.of(
                          join.equal.get(condition.earlier()), join.equal.get(condition.later()))));
    }
    addLookups(left, right, kind, keys, Side.RIGHT, found);
    if (kind == JoinKind.SEMI) {
      addLookups(right, left, kind, keys, Side.LEFT, found);
    }
    for (Found leftPlan : plans(left)) {
      for (Found rightPlan : plans(right)) {
        for (List<Where> meeting : meetings(leftPlan.where, rightPlan.where, kind, keys)) {
          Found one = moved(left, leftPlan, meeting.get(0));
          Found other = moved(right, rightPlan, meeting.get(1));
          Where result = one.where.spread.isReplicated() ? other.where : one.where;
          found.add(
              new Found(
                  result,
                  shape(Set.of(one.shape, other.shape)),
                  one.cost
                      + other.cost
                      + joining(left, one.where, right, other.where, result, kind, keys)));
        }
      }
    }
  }

  /** The plans that ask one table's indexes for the keys of some other tables. */
  private void addLookups(
      int askers,
      int table,
      JoinKind kind,
      List<List<Set<Key>>> keys,
      Side side,
      List<Found> found) {
    if (Integer.bitCount(table) > 1) {
      return;
    }
    int number = Integer.numberOfTrailingZeros(table);
    int own = side == Side.LEFT ? 0 : 1;
    Set<Integer> joined =
        keys.stream()
            .flatMap(key -> key.get(own).stream())
            .filter(key -> key.table() == number)
            .map(Key::number)
            .collect(Collectors.toSet());
    for (TableIndex index : join.cluster.tables().get(number).indexes()) {
      if (!joined.contains(index.columns().get(0))) {
        continue;
      }
      for (Found stored : plans(table)) {
        for (Found asker : plans(askers)) {
          List<Where> places = new ArrayList<>();
          beside(stored.where, keys, own).ifPresent(places::add);
          if (kind == JoinKind.INNER
              || side == Side.LEFT
              || stored.where.equals(onEach(stored.where))) {
            places.add(onEach(stored.where));
          }
          if (side == Side.RIGHT && stored.where.equals(onEach(asker.where))) {
            places.add(asker.where);
          }
          for (Where place : places) {
            Found sent = moved(askers, asker, place);
            // As after any outer join, padded rows are not where the table's key would put them.
            boolean followsAskers =
                stored.where.spread.isReplicated()
                    || (side == Side.RIGHT && kind != JoinKind.INNER);
            Where result = followsAskers ? place : stored.where;
            double matches =
                kind == JoinKind.INNER || side == Side.LEFT ? join.rows(askers | table) : 0;
            found.add(
                new Found(
                    result,
                    shape("lookup", sent.shape, stored.shape, index),
                    sent.cost
                        + lookingUp(askers, place, number, stored.where, index, joined, matches)));
          }
        }
      }
    }
  }

  /** With no statistics, each row of a table is taken to have a key of its own. */
  private double lookingUp(
      int askers,
      Where place,
      int table,
      Where stored,
      TableIndex index,
      Set<Integer> joined,
      double matches) {
    Placement placement = join.cluster.tables().get(table).placement();
    Spread on = stored.spread.isReplicated() ? place.spread : stored.spread;
    double keys = join.rows(askers);
    boolean areCopied = place.spread.isReplicated() && !stored.spread.isReplicated();
    double shardsAsked =
        placement.locatesRows() && joined.containsAll(placement.columns())
            ? 1
            : (double) placement.shards().size()
                / (areCopied || stored.spread.isReplicated() ? 1 : on.machines().size());
    double rows = Math.max(keys, matches);
    boolean isCovered =
        index.clustered()
            || (!join.kinds.get(table).keepsRight()
                && join.conditions.stream()
                    .flatMap(condition -> Stream.of(condition.earlier(), condition.later()))
                    .allMatch(
                        key -> key.table() != table || index.columns().contains(key.number())));
    return model.scan(on, rows, widths[1 << table], Meter.NONE)
        + model.seek(on, keys * shardsAsked + (isCovered ? 0 : rows), Meter.NONE)
        + model.evaluate(
            on,
            keys * (areCopied ? on.machines().size() : 1) + rows + join.rows(askers | 1 << table),
            15,
            Meter.NONE);
  }

  /** The classes of equal keys, in the order in which a key of several columns lists them. */
  private List<Set<Key>> equalKeys() {
    return join.conditions.stream()
        .filter(condition -> join.equal.get(condition.earlier()).contains(condition.later()))
        .map(condition -> join.equal.get(condition.earlier()))
        .distinct()
        .toList();
  }

  private List<List<Where>> meetings(
      Where left, Where right, JoinKind kind, List<List<Set<Key>>> keys) {
    List<List<Where>> meetings =
        new ArrayList<>(mapAll(gathers, machine -> List.of(machine, machine)));
    meetings.add(List.of(left, onEach(left)));
    if (kind == JoinKind.INNER || right.equals(onEach(right))) {
      meetings.add(List.of(onEach(right), right));
    }
    beside(left, keys, 0).ifPresent(other -> meetings.add(List.of(left, other)));
    beside(right, keys, 1).ifPresent(other -> meetings.add(List.of(other, right)));
    if (!keys.isEmpty()) {
      shuffles.forEach(
          site ->
              meetings.add(
                  List.of(
                      site.on(mapAll(keys, key -> key.get(0))),
                      site.on(mapAll(keys, key -> key.get(1))))));
    }
    return meetings;
  }

  private static Optional<Where> beside(Where stays, List<List<Set<Key>>> keys, int side) {
    List<Set<Key>> others =
        stays.keys.stream()
            .flatMap(own -> keys.stream().filter(key -> key.get(side).equals(own)).limit(1))
            .map(key -> key.get(1 - side))
            .toList();
    return stays.scheme != null && others.size() == stays.keys.size()
        ? Optional.of(stays.on(others))
        : Optional.empty();
  }

  private Found moved(int tables, Found plan, Where to) {
    return plan.where.equals(to)
        ? plan
        : new Found(to, shape("send", plan.shape, to), plan.cost + moving(tables, plan.where, to));
  }

  private double moving(int tables, Where from, Where to) {
    if (from.spread.isReplicated() || (to.scheme != null && !to.isHashed())) {
      return Double.POSITIVE_INFINITY;
    }
    Route route =
        routes.computeIfAbsent(
            List.of(from.spread, to.spread),
            unused -> Route.between(from.spread, to.spread, join.cluster.links()));
    return model.send(route, join.rows(tables), widths[tables], Meter.NONE);
  }

  private double joining(
      int left,
      Where leftAt,
      int right,
      Where rightAt,
      Where result,
      JoinKind kind,
      List<List<Set<Key>>> keys) {
    boolean hasKeys = !keys.isEmpty();
    JoinShape shape = new JoinShape();
    if (hasKeys
        && join.conditions.stream()
            .anyMatch(
                condition ->
                    !condition.isEquality()
                        && (condition.tables() & left) != 0
                        && (condition.tables() & right) != 0)) {
      // With no statistics, each row of a table is taken to have a key of its own.
      shape.setPairsTried(
          keys.stream()
              .mapToDouble(
                  key ->
                      1
                          / Sets.union(key.get(0), key.get(1)).stream()
                              .mapToDouble(column -> join.rows(1 << column.table()))
                              .max()
                              .orElseThrow())
              .reduce(join.rows(left) * join.rows(right), (pairs, fraction) -> pairs * fraction));
    }
    shape
        .left()
        .set(
            join.rows(left),
            widths[left],
            leftAt.spread.isReplicated() && !result.spread.isReplicated());
    shape
        .right()
        .set(
            join.rows(right),
            widths[right],
            rightAt.spread.isReplicated() && !result.spread.isReplicated());
    shape.setOutputRows(join.rows(left | right));
    boolean isCopied = shape.left().isOnEachMachine() || shape.right().isOnEachMachine();
    double least =
        hasKeys && !isCopied
            ? model.join(result.spread, shape, JoinAlgorithm.MERGE, Side.RIGHT, Meter.NONE)
            : Double.POSITIVE_INFINITY;
    for (Side build : Side.values()) {
      boolean isAllowed =
          isCopied
              ? (build == Side.LEFT) == shape.left().isOnEachMachine()
              : build == Side.RIGHT || hasKeys || kind == JoinKind.INNER;
      if (isAllowed) {
        least =
            Math.min(
                least,
                model.join(
                    result.spread,
                    shape,
                    hasKeys ? JoinAlgorithm.HASH : JoinAlgorithm.NESTED_LOOP,
                    build,
                    Meter.NONE));
      }
    }
    return least;
  }

  /** Payloads, the keys that conditions still to come will read, and one key of each open class. */
  private double width(int tables) {
    Set<Key> carried = new HashSet<>();
    for (Condition condition : join.conditions) {
      Set<Key> equal = join.equal.get(condition.earlier());
      if (!equal.contains(condition.later())) {
        if ((condition.tables() & ~tables) != 0 || !hasFree(tables)) {
          carried.addAll(List.of(condition.earlier(), condition.later()));
        }
      } else if (!equal.stream().allMatch(key -> has(tables, key.table()))) {
        equal.stream()
            .filter(key -> has(tables, key.table()))
            .min(Comparator.comparingInt(Key::table))
            .ifPresent(carried::add);
      }
    }
    return RandomJoin.KEY_BYTES * carried.stream().filter(key -> has(tables, key.table())).count()
        + RandomJoin.PAYLOAD_BYTES
            * IntStream.range(0, join.size())
                .filter(table -> has(tables, table) && join.kinds.get(table).keepsRight())
                .count();
  }
}
