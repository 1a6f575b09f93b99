package dev.shardplan.catalyst;

import dev.shardplan.algebra.InvalidInputException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Function;
import org.apache.spark.network.util.JavaUtils;
import org.apache.spark.sql.internal.SQLConf;
import scala.collection.StringOps;

/**
 * The settings under {@code spark.shardplan}, which are read for each query. See
 * docs/spark-extension.md.
 */
record Options(SQLConf settings) {
  private static final String PREFIX = "spark.shardplan.";

  private <T> T read(String name, String usual, String expected, Function<String, T> parser) {
    String text = settings.getConfString(PREFIX + name, usual).strip();
    try {
      return parser.apply(text);
    } catch (IllegalArgumentException e) {
      throw new InvalidInputException(
          PREFIX + name + " must be " + expected + ", not \"" + text + "\"");
    }
  }

  boolean isEnabled() {
    return read("enabled", "true", "true or false", StringOps::toBoolean$extension);
  }

  /** Asked after a failure, so it cannot fail itself. */
  boolean isStrict() {
    return settings.getConfString(PREFIX + "strict", "").strip().equalsIgnoreCase("true");
  }

  /** The share of the price of Spark's plan that ours must save. */
  double leastGain() {
    return read("leastGain", "0.1", "a number", Double::parseDouble);
  }

  long leastBytes() {
    return read("leastBytes", "16m", "a size such as 16m", JavaUtils::byteStringAsBytes);
  }

  Duration deadline() {
    return Duration.ofMillis(
        read("deadline", "20s", "a time such as 20s", JavaUtils::timeStringAsMs));
  }

  /** As a cluster state writes it. */
  String network() {
    return read("network", "1 Gbit/s", "a rate", text -> text);
  }

  Optional<Path> state() {
    return read(
        "state",
        "",
        "a path",
        text -> text.isEmpty() ? Optional.empty() : Optional.of(Path.of(text)));
  }
}
