package dev.shardplan.conformance.random;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import dev.shardplan.algebra.EvaluationException;
import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.expression.ParameterValues;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.algebra.json.PlanJson;
import dev.shardplan.algebra.logical.Statement;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.algebra.text.PlanText;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cluster.ClusterTable;
import dev.shardplan.cluster.Placement;
import dev.shardplan.conformance.Reference;
import dev.shardplan.conformance.Rows;
import dev.shardplan.cost.CostModel;
import dev.shardplan.embedded.InvalidDataException;
import dev.shardplan.embedded.MemoryTables;
import dev.shardplan.optimizer.Optimizer;
import dev.shardplan.optimizer.PlanChecker;
import dev.shardplan.sql.Sql;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** One seed's tables on one cluster, and a run of writes that both we and the referee apply. */
final class WriteTrial {
  enum Verdict {
    CHANGED,
    MATCHED_NOTHING,
    REFUSED,
    UNANSWERED
  }

  private static final int WRITES = 12;
  private static final int ALTERNATIVES = 4;
  private static final int MOST_ROWS_TO_GROW = 20;
  private static final Pattern VALUE =
      Pattern.compile(Pattern.quote(RandomWrites.VALUE_MARK) + "'([^']*)'");

  /** The SQL states of broken constraints, and that of too long a text. */
  private static final Pattern REFUSAL = Pattern.compile("23...|22001");

  private static final String TOO_LONG = "22001";
  private static final String CHECK_VIOLATION = "23514";

  private final Dice dice;
  private final List<Kind> featured;
  private final List<RandomTable> tables = new ArrayList<>();
  private final Cluster start;
  private final MemoryTables memory;
  private final Reference postgres;
  private final StringBuilder script = new StringBuilder();

  WriteTrial(long seed, Referee referee) throws SQLException {
    dice = new Dice(seed);
    featured =
        dice.oneIn(3)
            ? List.of()
            : List.of(Kind.FEATURED.get(Math.floorMod(seed, Kind.FEATURED.size())));
    for (int i = 0; i < 3; i++) {
      tables.add(RandomTable.draw("t" + i, featured, dice));
    }
    String timeZone = dice.oneOf(Trial.UTC, "Europe/Berlin");
    Trial.Batch batch = new Trial.Batch(tables, timeZone, List.of());
    start = WrittenCluster.draw(tables, timeZone, dice);
    memory = MemoryTables.of(start);
    postgres = referee.database();
    referee.load(batch);
    postgres.execute(WrittenCluster.constraints(start));
    script.append(batch.script()).append(WrittenCluster.constraints(start));
  }

  List<Verdict> run() throws SQLException {
    List<Verdict> verdicts = new ArrayList<>();
    while (verdicts.size() < WRITES) {
      boolean mayGrow = Iterables.all(tables, table -> ours(table).size() <= MOST_ROWS_TO_GROW);
      RandomWrites.Drawn write =
          new RandomWrites(
                  tables, featured, table -> WrittenCluster.isReferenced(start, table.name()), dice)
              .draw(mayGrow);
      script.append(write.sql()).append(write.distribution()).append(";\n");
      verdicts.add(judge(write));
      for (RandomTable table : tables) {
        compare(table);
      }
    }
    return verdicts;
  }

  private Verdict judge(RandomWrites.Drawn write) throws SQLException {
    long expected;
    try {
      expected = refereeApplies(write.sql());
    } catch (SQLException refusal) {
      if (!REFUSAL.matcher(refusal.getSQLState()).matches()) {
        return Verdict.UNANSWERED;
      }
      try {
        // PostgreSQL tries a constant even if no row takes it. A parameter is none to us.
        assertThat(apply(write) == 0 && refusal.getSQLState().equals(TOO_LONG))
            .as("the write is applied, but PostgreSQL says: %s", refusal.getMessage())
            .isTrue();
      } catch (InvalidDataException | InvalidQueryException | EvaluationException ours) {
        assertThat(ours).hasMessageFindingMatch("NULL|characters|key|no shard");
      }
      return Verdict.REFUSED;
    }
    assertThat(apply(write)).as("rows written").isEqualTo(expected);
    if (write.created() != null) {
      tables.add(write.created());
      checkDistribution(write);
    }
    return expected == 0 ? Verdict.MATCHED_NOTHING : Verdict.CHANGED;
  }

