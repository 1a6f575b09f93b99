package dev.shardplan.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardplan.algebra.EvaluationException;
import dev.shardplan.algebra.expression.FunctionDefinition;
import dev.shardplan.algebra.expression.ScalarFunction;
import dev.shardplan.algebra.expression.Signature;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.cluster.Cluster;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.spark.SparkEnv;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a query leaves behind, and how it ends when something gets in its way. */
class SparkQueryTest {
  private static final String RANDOM_TEMP =
      "WITH w AS (SELECT id, random() AS r FROM numbers) SELECT count(*) FROM (SELECT r FROM w WHERE visit(id) >= 0 EXCEPT SELECT r FROM w) x";

  /** What the next call of {@code visit} does. Local tasks run in this JVM. */
  private static final AtomicReference<Runnable> NEXT_VISIT = new AtomicReference<>();

  private static SparkSession spark;
  private static BothExecutors numbers;

  @BeforeAll
  static void start() {
    spark = SparkSessions.start("local[2]");
    spark.range(100).createOrReplaceTempView("numbers");
    Cluster cluster = SparkCluster.of(spark).withFunctions(functions());
    numbers =
        new BothExecutors(
            cluster, SparkExecutor.of(spark, cluster).withFunctions(SparkQueryTest::functions));
  }

  @AfterAll
  static void stop() {
    spark.stop();
  }

  private static List<FunctionDefinition> functions() {
    return List.of(
        new ScalarFunction(
                "visit",
                Signature.of(Type.BIGINT, Signature.Parameter.INTEGER),
                in -> {
                  Runnable action = NEXT_VISIT.getAndSet(null);
                  if (action != null) {
                    action.run();
                  }
                  return in.integer(0);
                })
            .asVolatile());
  }

  private static int temps() {
    return spark.sparkContext().getPersistentRDDs().size();
  }

  @Test
  void aDatasetReleasesItsTempsAndServesMoreActions() {
    Plan plan = numbers.plan(RANDOM_TEMP);
    NEXT_VISIT.set(() -> assertThat(temps()).isOne());
    Dataset<Row> rows = numbers.executor().run(plan);
    assertThat(rows.head().getLong(0)).isZero();
    assertThat(temps()).isZero();
    assertThat(rows.count()).isOne();
  }

  @Test
  void aFailureReleasesTheTemps() {
    Plan plan = numbers.plan(RANDOM_TEMP.replace("visit(id)", "1 / id"));
    assertThatThrownBy(() -> numbers.executor().prepare(plan).collect())
        .isInstanceOf(EvaluationException.class);
    assertThat(temps()).isZero();
  }

  @Test
  void allReadersSeeTheSameRowsAfterATempIsLost() {
    Plan plan = numbers.plan(RANDOM_TEMP);
    NEXT_VISIT.set(
        () -> {
          int temp = (Integer) spark.sparkContext().getPersistentRDDs().head()._1();
          // As when an executor dies, but without waiting for the task that reads a block.
          SparkEnv.get().blockManager().master().removeRdd(temp, false);
        });
    assertThat(numbers.executor().prepare(plan).collect()).containsExactly(List.of(0L));
    assertThat(NEXT_VISIT).hasValue(null);
    assertThat(temps()).isZero();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anInterruptEndsTheTasks(boolean asDataset) throws Exception {
    Plan plan = numbers.plan(RANDOM_TEMP);
    Thread caller = Thread.currentThread();
    CountDownLatch ended = new CountDownLatch(1);
    NEXT_VISIT.set(
        () -> {
          caller.interrupt();
          try {
            new CountDownLatch(1).await();
          } catch (InterruptedException e) {
            ended.countDown();
          }
        });
    assertThatThrownBy(
            asDataset
                ? numbers.executor().run(plan)::collectAsList
                : numbers.executor().prepare(plan)::collect)
        .isInstanceOf(CancellationException.class);
    assertThat(Thread.interrupted()).isTrue();
    assertThat(ended.await(1, TimeUnit.MINUTES)).isTrue();
    assertThat(temps()).isZero();
    assertThat(spark.sparkContext().getJobTags().isEmpty()).isTrue();
  }
}
