package dev.shardplan.algebra.physical;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import dev.shardplan.algebra.InvalidPlanException;
import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.UnsupportedQueryException;
import dev.shardplan.algebra.catalog.Table;
import dev.shardplan.algebra.expression.AggregateCall;
import dev.shardplan.algebra.expression.Assignment;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Comparison;
import dev.shardplan.algebra.expression.Evaluator;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.SortKey;
import dev.shardplan.algebra.expression.WindowCall;
import dev.shardplan.algebra.logical.JoinKind;
import dev.shardplan.algebra.type.RowHash;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a {@link PhysicalNode} does on each of its machines. */
public sealed interface Operator
    permits Operator.Scan,
        Operator.InlineRows,
        Operator.Filter,
        Operator.Project,
        Operator.Join,
        Operator.Aggregate,
        Operator.Window,
        Operator.Sort,
        Operator.Limit,
        Operator.Union,
        Operator.Pushed,
        Operator.Send,
        Operator.Receive,
        Operator.Temp,
        Operator.TempScan,
        CallOperator,
        LimitOperator,
        LoopOperator,
        Sink {
  /** Everything that the operator evaluates or reads on a row. */
  default List<? extends Expression> expressions() {
    return ImmutableList.of();
  }

  /**
   * For a window, a grouping or a merge join: the order that each machine's rows of its first input
   * already have. It then sorts and hashes nothing, and gives its own rows in that order. Empty if
   * it relies on no order.
   */
  default ImmutableList<SortKey> sortedBy() {
    return ImmutableList.of();
  }

  <R> R accept(Visitor<R> visitor);

  /** Does something with each kind of operator. */
  interface Visitor<R> {
    R scan(Scan scan);

    R inlineRows(InlineRows rows);

    R filter(Filter filter);

    R project(Project project);

    R join(Join join);

    R aggregate(Aggregate aggregate);

    R window(Window window);

    R sort(Sort sort);

    R limit(Limit limit);

    R union(Union union);

    R send(Send send);

    R receive(Receive receive);

    R temp(Temp temp);

    R tempScan(TempScan scan);

    R pushed(Pushed pushed);

    /** Only an engine with the extra {@code group-limits} gets one. */
    default R groupLimit(LimitOperator.GroupLimit limit) {
      throw lacking("group-limits");
    }

    /** Only an engine with the extra {@code ordered-shards} gets one. */
    default R firstShards(LimitOperator.FirstShards shards) {
      throw lacking("ordered-shards");
    }

    private static UnsupportedQueryException lackingLoops() {
      return new UnsupportedQueryException("on this executor, recursion");
    }

    private static InvalidPlanException lacking(String extra) {
      return new InvalidPlanException(
          "this executor lacks "
              + extra
              + "; leave it out of the \"extras\" of the cluster's engine");
    }

    /** An executor that has no table functions need not change. */
    default R generate(CallOperator.Generate generate) {
      throw new UnsupportedQueryException(
          "on this executor, the table function " + generate.call().function());
    }

    /** An executor that has no recursion needs neither this, nor the next two. */
    default R loop(LoopOperator.Loop loop) {
      throw lackingLoops();
    }

    default R workingScan(LoopOperator.WorkingScan scan) {
      throw lackingLoops();
    }

    default R materialize(LoopOperator.Materialize materialize) {
      throw lackingLoops();
    }

    /** No executor sees one, since {@link Plan#bind} leaves none. */
    default R genericLimit(LimitOperator.GenericLimit limit) {
      throw new InvalidQueryException("the parameters of a limit have no values");
    }

    /** Only the plan of a write has one. */
    default R write(Sink.Write write) {
      throw new UnsupportedQueryException("on this executor, a write to " + write.table().name());
    }

    /** Only a plan that creates a table, or leaves its result distributed, has one. */
    default R store(Sink.Store store) {
      throw new UnsupportedQueryException("on this executor, a result that stays on its machines");
    }

    /** Only an engine that puts such operators into its queries finds them in its plans. */
    default R foreign(CallOperator.Foreign foreign) {
      throw foreign.operator().refusal();
    }
  }

  /**
   * Reads shards of a table and keeps the rows that pass a filter.
   *
   * @param positions each column that is read, with its position in the table
   * @param shards which machine reads which shard; no other shard has a row that passes
   * @param index how the rows are found; null if all are read
   */
  record Scan(
      Table table,
      String alias,
      ImmutableMap<Column, Integer> positions,
      Expression filter,
      ImmutableList<ShardRead> shards,
      @Nullable IndexRead index)
      implements Operator {
    public Scan(
        Table table,
        String alias,
        ImmutableMap<Column, Integer> positions,
        Expression filter,
        ImmutableList<ShardRead> shards) {
      this(table, alias, positions, filter, shards, null);
    }

    public Scan withFilter(Expression other) {
      return new Scan(table, alias, positions, other, shards, index);
    }

    public Scan withShards(ImmutableList<ShardRead> others) {
      return new Scan(table, alias, positions, filter, others, index);
    }

    public Scan withIndex(@Nullable IndexRead other) {
      return new Scan(table, alias, positions, filter, shards, other);
    }

    /** The columns whose wanted values a join above gives, to be looked up in the index. */
    public ImmutableList<Column> lookupKeys() {
      return index == null ? ImmutableList.of() : index.lookupKeys();
    }

    /** The order in which each machine gives the rows of all its shards. */
    @Override
    public ImmutableList<SortKey> sortedBy() {
      return index == null ? ImmutableList.of() : index.order();
    }

    @Override
    public List<Expression> expressions() {
      return ImmutableList.of(filter);
    }

    @Override
    public <R> R accept(Visitor<R> visitor) {
      return visitor.scan(this);
    }
  }

  /** One machine's reading of its copy of one shard. */
  record ShardRead(int shard, String machine) {}

  /** Gives all of these rows on each machine. */
  record InlineRows(ImmutableList<Column> header, ImmutableList<ImmutableList<Literal>> rows)
      implements Operator {
    @Override
    public <R> R accept(Visitor<R> visitor) {
      return visitor.inlineRows(this);
    }
  }

  /** Keeps the rows that pass, in their order. See {@link Evaluator#condition}. */
  record Filter(Expression condition) implements Operator {
    @Override
    public List<Expression> expressions() {
      return ImmutableList.of(condition);
    }

    @Override
    public <R> R accept(Visitor<R> visitor) {
      return visitor.filter(this);
    }
  }

  /** Computes more columns from the input's, and keeps the order of rows. */
  record Project(ImmutableList<Assignment> assignments) implements Operator {
    @Override
    public List<Expression> expressions() {
      return mapAll(assignments, Assignment::value);
    }

    @Override
    public <R> R accept(Visitor<R> visitor) {
      return visitor.project(this);
    }
  }

  /** How a join finds its matches. */
  enum JoinAlgorithm {
    /** Hashes the build side on the keys or, with none, on the equality that is the join's test. */
    HASH,
    /** Sorts both inputs on the keys, and merges them. */
    MERGE,
    /** Holds the build side, and tries it on each row of the other. */
    NESTED_LOOP,
    /**
     * The build side is a scan with an index, and is asked for the keys of the other side's rows, a
     * batch at a time. An inner join, and any that looks up its right side, keeps their order.
     */
    LOOKUP
  }

  /** One of a join's two inputs. */
  enum Side {
    LEFT,
    RIGHT;

    /** This side's, of a join's two inputs. */
    public <T> T of(List<T> inputs) {
      return inputs.get(this == LEFT ? 0 : 1);
    }

    /** Whether the rows of this side that have no partner are of no use to such a join. */
    public boolean canBeLookedUpIn(JoinKind kind) {
      return this == RIGHT
          ? kind != JoinKind.FULL
          : kind == JoinKind.INNER || kind == JoinKind.SEMI;
    }

    public Side other() {
      return this == LEFT ? RIGHT : LEFT;
    }
  }

  /** An equality between an expression of the left input and one of the right. */
  record JoinKey(Expression left, Expression right, boolean nullsMatch) {
    public Expression on(Side side) {
      return side == Side.LEFT ? left : right;
    }

    public Comparison asComparison() {
      return nullsMatch ? Comparison.notDistinct(left, right) : Comparison.equal(left, right);
    }
  }

  /**
   * Joins its left and right input. Two rows match if all keys are equal and the residual, which is
   * evaluated only then, is TRUE.
   *
   * @param test as in the logical join; TRUE unless the kind has one
   * @param isReduction whether this is a semi join that only drops rows early which a join above it
   *     would drop anyway
   * @param sortedBy one for each key, in turn; the right input is sorted alike by its own
   */
  record Join(
      JoinKind kind,
      JoinAlgorithm algorithm,
      Side build,
      ImmutableList<JoinKey> keys,
      Expression residual,
      Expression test,
      @Nullable Column mark,
      boolean isReduction,
      ImmutableList<SortKey> sortedBy)
      implements Operator {
    public Join(
        JoinKind kind,
        JoinAlgorithm algorithm,
        Side build,
        ImmutableList<JoinKey> keys,
        Expression residual,
        Expression test,
        @Nullable Column mark,
        boolean isReduction) {
      this(kind, algorithm, build, keys, residual, test, mark, isReduction, ImmutableList.of());
    }

    public Join(
        JoinKind kind,
        JoinAlgorithm algorithm,
        Side build,
        ImmutableList<JoinKey> keys,
        Expression residual,
        Expression test,
        @Nullable Column mark) {
      this(kind, algorithm, build, keys, residual, test, mark, false);
    }

    /** The keys and the residual as one. */
    public Expression condition() {
      return Junction.and(concat(mapAll(keys, JoinKey::asComparison), List.of(residual)));
    }

    @Override
    public List<Expression> expressions() {
      return concat(mapAll(keys, JoinKey::asComparison), ImmutableList.of(residual, test));
    }

    @Override
    public <R> R accept(Visitor<R> visitor) {
      return visitor.join(this);
    }
  }

  /**
   * The part that an aggregation plays. All three run alike, since the calls say what to compute.
   */
  enum Phase {
    /** Sees whole groups of the input. */
    COMPLETE,
    /** Sees what its machine has of each group. */
    PARTIAL,
    /** Merges the partial results of whole groups. */
    FINAL
  }

  /** Groups its machine's rows. With no keys it gives one row, even from none. */
  record Aggregate(
      Phase phase,
      ImmutableList<Column> keys,
      ImmutableList<AggregateCall> calls,
      ImmutableList<SortKey> sortedBy)
      implements Operator {
    public Aggregate(Phase phase, ImmutableList<Column> keys, ImmutableList<AggregateCall> calls) {
      this(phase, keys, calls, ImmutableList.of());
    }

    @Override
    public List<Expression> expressions() {
      return concat(keys, calls.stream().flatMap(call -> call.expressions().stream()).toList());
    }

    @Override
    public <R> R accept(Visitor<R> visitor) {
      return visitor.aggregate(this);
    }
  }

  /** Splits its machine's rows into partitions, sorts each, and computes the calls. */
  record Window(
      ImmutableList<Column> partition,
      ImmutableList<SortKey> order,
      ImmutableList<WindowCall> calls,
      ImmutableList<SortKey> sortedBy)
      implements Operator {
    public Window(
        ImmutableList<Column> partition,
        ImmutableList<SortKey> order,
        ImmutableList<WindowCall> calls) {
      this(partition, order, calls, ImmutableList.of());
    }

    @Override
    public List<Expression> expressions() {
      return concat(
          concat(partition, SortKey.columnsOf(order)),
          calls.stream().flatMap(call -> call.expressions().stream()).toList());
    }

    @Override
    public <R> R accept(Visitor<R> visitor) {
      return visitor.window(this);
    }
  }

  /** Sorts its machine's rows and keeps the first; {@link Long#MAX_VALUE} keeps all. */
  record Sort(ImmutableList<SortKey> keys, long limit) implements Operator {
    @Override
    public List<Column> expressions() {
      return SortKey.columnsOf(keys);
    }

    @Override
    public <R> R accept(Visitor<R> visitor) {
      return visitor.sort(this);
    }
  }

  /** Skips some of its machine's rows and keeps the next, in their order. */
  record Limit(long offset, long limit) implements Operator {
    @Override
    public <R> R accept(Visitor<R> visitor) {
      return visitor.limit(this);
    }
  }

  /**
   * Gives the rows of each input that runs on its machine.
   *
   * @param sources for each input, its column for each of the outputs
   */
  record Union(ImmutableList<Column> outputs, ImmutableList<ImmutableList<Column>> sources)
      implements Operator {
    @Override
    public List<Column> expressions() {
      return ImmutableList.copyOf(Iterables.concat(sources));
    }

    @Override
    public <R> R accept(Visitor<R> visitor) {
      return visitor.union(this);
    }
  }

  /**
   * Marks its input, a tree of scans, filters, projections, joins and aggregates that may end in a
   * limit or a sort with one, as valid shard by shard. It runs inside the tables' source, once for
   * each shard that its machine reads: each scan reads that shard of its table, or the only one. An
   * executor that cannot push, or whose source declines, runs the input as it stands.
   */
  record Pushed() implements Operator {
    @Override
    public <R> R accept(Visitor<R> visitor) {
      return visitor.pushed(this);
    }
  }

  /**
   * Values of a key that are too common for one machine. One input of a join spreads them, giving
   * each such row to any one target, and the other replicates them to every target.
   *
   * @param values NULL may be among them
   */
  record HeavyKeys(ImmutableList<Literal> values, boolean replicated) {}

  /** How a send routes rows. */
  enum Routing {
    /** Every row to the one target. */
    GATHER,
    /** As a gather; each sender's rows are sorted, and the receiver merges them in that order. */
    ORDERED_GATHER,
    /** Every row to every target. */
    BROADCAST,
    /** Each row to the target of its bucket, which {@link RowHash} picks from the keys. */
    HASH
  }

  /**
   * Ends a fragment by passing its rows to the machines of one {@link Receive}.
   *
   * @param targets the receiving machines; for a hash send, the machine of each bucket
   * @param keys what a hash send hashes
   * @param order what an ordered gather merges by
   * @param heavy the values of a hash send's one key that do not go by their hash, if any
   * @param table if not null, the bucket of a hash send is the shard that {@link Table#shardOf}
   *     gives
   * @param toCopies whether a row goes to each of the targets that has a copy of that shard. They
   *     are then listed once each, and not by bucket.
   */
  record Send(
      Routing routing,
      ImmutableList<String> targets,
      ImmutableList<Expression> keys,
      ImmutableList<SortKey> order,
      @Nullable HeavyKeys heavy,
      @Nullable Table table,
      boolean toCopies)
      implements Operator {
    public Send(
        Routing routing,
        ImmutableList<String> targets,
        ImmutableList<Expression> keys,
        ImmutableList<SortKey> order,
        @Nullable HeavyKeys heavy) {
      this(routing, targets, keys, order, heavy, null, false);
    }

    public Send(
        Routing routing,
        ImmutableList<String> targets,
        ImmutableList<Expression> keys,
        ImmutableList<SortKey> order) {
      this(routing, targets, keys, order, null);
    }

    public Send withKeys(ImmutableList<Expression> others) {
      return new Send(routing, targets, others, order, heavy, table, toCopies);
    }

    public Send withTargets(ImmutableList<String> others) {
      return new Send(routing, others, keys, order, heavy, table, toCopies);
    }

    public Send withTable(Table other) {
      return new Send(routing, targets, keys, order, heavy, other, toCopies);
    }

    @Override
    public List<Expression> expressions() {
      return concat(keys, SortKey.columnsOf(order));
    }

    @Override
    public <R> R accept(Visitor<R> visitor) {
      return visitor.send(this);
    }
  }

  /** Gives the rows that a fragment sent to its machine, with that fragment's columns. */
  record Receive(int fragment) implements Operator {
    @Override
    public <R> R accept(Visitor<R> visitor) {
      return visitor.receive(this);
    }
  }

  /** Ends a fragment by keeping each machine's rows there, for any number of {@link TempScan}s. */
  record Temp(String name) implements Operator {
    @Override
    public <R> R accept(Visitor<R> visitor) {
      return visitor.temp(this);
    }
  }

  /**
   * Gives the rows that a fragment kept on its machine.
   *
   * @param sources for each of the outputs, the temp's column that it shows
   */
  record TempScan(int fragment, ImmutableList<Column> outputs, ImmutableList<Column> sources)
      implements Operator {
    @Override
    public <R> R accept(Visitor<R> visitor) {
      return visitor.tempScan(this);
    }
  }
}