  /** It knows no shards, so a write that leaves a row without one is taken back. */
  private long refereeApplies(String sql) throws SQLException {
    Connection connection = postgres.connection();
    connection.setAutoCommit(false);
    try (PreparedStatement statement =
        connection.prepareStatement(Referee.restate(sql).replace("?", "??"))) {
      long rows = statement.executeUpdate();
      for (RandomTable table : tables) {
        Placement placement = stored(table).placement();
        if (!Iterables.all(theirs(table), row -> placement.holds(keyOf(row, placement)))) {
          throw new SQLException("no shard holds a row", CHECK_VIOLATION);
        }
      }
      connection.commit();
      return rows;
    } finally {
      connection.rollback();
      connection.setAutoCommit(true);
    }
  }

  /** Runs the write as it stands, as a generic plan, or with its parameters bound first. */
  private long apply(RandomWrites.Drawn write) {
    Cluster cluster = memory.cluster();
    Optimizer optimizer =
        Optimizer.forCluster(cluster)
            .withCostModel(
                new PerturbedCosts(
                    CostModel.standard(cluster.engine()), dice.seed(), dice.oneOf(0, 1, 3, 6)));
    Map<String, Object> byName = new HashMap<>();
    String sql =
        dice.oneIn(2)
            ? write.sql()
            : VALUE
                .matcher(write.sql())
                .replaceAll(
                    constant -> {
                      byName.put("p" + constant.start(), constant.group(1));
                      return ":p" + constant.start();
                    });
    ParameterValues values = ParameterValues.of(byName);
    Statement statement = Sql.parseStatement(sql + write.distribution(), cluster);
    Statement planned = dice.oneIn(3) ? statement.bind(values) : statement;
    Plan plan =
        dice.oneIn(4)
            ? dice.pick(optimizer.alternatives(planned, ALTERNATIVES))
            : optimizer.optimize(planned);
    script.append("/*\n").append(PlanText.of("plan", plan, node -> "")).append("*/\n");
    PlanChecker.check(plan, cluster);
    String json = Json.print(PlanJson.write(plan));
    Plan restored = PlanJson.read(json, cluster);
    assertThat(Json.print(PlanJson.write(restored))).as("plan JSON, read back").isEqualTo(json);
    return memory.write(dice.oneOf(plan, optimizer.price(restored)).bind(values)).rows();
  }

  private void checkDistribution(RandomWrites.Drawn write) {
    ClusterTable table = stored(write.created());
    Placement placement = table.placement();
    if (write.distribution().contains("REPLICATED")) {
      assertThat(placement.shards())
          .singleElement()
          .satisfies(shard -> assertThat(shard.copies()).hasSameSizeAs(start.machines()));
    } else if (write.distribution().contains("BY")) {
      assertThat(write.distribution())
          .contains(
              String.join(
                      ", ",
                      mapAll(placement.columns(), position -> table.columns().get(position).name()))
                  + ")");
      assertThat(placement.kind()).isEqualTo(Placement.Kind.HASH);
    }
  }

  private void compare(RandomTable table) throws SQLException {
    List<List<Object>> expected = texts(theirs(table), table);
    List<List<Object>> actual = texts(ours(table), table);
    assertThat(Rows.sameBag(expected, actual))
        .as(() -> table.name() + " has " + Rows.difference(expected, actual))
        .isTrue();
    Placement placement = stored(table).placement();
    for (int shard = 0; placement.locatesRows() && shard < placement.shards().size(); shard++) {
      for (List<Object> row : memory.rowsOf(table.name(), shard)) {
        assertThat(placement.shardOf(keyOf(row, placement)))
            .as("shard of %s", row)
            .isEqualTo(shard);
      }
    }
  }

  private ClusterTable stored(RandomTable table) {
    return memory.cluster().table(table.name()).orElseThrow();
  }

  private static List<Object> keyOf(List<Object> row, Placement placement) {
    return placement.columns().stream().map(row::get).toList();
  }

  private List<List<Object>> ours(RandomTable table) {
    return IntStream.range(0, stored(table).shardCount())
        .boxed()
        .flatMap(shard -> memory.rowsOf(table.name(), shard).stream())
        .toList();
  }

  private List<List<Object>> theirs(RandomTable table) throws SQLException {
    return postgres.firstRows(
        "TABLE " + table.name(),
        Integer.MAX_VALUE,
        (result, column) -> {
          String text = result.getString(column);
          return text == null ? null : table.columns().get(column - 1).kind().type.fromText(text);
        });
  }

  private static List<List<Object>> texts(List<List<Object>> rows, RandomTable table) {
    return mapAll(
        rows,
        row ->
            IntStream.range(0, row.size())
                .<Object>mapToObj(
                    i ->
                        row.get(i) == null
                            ? null
                            : table.columns().get(i).kind().type.toText(row.get(i)))
                .toList());
  }

  /** All that has been run so far, and the cluster that it started on. */
  @Override
  public String toString() {
    return script + Json.print(start.toJson());
  }
}
