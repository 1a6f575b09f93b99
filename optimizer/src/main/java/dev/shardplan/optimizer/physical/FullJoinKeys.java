package dev.shardplan.optimizer.physical;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import com.google.common.collect.Streams;
import dev.shardplan.algebra.expression.Assignment;
import dev.shardplan.algebra.expression.Coalesce;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.logical.JoinKind;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.optimizer.distribution.Distribution;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a full join lie by neither side's key, since either may be padded. They do lie by the
 * COALESCE of the two, which is what USING makes of them.
 */
public final class FullJoinKeys {
  private FullJoinKeys() {}

  /**
   * Whether an operator's rows still lie as it says, if its input is replaced by one that lies
   * alike but meets elsewhere.
   */
  public static boolean allow(Candidate reader, Supplier<Candidate> replacement) {
    Distribution merged =
        reader.operator() instanceof Operator.Project project
            ? after(reader.input(), project)
            : null;
    return merged == null
        || merged.equals(after(replacement.get(), (Operator.Project) reader.operator()));
  }

  /** The distribution of a projection that computes those, or else null. */
  static @Nullable Distribution after(Candidate rows, Operator.Project project) {
    if (!(rows.operator() instanceof Operator.Join join)
        || join.kind() != JoinKind.FULL
        || rows.input().distribution().keys().isEmpty()) {
      return null;
    }
    Distribution left = rows.input().distribution();
    Distribution right = rows.inputs().get(1).distribution();
    List<ImmutableSet<Column>> keys =
        Streams.zip(
                left.keys().stream(),
                right.keys().stream(),
                (one, other) ->
                    project.assignments().stream()
                        .filter(
                            assignment ->
                                assignment.value() instanceof Coalesce either
                                    && either.operands().size() == 2
                                    && Iterables.any(either.operands(), one::contains)
                                    && Iterables.any(either.operands(), other::contains))
                        .map(Assignment::column)
                        .collect(toImmutableSet()))
            .toList();
    return left.partitioning() != right.partitioning()
            || keys.size() != left.keys().size()
            || keys.contains(ImmutableSet.<Column>of())
        ? null
        : Distribution.of(left.partitioning(), keys);
  }
}
