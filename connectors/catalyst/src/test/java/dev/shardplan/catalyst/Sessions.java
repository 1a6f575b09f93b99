package dev.shardplan.catalyst;

import dev.shardplan.optimizer.Optimizer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.SparkSession;
import scala.runtime.BoxedUnit;

/** One local Spark for all tests, with the extension on and strict. */
final class Sessions {
  static final Path TARGET = Path.of("target").toAbsolutePath();

  /** What changes each region's optimizer in this thread. */
  private static final ThreadLocal<UnaryOperator<Optimizer>> ADJUSTMENT =
      ThreadLocal.withInitial(UnaryOperator::identity);

  private static final SparkSession ROOT =
      SparkSession.builder()
          .master("local[2]")
          .config("spark.ui.enabled", false)
          .config("spark.driver.host", "127.0.0.1")
          .config("spark.driver.bindAddress", "127.0.0.1")
          .config("spark.sql.warehouse.dir", folder("warehouse").toString())
          .config("spark.sql.shuffle.partitions", 3)
          .config("spark.sql.planChangeValidation", true)
          .config("spark.shardplan.strict", true)
          .config("spark.shardplan.deadline", "5min")
          .config("spark.shardplan.leastBytes", 0)
          .withExtensions(
              extensions -> {
                Hooks.addTo(extensions, optimizer -> ADJUSTMENT.get().apply(optimizer));
                return BoxedUnit.UNIT;
              })
          .getOrCreate();

  private Sessions() {}

  /** One that changes a plan only where that clearly pays. */
  static SparkSession usual() {
    ADJUSTMENT.remove();
    SparkSession session = ROOT.newSession();
    SparkSession.setActiveSession(session);
    return session;
  }

  /**
   * One that always takes our plan. Compiling code would take longer than running these few rows.
   */
  static SparkSession forced() {
    SparkSession session = usual();
    session.conf().set("spark.shardplan.leastGain", "-Infinity");
    session.conf().set("spark.sql.codegen.wholeStage", false);
    session.conf().set("spark.sql.codegen.factoryMode", "NO_CODEGEN");
    return session;
  }

  /**
   * From now on, tables seem larger and operators get random prices, so that small tables get all
   * kinds of plan.
   */
  static void distort(long seed) {
    ADJUSTMENT.set(optimizer -> Distortion.of(optimizer, seed));
  }

  static Path folder(String name) {
    try {
      return Files.createTempDirectory(TARGET, name);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
