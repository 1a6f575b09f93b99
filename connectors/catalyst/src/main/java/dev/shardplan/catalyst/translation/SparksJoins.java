package dev.shardplan.catalyst.translation;

import static dev.shardplan.catalyst.trees.Scala.optional;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableBiMap;
import dev.shardplan.algebra.logical.JoinKind;
import java.util.Optional;
import org.apache.spark.sql.catalyst.optimizer.BuildSide;
import org.apache.spark.sql.catalyst.optimizer.InjectRuntimeFilter$;
import org.apache.spark.sql.catalyst.optimizer.JoinSelectionHelper;
import org.apache.spark.sql.catalyst.planning.ExtractEquiJoinKeys;
import org.apache.spark.sql.catalyst.plans.FullOuter$;
import org.apache.spark.sql.catalyst.plans.Inner$;
import org.apache.spark.sql.catalyst.plans.JoinType;
import org.apache.spark.sql.catalyst.plans.LeftAnti$;
import org.apache.spark.sql.catalyst.plans.LeftOuter$;
import org.apache.spark.sql.catalyst.plans.LeftSemi$;
import org.apache.spark.sql.catalyst.plans.LeftSingle$;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.internal.SQLConf;

/** What Spark's planner does with a join. */
public final class SparksJoins {
  /** Any of Spark's rules that have its helper will do. */
  public static final JoinSelectionHelper SELECTION = InjectRuntimeFilter$.MODULE$;

  private static final ImmutableBiMap<JoinKind, JoinType> TYPES =
      ImmutableBiMap.of(
          JoinKind.INNER,
          Inner$.MODULE$,
          JoinKind.LEFT,
          LeftOuter$.MODULE$,
          JoinKind.FULL,
          FullOuter$.MODULE$,
          JoinKind.SINGLE,
          LeftSingle$.MODULE$,
          JoinKind.SEMI,
          LeftSemi$.MODULE$,
          JoinKind.ANTI,
          LeftAnti$.MODULE$);

  private SparksJoins() {}

  /** A right join is a left one, whose inputs are to be exchanged. */
  static JoinKind kindOf(JoinType type) {
    return requireNonNull(TYPES.inverse().getOrDefault(type, JoinKind.LEFT));
  }

  static JoinType typeOf(JoinKind kind) {
    return requireNonNull(TYPES.get(kind));
  }

  public static boolean hasKeys(Join join) {
    return ExtractEquiJoinKeys.unapply(join).isDefined();
  }

  /** The input that Spark broadcasts, by a hint or by its own sizes. */
  public static Optional<BuildSide> broadcastSide(Join join) {
    return optional(SELECTION.getBroadcastBuildSide(join, true, SQLConf.get()))
        .or(() -> optional(SELECTION.getBroadcastBuildSide(join, false, SQLConf.get())));
  }
}
