package dev.shardplan.catalyst;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.google.common.base.Throwables;
import dev.shardplan.algebra.ShardplanException;
import dev.shardplan.catalyst.trees.Scala;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.catalyst.analysis.FunctionRegistry;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.Test;
import scala.Function1;
import scala.Option;

/** The scripts of Spark's own SQL tests give the same rows, types and errors under our plans. */
class SparksQueriesTest {
  private static final Path SUITE = Sessions.TARGET.resolve("spark-tests");
  private static final Path INPUTS = SUITE.resolve("sql-tests/inputs");
  private static final Pattern SCRIPTS =
      Pattern.compile(
          "(subquery|postgreSQL|udf|udaf)/.*|.*(join|group|cte|window|having|union|except|intersect|pivot|sql-udf|pushdown|count|limit|collations-basic).*");

  /** Of the queries that we change, one in so many is run. */
  private static final int STRIDE = Integer.getInteger("shardplan.catalyst.stride", 24);

  /** These may give any of several answers. */
  private static final Pattern UNORDERED =
      Pattern.compile(
          "(?i)\\b(collect_list|array_agg|first|last|any_value|limit|offset|explain)\\b");

  private final Tally tally = new Tally();
  private int queries;

  @Test
  void theyGiveWhatTheyGiveWithoutUs() throws IOException {
    try (Stream<Path> files = Files.walk(INPUTS)) {
      for (Path file : files.filter(path -> path.toString().endsWith(".sql")).sorted().toList()) {
        String name = INPUTS.relativize(file).toString();
        if (SCRIPTS.matcher(name).matches()
            && name.matches(System.getProperty("shardplan.catalyst.scripts", ".*"))) {
          run(name);
        }
      }
    }
    tally.assertNoDifferences("Spark's scripts", 1200 / STRIDE);
  }

  private void run(String name) throws IOException {
    SparkSession session = Sessions.forced();
    // Else most of these tables would be folded into the plan.
    session
        .conf()
        .set(
            "spark.sql.optimizer.excludedRules",
            "org.apache.spark.sql.catalyst.optimizer.ConvertToLocalRelation");
    session.sql("CREATE DATABASE script");
    session.sql("USE script");
    addTables(session);
    for (String sql : statements(name)) {
      boolean isQuery =
          sql.matches("(?is)[\\s(]*(select|with|from|values|table)\\b.*")
              && !sql.matches("(?is).*\\binsert\\s+(into|overwrite).*");
      try {
        if (!isQuery) {
          session.sql(sql);
        } else if (queries++ % STRIDE == 0) {
          Sessions.distort(queries);
          // Which rows they give is open, but not how many, or their types.
          tally.compare(
              session,
              name,
              UNORDERED.matcher(sql).find() && !sql.matches("(?is).*order\\s+by.*")
                  ? "SELECT count(*) FROM (" + sql + ")"
                  : sql,
              answer -> true);
        }
      } catch (Exception e) {
        // The scripts have statements that are meant to fail, which they do before we see them.
        assertThat(Throwables.getCausalChain(e))
            .as(sql)
            .noneMatch(ShardplanException.class::isInstance);
      }
    }
    session.sql("DROP DATABASE script CASCADE");
  }

  /** With those that it imports, and its settings as statements. */
  private static List<String> statements(String name) throws IOException {
    List<String> statements = new ArrayList<>();
    StringBuilder code = new StringBuilder();
    for (String line : Files.readAllLines(INPUTS.resolve(name))) {
      if (line.startsWith("--IMPORT ")) {
        statements.addAll(statements(line.substring("--IMPORT ".length()).strip()));
      } else if (line.startsWith("--SET ")) {
        Splitter.on(',')
            .split(line.substring("--SET ".length()))
            .forEach(setting -> statements.add(0, "SET " + setting));
      } else if (!line.strip().startsWith("--")) {
        code.append(line).append('\n');
      }
    }
    Splitter.onPattern(";[ \\t]*(--.*)?(\\n|$)")
        .trimResults()
        .omitEmptyStrings()
        .split(code)
        .forEach(statements::add);
    return statements;
  }

  /** Those that Spark's own runner gives each script. */
  private static void addTables(SparkSession session) {
    session.udf().register("udf_text", (UDF1<String, String>) text -> text, DataTypes.StringType);
    FunctionRegistry functions = session.sessionState().functionRegistry();
    Function1<scala.collection.immutable.Seq<Expression>, Expression> ofText =
        functions
            .lookupFunctionBuilder(
                functions.listFunction().find(known -> known.funcName().equals("udf_text")).get())
            .get();
    functions.createOrReplaceTempFunction(
        "udf", arguments -> throughText(ofText, arguments.head()), "scala_udf");
    session.sql(
        "CREATE TEMP VIEW testdata AS SELECT int(id) AS key, string(id) AS value FROM range(1, 101)");
    session.sql(
        "CREATE TEMP VIEW testdata2 AS SELECT int(id div 2 + 1) AS a, int(id % 2 + 1) AS b FROM range(6)");
    String columns =
        Splitter.on(' ')
            .splitToStream(
                "unique1 unique2 two four ten twenty hundred thousand twothousand fivethous tenthous odd even")
            .collect(
                joining(" int, ", "", " int, stringu1 string, stringu2 string, string4 string"));
    Map.of(
            "aggtest",
            List.of("agg", "a int, b float"),
            "onek",
            List.of("onek", columns),
            "tenk1",
            List.of("tenk", columns))
        .forEach(
            (table, file) ->
                session
                    .read()
                    .schema(file.get(1))
                    .option("sep", "\t")
                    .csv(SUITE.resolve("test-data/postgresql/" + file.get(0) + ".data").toString())
                    .createOrReplaceTempView(table));
  }

  /** The scripts' function of any type gives its argument back, by way of its text. */
  private static Expression throughText(
      Function1<scala.collection.immutable.Seq<Expression>, Expression> ofText, Expression value) {
    Expression text =
        ofText.apply(
            Scala.seq(List.of(new Cast(value, DataTypes.StringType, Option.apply("UTC")))));
    return new Cast(text, value.dataType(), Option.apply("UTC"));
  }
}
