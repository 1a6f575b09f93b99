package dev.shardplan.algebra.function;

import static dev.shardplan.algebra.expression.Signature.Parameter.COMMON;
import static dev.shardplan.algebra.expression.Signature.Parameter.INTEGER;
import static dev.shardplan.algebra.function.Definitions.commonType;
import static dev.shardplan.algebra.function.Definitions.require;

import com.google.common.primitives.Ints;
import dev.shardplan.algebra.expression.Arguments;
import dev.shardplan.algebra.expression.Signature;
import dev.shardplan.algebra.expression.WindowFunction;
import dev.shardplan.algebra.expression.WindowFunction.Position;
import dev.shardplan.algebra.type.Type;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Functions of a row's place in its window. */
public final class WindowFunctions {
  public static final WindowFunction ROW_NUMBER =
      new WindowFunction("row_number", Signature.of(Type.BIGINT), at -> at.row() + 1L);

  public static final WindowFunction RANK =
      new WindowFunction("rank", Signature.of(Type.BIGINT), at -> at.peersStart() + 1L);

  private WindowFunctions() {}

  static List<WindowFunction> all() {
    List<WindowFunction> all =
        new ArrayList<>(
            List.of(
                ROW_NUMBER,
                RANK,
                new WindowFunction(
                    "dense_rank", Signature.of(Type.BIGINT), at -> at.peerGroup() + 1L),
                new WindowFunction(
                    "percent_rank",
                    Signature.of(Type.DOUBLE),
                    at -> at.peersStart() / Math.max(at.partitionSize() - 1.0, 1)),
                new WindowFunction(
                    "cume_dist",
                    Signature.of(Type.DOUBLE),
                    at -> at.peersEnd() / (double) at.partitionSize()),
                new WindowFunction(
                    "ntile", Signature.of(Type.INTEGER, INTEGER), WindowFunctions::tile),
                new WindowFunction(
                    "first_value", Signature.likeFirst(COMMON), at -> inFrame(at, 0)),
                new WindowFunction(
                    "last_value",
                    Signature.likeFirst(COMMON),
                    at -> inFrame(at, at.frameSize() - 1L)),
                new WindowFunction(
                    "nth_value", Signature.likeFirst(COMMON, INTEGER), WindowFunctions::nth)));
    for (Signature signature :
        List.of(
            Signature.likeFirst(COMMON),
            Signature.likeFirst(COMMON, INTEGER),
            Signature.of(
                types -> commonType(List.of(types.get(0), types.get(2))),
                COMMON,
                INTEGER,
                COMMON))) {
      all.add(new WindowFunction("lag", signature, at -> neighbour(at, -1)));
      all.add(new WindowFunction("lead", signature, at -> neighbour(at, 1)));
    }
    return all;
  }

  /** The rows that do not divide evenly go one each to the first tiles. */
  private static @Nullable Long tile(Position at) {
    if (!(at.argumentsAt(0).orNull(0) instanceof Long tiles)) {
      return null;
    }
    require(tiles > 0, "ntile needs at least one tile");
    long size = at.partitionSize() / tiles;
    long larger = at.partitionSize() % tiles;
    return 1
        + (at.row() < larger * (size + 1) ? at.row() / (size + 1) : (at.row() - larger) / size);
  }

  private static @Nullable Object nth(Position at) {
    if (!(at.argumentsAt(at.row()).orNull(1) instanceof Long number)) {
      return null;
    }
    require(number > 0, "nth_value counts rows from 1");
    return inFrame(at, number - 1);
  }

  private static @Nullable Object inFrame(Position at, long offset) {
    return offset >= 0 && offset < at.frameSize()
        ? at.argumentsAt(at.frameRow((int) offset)).orNull(0)
        : null;
  }

  private static @Nullable Object neighbour(Position at, int direction) {
    Arguments in = at.argumentsAt(at.row());
    if (in.count() > 1 && in.orNull(1) == null) {
      return null;
    }
    long row =
        at.row() + (long) direction * (in.count() > 1 ? Ints.saturatedCast(in.integer(1)) : 1);
    if (row >= 0 && row < at.partitionSize()) {
      return at.argumentsAt((int) row).orNull(0);
    }
    return in.count() > 2 ? in.orNull(2) : null;
  }
}
