package dev.shardplan.optimizer;

import static dev.shardplan.algebra.builder.Terms.column;

import com.google.common.collect.Sets;
import dev.shardplan.algebra.builder.JoinType;
import dev.shardplan.algebra.builder.PlanBuilder;
import dev.shardplan.algebra.builder.Relation;
import dev.shardplan.algebra.builder.Term;
import dev.shardplan.algebra.builder.Terms;
import dev.shardplan.algebra.logical.JoinKind;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.LogicalPlan;
import dev.shardplan.algebra.logical.Scan;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cost.rows.JoinBlock;
import dev.shardplan.cost.rows.JoinEstimates;
import dev.shardplan.cost.rows.RelationEstimate;
import dev.shardplan.cost.rows.RowEstimator;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A random cluster and a join of its tables, described so that a brute force can read it. */
final class RandomJoin {
  static final int KEY_BYTES = 4;
  static final int PAYLOAD_BYTES = 40;

  /** One of a table's three key columns. */
  record Key(int table, int number) {
    Term term() {
      return column("t" + table + ".k" + number);
    }
  }

  /** A comparison of an earlier table's key with a later one's, written in the later one's join. */
  record Condition(Key earlier, Key later, boolean isEquality) {
    int tables() {
      return 1 << earlier.table | 1 << later.table;
    }
  }

  private static final List<String> PLACEMENTS =
      List.of(
          "'type': 'hash', 'columns': [KEY], 'shards': 8",
          "'type': 'hash', 'columns': [KEY], 'shards': 6",
          "'type': 'hash', 'columns': [KEY], 'on': ['big']",
          "'type': 'hash', 'columns': [KEY], 'shards': 3, 'on': ['small']",
          "'type': 'hash', 'columns': ['k0', 'k1'], 'shards': 8",
          "'type': 'range', 'columns': [KEY], 'bounds': [10, 20, 30]",
          "'type': 'single', 'on': ['big-2']",
          "'type': 'single', 'on': ['small-1']",
          "'type': 'random'");

  final Cluster cluster;
  final List<JoinKind> kinds = new ArrayList<>();
  final List<Condition> conditions = new ArrayList<>();

  /** For each key, the keys that inner joins make equal to it. */
  final Map<Key, Set<Key>> equal = new HashMap<>();

  private final double[] rows;

  /** The same join, whose tables each have up to two of these indexes. */
  RandomJoin(long seed, int mostTables, List<String> indexes) {
    Random indexing = new Random(~seed);
    Random random = new Random(seed);
    int size = 2 + random.nextInt(mostTables - 1);
    rows = random.doubles(1 << size).map(draw -> Math.pow(10, 9 * draw)).toArray();
    List<String> placements =
        Stream.concat(
                Stream.of("'type': 'replicated'"),
                random.ints(3, 0, PLACEMENTS.size()).mapToObj(PLACEMENTS::get))
            .toList();
    StringJoiner tables = new StringJoiner(", ");
    for (int table = 0; table < size; table++) {
      tables.add(
          "{'name': 't%d', 'rows': %s, 'indexes': %s, 'placement': {%s}, 'columns': [{'name': 'k0', 'type': 'int'}, {'name': 'k1', 'type': 'int'}, {'name': 'k2', 'type': 'int'}, {'name': 'payload', 'type': 'text', 'avgWidth': %d}]}"
              .formatted(
                  table,
                  rows(1 << table),
                  indexes.isEmpty()
                      ? List.of()
                      : indexing
                          .ints(indexing.nextInt(3), 0, indexes.size())
                          .distinct()
                          .mapToObj(indexes::get)
                          .toList(),
                  placements.get(random.nextInt(4)).replace("KEY", "'k" + random.nextInt(2) + "'"),
                  PAYLOAD_BYTES));
      addJoin(table, random);
    }
    cluster =
        Cluster.parse(
            "{'machines': [{'name': 'big', 'count': 2, 'cores': 16, 'ram': %d, 'zone': 'a'}, {'name': 'small', 'count': 2, 'cores': 4, 'ram': %d, 'zone': 'b'}], 'links': [{'between': ['a', 'b'], 'bandwidth': %d}], 'tables': [%s]}"
                .formatted(
                    1L << (24 + random.nextInt(14)),
                    1L << (20 + random.nextInt(14)),
                    1L << (20 + random.nextInt(14)),
                    tables)
                .replace('\'', '"'));
  }

