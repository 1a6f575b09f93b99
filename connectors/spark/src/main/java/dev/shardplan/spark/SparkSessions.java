package dev.shardplan.spark;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Splitter;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.shardplan.algebra.ShardplanException;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.embedded.EmbeddedExecutor;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.spark.SparkConf;
import org.apache.spark.sql.SparkSession;

/** Starts Spark for a program that is not itself a Spark application, such as the command line. */
public final class SparkSessions {
  private static final Pattern LOCAL_CLUSTER =
      Pattern.compile("local-cluster\\[\\s*(\\d+)\\s*,\\s*\\d+\\s*,\\s*(\\d+)\\s*]");
  private static final String LOG_PROPERTY = "log4j2.configurationFile";
  private static final String QUIET_LOG = "classpath:dev/shardplan/spark/quiet-log.properties";
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  private SparkSessions() {}

  /**
   * A local master listens on the loopback address only. {@code local-cluster[executors,cores,MiB]}
   * starts executor JVMs from this one's class path, and needs {@code SPARK_HOME} to name a scratch
   * folder and {@code SPARK_SCALA_VERSION=2.13}. System properties named {@code spark.*} win over
   * the settings made here.
   */
  public static SparkSession start(String master) {
    System.getProperties().putIfAbsent(LOG_PROPERTY, QUIET_LOG);
    SparkConf conf =
        new SparkConf()
            .setMaster(master)
            .setAppName("shardplan")
            .setIfMissing("spark.ui.enabled", "false");
    if (master.startsWith("local")) {
      conf.setIfMissing("spark.driver.host", "127.0.0.1")
          .setIfMissing("spark.driver.bindAddress", "127.0.0.1");
    } else {
      conf.setIfMissing(
          "spark.jars",
          Stream.of(Plan.class, Cluster.class, EmbeddedExecutor.class, SparkSessions.class)
              .map(type -> type.getProtectionDomain().getCodeSource().getLocation().toString())
              .collect(joining(",")));
    }
    Matcher local = LOCAL_CLUSTER.matcher(master);
    try {
      if (local.matches()) {
        prepareExecutors(conf, local.group(2));
      }
      SparkSession spark = SparkSession.builder().config(conf).getOrCreate();
      if (!spark.sparkContext().isLocal()) {
        awaitExecutors(spark, local.matches() ? Integer.parseInt(local.group(1)) : 1);
      }
      return spark;
    } catch (ShardplanException e) {
      throw e;
    } catch (Exception e) {
      // Scala throws checked exceptions without declaring them.
      throw new ShardplanException("Spark did not start on " + master + ": " + e.getMessage(), e);
    }
  }

  private static void prepareExecutors(SparkConf conf, String mebibytes) throws IOException {
    String home = System.getenv("SPARK_HOME");
    if (home == null) {
      throw new ShardplanException("a local cluster needs SPARK_HOME to name a scratch folder");
    }
    Files.createDirectories(Path.of(home, "jars"));
    conf.setIfMissing("spark.executor.memory", mebibytes + "m")
        .setIfMissing("spark.executor.extraJavaOptions", "-D" + LOG_PROPERTY + "=" + QUIET_LOG)
        .setIfMissing(
            "spark.executor.extraClassPath",
            Splitter.on(File.pathSeparatorChar)
                .splitToStream(System.getProperty("java.class.path"))
                .map(entry -> Path.of(entry).toAbsolutePath().toString())
                .collect(joining(File.pathSeparator)));
  }

  private static void awaitExecutors(SparkSession spark, int count) {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    while (spark.sparkContext().getExecutorIds().size() < count) {
      if (System.nanoTime() > deadline || spark.sparkContext().isStopped()) {
        spark.stop();
        throw new ShardplanException("Spark's executors did not start");
      }
      Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(100));
    }
  }
}
