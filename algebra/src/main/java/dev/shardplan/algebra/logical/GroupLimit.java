package dev.shardplan.algebra.logical;

import static dev.shardplan.algebra.internal.Immutables.concat;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Comparison;
import dev.shardplan.algebra.expression.Frame;
import dev.shardplan.algebra.expression.FunctionDefinition;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.Mapping;
import dev.shardplan.algebra.expression.SortKey;
import dev.shardplan.algebra.expression.WindowCall;
import dev.shardplan.algebra.function.Functions;
import dev.shardplan.algebra.type.Type;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** The rows of each partition whose rank in an order is within a limit. */
public final class GroupLimit extends LogicalNode {
  /** How rows that tie are counted, as by the window function of the same name. */
  public enum Ranking {
    ROW_NUMBER,
    RANK,
    DENSE_RANK
  }

  private final ImmutableList<Column> partition;
  private final ImmutableList<SortKey> order;
  private final Ranking ranking;
  private final long limit;

  public GroupLimit(
      LogicalNode input, List<Column> partition, List<SortKey> order, Ranking ranking, long limit) {
    super(ImmutableList.of(input));
    this.partition = ImmutableList.copyOf(partition);
    this.order = ImmutableList.copyOf(order);
    this.ranking = ranking;
    this.limit = limit;
  }

  /** That of a call of one of the three functions. */
  public static Optional<Ranking> rankingOf(WindowCall call) {
    return Arrays.stream(Ranking.values())
        .filter(
            ranking ->
                Names.same(ranking.name(), call.function().name())
                    && Functions.standard().contains(call.function()))
        .findFirst();
  }

  public ImmutableList<Column> partition() {
    return partition;
  }

  public ImmutableList<SortKey> order() {
    return order;
  }

  public Ranking ranking() {
    return ranking;
  }

  public long limit() {
    return limit;
  }

  @Override
  public LogicalNode rebuild(List<LogicalNode> newInputs, Mapping mapping) {
    return new GroupLimit(
        newInputs.get(0), mapping.columns(partition), mapping.order(order), ranking, limit);
  }

  @Override
  public List<Column> expressions() {
    return concat(partition, SortKey.columnsOf(order));
  }

  @Override
  public <R> R accept(Visitor<R> visitor) {
    return visitor.groupLimit(this);
  }

  /** The same rows, by way of a window and a filter. */
  public LogicalNode byWindow() {
    Column rank = new Column("rank", Type.BIGINT);
    FunctionDefinition function =
        Functions.standard().resolve(ranking.name(), List.of()).function();
    return new Filter(
        new Window(
            input(),
            partition,
            order,
            List.of(
                new WindowCall(rank, function, ImmutableList.of(), Literal.TRUE, Frame.DEFAULT))),
        new Comparison(Comparison.Comparator.LTE, rank, Literal.of(limit)));
  }

  @Override
  List<LogicalNode> shownInputs() {
    return inputs();
  }

  @Override
  List<?> definition() {
    return List.of(partition, order, ranking, limit);
  }

  @Override
  ImmutableSet<Column> deriveColumns() {
    return input().columns();
  }
}
