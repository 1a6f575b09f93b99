package dev.shardplan.algebra.function;

import dev.shardplan.algebra.expression.Signature;
import dev.shardplan.algebra.expression.WindowFunction;
import dev.shardplan.algebra.type.Type;
import java.util.List;

/** Functions of a row's place in its window. */
public final class WindowFunctions {
  public static final WindowFunction ROW_NUMBER =
      new WindowFunction("row_number", Signature.of(Type.BIGINT), at -> at.row() + 1L);

  private WindowFunctions() {}

  static List<WindowFunction> all() {
    return List.of(
        ROW_NUMBER,
        new WindowFunction("rank", Signature.of(Type.BIGINT), at -> at.peersStart() + 1L),
        new WindowFunction("dense_rank", Signature.of(Type.BIGINT), at -> at.peerGroup() + 1L));
  }
}