  RandomJoin(long seed, int mostTables) {
    this(seed, mostTables, List.of());
  }

  private void addJoin(int table, Random random) {
    JoinKind kind =
        table == 0 || random.nextInt(3) > 0
            ? JoinKind.INNER
            : List.of(JoinKind.LEFT, JoinKind.LEFT, JoinKind.SEMI, JoinKind.ANTI)
                .get(random.nextInt(4));
    // An inner or semi join on a padded column would make its left join an inner one.
    boolean mayReadPadded = kind == JoinKind.LEFT || kind == JoinKind.ANTI;
    List<Integer> partners =
        IntStream.range(0, table)
            .filter(
                other ->
                    kinds.get(other) == JoinKind.INNER
                        || (mayReadPadded && kinds.get(other) == JoinKind.LEFT))
            .boxed()
            .toList();
    kinds.add(kind);
    IntStream.range(0, 3)
        .mapToObj(number -> new Key(table, number))
        .forEach(key -> equal.put(key, Set.of(key)));
    int count = table == 0 ? 0 : 1 + random.nextInt(2);
    for (int number = 0; number < count; number++) {
      Condition condition =
          new Condition(
              new Key(partners.get(random.nextInt(partners.size())), random.nextInt(3)),
              new Key(table, number),
              random.nextInt(8) > 0);
      Set<Key> merged =
          Sets.union(equal.get(condition.earlier), equal.get(condition.later)).immutableCopy();
      if (kind != JoinKind.INNER || !condition.isEquality) {
        conditions.add(condition);
      } else if (merged.stream().map(Key::table).distinct().count() == merged.size()) {
        conditions.add(condition);
        merged.forEach(key -> equal.put(key, merged));
      }
    }
  }

  int size() {
    return kinds.size();
  }

  /** Arbitrary, so that no order of joins is favoured. */
  double rows(int tables) {
    return rows[tables];
  }

  LogicalPlan query() {
    return query(cluster);
  }

  /** The query on another cluster with the same tables. */
  LogicalPlan query(Cluster other) {
    PlanBuilder builder = PlanBuilder.over(other);
    Relation joined = builder.scan("t0");
    for (int table = 1; table < size(); table++) {
      int later = table;
      List<Term> on =
          conditions.stream()
              .filter(condition -> condition.later.table == later)
              .map(
                  condition ->
                      condition.isEquality
                          ? condition.earlier.term().eq(condition.later.term())
                          : condition.earlier.term().lt(condition.later.term()))
              .toList();
      joined =
          joined.join(
              JoinType.valueOf(kinds.get(table).name()), builder.scan("t" + table), Terms.and(on));
    }
    return joined
        .select(
            IntStream.range(0, size())
                .filter(table -> kinds.get(table).keepsRight())
                .mapToObj(table -> column("t" + table + ".payload"))
                .toArray(Term[]::new))
        .build();
  }

  RowEstimator estimator() {
    return estimator(cluster);
  }

  RowEstimator estimator(Cluster other) {
    RowEstimator standard = RowEstimator.standard(other);
    return new RowEstimator() {
      @Override
      public RelationEstimate estimate(
          LogicalNode node, List<RelationEstimate> inputs, Consumer<String> assumptions) {
        return standard.estimate(node, inputs, assumptions);
      }

      @Override
      public JoinEstimates estimate(JoinBlock block, Consumer<String> assumptions) {
        return new JoinEstimates() {
          @Override
          public double rows(long members) {
            return RandomJoin.this.rows(
                IntStream.range(0, size())
                    .filter(member -> (members >> member & 1) != 0)
                    .map(
                        member ->
                            1
                                << Integer.parseInt(
                                    ((Scan) block.members().get(member).node())
                                        .alias()
                                        .substring(1)))
                    .sum());
          }

          @Override
          public RelationEstimate whole() {
            return standard.estimate(block, assumptions).whole().withRows(rows(block.all()));
          }
        };
      }
    };
  }
}
