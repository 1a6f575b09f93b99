package dev.shardplan.algebra.physical;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.EvaluationException;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.logical.Recursion;
import java.util.List;

/** The operators that carry out a recursion. */
public sealed interface LoopOperator extends Operator {
  /**
   * Gives the rows of its first input, the anchor, and then runs its second, the step, round after
   * round until no machine gets a row. A round runs all operators of the step again, in whichever
   * fragments they are, but those below a {@link Materialize} or a {@link Temp}.
   *
   * @param union pairs the columns of the two inputs with those of the result
   * @param all if false, each machine drops the rows that it has given before
   * @param mostRounds if the step still gives rows after so many, the query fails
   */
  record Loop(Recursion.Label label, Union union, boolean all, int mostRounds)
      implements LoopOperator {

    /** Fails the query if this many rounds, which all gave rows, are too many. */
    public void checkRounds(int rounds) {
      if (rounds > mostRounds) {
        throw new EvaluationException(
            "the recursion \"%s\" still gives rows after %d rounds; end it sooner, or raise the engine's \"rounds\""
                .formatted(label, mostRounds));
      }
    }

    @Override
    public List<Column> expressions() {
      return union.expressions();
    }

    @Override
    public <R> R accept(Visitor<R> visitor) {
      return visitor.loop(this);
    }
  }

  /**
   * Gives the rows that the last round of its {@link Loop} gave on its machine.
   *
   * @param outputs one for each of the loop's
   * @param buckets the one machine of the loop or, as for a hash send, that of each bucket
   * @param keys those of the outputs by which both inputs of the loop are hashed
   */
  record WorkingScan(
      Recursion.Label label,
      ImmutableList<Column> outputs,
      ImmutableList<String> buckets,
      ImmutableList<Column> keys)
      implements LoopOperator {
    /** The send that puts rows where these are. */
    public Send asSend() {
      return new Send(
          keys.isEmpty() ? Routing.GATHER : Routing.HASH,
          buckets,
          ImmutableList.copyOf(keys),
          ImmutableList.of());
    }

    @Override
    public <R> R accept(Visitor<R> visitor) {
      return visitor.workingScan(this);
    }
  }

  /**
   * Within a loop, keeps its input's rows on their machines, and gives them again in each round. As
   * with a temp, they last until a working table that they come from changes.
   */
  record Materialize() implements LoopOperator {
    @Override
    public <R> R accept(Visitor<R> visitor) {
      return visitor.materialize(this);
    }
  }
}
