package dev.shardplan.catalyst;

import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.apache.spark.SparkEnv;
import org.apache.spark.sql.SparkSessionExtensions;
import org.slf4j.LoggerFactory;
import scala.runtime.BoxedUnit;

/**
 * What {@code spark.sql.extensions} names. On a release of Spark that it was not tested with it
 * adds nothing, and loads none of the classes that rest on Spark's internals.
 */
public final class ShardplanExtensions
    implements scala.Function1<SparkSessionExtensions, BoxedUnit> {
  private static final Pattern TESTED = Pattern.compile("4\\.[0-3]\\..*");

  @Override
  public BoxedUnit apply(SparkSessionExtensions extensions) {
    String version = org.apache.spark.package$.MODULE$.SPARK_VERSION();
    if (supports(version)) {
      Hooks.addTo(extensions, UnaryOperator.identity());
    } else {
      String problem = "Shardplan is off: it is for Spark 4.0 to 4.3, and this is " + version;
      if (SparkEnv.get().conf().getBoolean("spark.shardplan.strict", false)) {
        throw new IllegalStateException(problem);
      }
      LoggerFactory.getLogger(ShardplanExtensions.class).warn(problem);
    }
    return BoxedUnit.UNIT;
  }

  static boolean supports(String version) {
    return TESTED.matcher(version).matches();
  }
}
