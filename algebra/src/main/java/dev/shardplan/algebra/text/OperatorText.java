package dev.shardplan.algebra.text;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.base.CharMatcher;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.Units;
import dev.shardplan.algebra.catalog.Table;
import dev.shardplan.algebra.expression.AggregateCall;
import dev.shardplan.algebra.expression.Assignment;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.ExpressionText;
import dev.shardplan.algebra.expression.FunctionDefinition;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.SortKey;
import dev.shardplan.algebra.expression.TableCall;
import dev.shardplan.algebra.expression.WindowCall;
import dev.shardplan.algebra.json.ColumnNames;
import dev.shardplan.algebra.logical.GroupLimit;
import dev.shardplan.algebra.logical.JoinKind;
import dev.shardplan.algebra.logical.Slice;
import dev.shardplan.algebra.logical.Sort;
import dev.shardplan.algebra.physical.CallOperator;
import dev.shardplan.algebra.physical.Fragment;
import dev.shardplan.algebra.physical.IndexRead;
import dev.shardplan.algebra.physical.LimitOperator;
import dev.shardplan.algebra.physical.LoopOperator;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.algebra.physical.Sink;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/** Says in one line what an operator does. */
public final class OperatorText implements Operator.Visitor<OperatorText.Label> {
  /**
   * The line, cut where a diagram's box breaks it.
   *
   * @param rest what follows the title, with the space or punctuation that joins the two
   */
  public record Label(String title, String rest) {
    public String line() {
      return title + rest;
    }

    /** The rest, to stand on its own. */
    public String detail() {
      return CharMatcher.anyOf(",: ").trimLeadingFrom(rest);
    }
  }

  private final ColumnNames unique = new ColumnNames();

  /** For each column name, the tables whose scans have it. */
  private final Map<String, Set<String>> owners = new HashMap<>();

  public OperatorText(Plan plan) {
    for (Fragment fragment : plan.fragments()) {
      for (PhysicalNode node : fragment.nodes()) {
        Collection<Column> columns =
            node.operator() instanceof Operator.Scan scan
                ? scan.positions().keySet()
                : node.columns();
        columns.forEach(
            column ->
                owners
                    .computeIfAbsent(column.name(), unused -> new HashSet<>())
                    .add(String.valueOf(column.qualifier())));
      }
    }
  }

  /** A stored column goes by its bare name where only one table has that. */
  private String name(Column column) {
    if (column.qualifier() == null) {
      return unique.of(column);
    }
    return owners.getOrDefault(column.name(), Set.of()).size() > 1
        ? column.qualifier() + "." + column.name()
        : column.name();
  }

  private String text(Expression expression) {
    return ExpressionText.of(expression, this::name);
  }

  private static <T> String list(
      String lead, Collection<? extends T> items, Function<T, String> text) {
    return items.isEmpty() ? "" : lead + String.join(", ", mapAll(items, text));
  }

  private String clause(String lead, Expression condition) {
    return condition.equals(Literal.TRUE) ? "" : lead + text(condition);
  }

  private String order(String lead, List<SortKey> keys) {
    return list(
        lead,
        keys,
        (SortKey key) ->
            name(key.column())
                + (key.descending() ? " desc" : "")
                + (key.nullsFirst() == key.descending()
                    ? ""
                    : key.nullsFirst() ? " nulls first" : " nulls last"));
  }

  private String call(
      Column result,
      FunctionDefinition function,
      String modifier,
      List<Expression> arguments,
      Expression filter) {
    return name(result)
        + " := "
        + function.name()
        + "("
        + modifier
        + list("", arguments, this::text)
        + ")"
        + clause(" if ", filter);
  }

  @Override
  public Label scan(Operator.Scan scan) {
    Table table = scan.table();
    List<String> parts =
        concat(
            someOf(scan.shards().size(), table.shardCount(), "shards"),
            someOf(
                table.partitionsRead(scan.positions(), scan.filter()),
                table.partitionCount(),
                "partitions"));
    String read = parts.isEmpty() ? "" : " (" + String.join(", ", parts) + ")";
    IndexRead index = scan.index();
    return new Label(
        (index == null ? "Scan " : index.lookupKeys().isEmpty() ? "Index scan " : "Index lookup ")
            + scan.table().name()
            + (scan.alias().equalsIgnoreCase(scan.table().name()) ? "" : " " + scan.alias()),
        (index == null ? "" : " by " + columnsOf(table, index.columns()))
            + read
            + clause(" where ", scan.filter())
            + order(", in the order ", scan.sortedBy()));
  }

  private static String columnsOf(Table table, Collection<Integer> positions) {
    return list("(", positions, (Integer position) -> table.columns().get(position).name()) + ")";
  }

  @Override
  public Label write(Sink.Write write) {
    Table table = write.table();
    Object action = write.action() instanceof Literal literal ? literal.value() : null;
    String verb =
        Sink.Write.INSERT.equals(action)
            ? "Insert into "
            : Sink.Write.DELETE.equals(action)
                ? "Delete from "
                : Sink.Write.UPDATE.equals(action) ? "Update " : "Delete from and insert into ";
    int shards = Set.copyOf(mapAll(write.copies(), Operator.ShardRead::shard)).size();
    List<String> parts =
        concat(
            someOf(shards, table.shardCount(), "shards"),
            write.copies().size() > shards
                ? List.of(write.copies().size() + " copies")
                : List.of());
    return new Label(
        verb + table.name(), parts.isEmpty() ? "" : " (" + String.join(", ", parts) + ")");
  }

  @Override
  public Label store(Sink.Store store) {
    return new Label(
        store.table() == null ? "Keep the result" : "Create table " + store.table(),
        store.replicated() ? ", replicated" : list(", hashed on ", store.key(), this::name));
  }

  private static List<String> someOf(int read, int all, String parts) {
    return read < all ? List.of(read + " of " + all + " " + parts) : List.of();
  }

  @Override
  public Label inlineRows(Operator.InlineRows rows) {
    return new Label(
        "Inline " + Units.rows(rows.rows().size()), list(" of ", rows.header(), this::name));
  }

  @Override
  public Label filter(Operator.Filter filter) {
    return new Label("Filter", " " + text(filter.condition()));
  }

  @Override
  public Label project(Operator.Project project) {
    return new Label(
        "Project",
        list(
            " ",
            project.assignments(),
            (Assignment assignment) ->
                name(assignment.column()) + " := " + text(assignment.value())));
  }

  @Override
  public Label join(Operator.Join join) {
    String algorithm =
        switch (join.algorithm()) {
          case HASH -> "Hash";
          case MERGE -> "Merge";
          case NESTED_LOOP -> "Nested-loop";
          case LOOKUP -> "Lookup";
        };
    return new Label(
        (join.sortedBy().isEmpty() ? algorithm : "Streaming merge")
            + (join.kind() == JoinKind.INNER ? "" : " " + Names.of(join.kind()))
            + " join",
        (join.algorithm() == Operator.JoinAlgorithm.MERGE
                ? ""
                : (join.algorithm() == Operator.JoinAlgorithm.LOOKUP ? ", into the " : ", build ")
                    + Names.of(join.build())
                    + ",")
            + " on "
            + text(join.condition())
            + clause(", testing ", join.test())
            + (join.mark() == null ? "" : ", into " + name(join.mark())));
  }

  @Override
  public Label aggregate(Operator.Aggregate aggregate) {
    String phase =
        switch (aggregate.phase()) {
          case COMPLETE -> "Aggregate";
          case PARTIAL -> "Partial aggregate";
          case FINAL -> "Final aggregate";
        };
    return new Label(
        aggregate.sortedBy().isEmpty() ? phase : "Streaming " + Names.fold(phase),
        list(" by ", aggregate.keys(), this::name)
            + list(
                ": ",
                aggregate.calls(),
                (AggregateCall call) ->
                    call(
                            call.column(),
                            call.function(),
                            call.distinct() ? "distinct " : "",
                            call.arguments(),
                            call.filter())
                        + order(" ordered by ", call.order())));
  }

  @Override
  public Label window(Operator.Window window) {
    return new Label(
        window.sortedBy().isEmpty() ? "Window" : "Streaming window",
        list(" by ", window.partition(), this::name)
            + order(" ordered by ", window.order())
            + list(
                ": ",
                window.calls(),
                (WindowCall call) ->
                    call(call.column(), call.function(), "", call.arguments(), call.filter())));
  }

  @Override
  public Label sort(Operator.Sort sort) {
    return new Label(
        sort.limit() == Sort.NO_LIMIT ? "Sort" : "Top " + sort.limit(), order(" by ", sort.keys()));
  }

  @Override
  public Label limit(Operator.Limit limit) {
    return new Label(
        "Limit " + (limit.limit() == Sort.NO_LIMIT ? "all" : limit.limit()),
        limit.offset() == 0 ? "" : " after " + limit.offset());
  }

  @Override
  public Label genericLimit(LimitOperator.GenericLimit limit) {
    Slice slice = limit.slice();
    String count =
        slice.limit() instanceof Literal all && all.isNull() ? "all" : text(slice.limit());
    String offset = slice.assumedOffset() == 0 ? "" : text(slice.offset());
    return limit.isFirstPhase()
        ? new Label(
            (limit.keys().isEmpty() ? "Limit " : "Top ") + count,
            (offset.isEmpty() ? "" : " + " + offset) + order(" by ", limit.keys()))
        : new Label("Limit " + count, offset.isEmpty() ? "" : " after " + offset);
  }

  @Override
  public Label groupLimit(LimitOperator.GroupLimit limit) {
    return new Label(
        "Top " + limit.limit(),
        (limit.ranking() == GroupLimit.Ranking.ROW_NUMBER
                ? ""
                : " " + Names.of(limit.ranking()) + "s")
            + list(" of each ", limit.partition(), this::name)
            + order(" by ", limit.order()));
  }

  @Override
  public Label firstShards(LimitOperator.FirstShards shards) {
    return new Label(
        shards.descending() ? "Last shards" : "First shards",
        ", until " + Units.rows((double) shards.rows()));
  }

  @Override
  public Label generate(CallOperator.Generate generate) {
    TableCall call = generate.call();
    return new Label(
        call.isOuter() ? "Outer generate" : "Generate",
        " " + call(call.value(), call.function(), "", call.arguments(), Literal.TRUE));
  }

  @Override
  public Label loop(LoopOperator.Loop loop) {
    return new Label("Loop " + loop.label(), loop.all() ? "" : ", dropping repeated rows");
  }

  @Override
  public Label workingScan(LoopOperator.WorkingScan scan) {
    return new Label(
        "Last round", " of " + scan.label() + list(", hashed on ", scan.keys(), this::name));
  }

  @Override
  public Label materialize(LoopOperator.Materialize materialize) {
    return new Label("Materialize", " for all rounds");
  }

  @Override
  public Label union(Operator.Union union) {
    return new Label("Union all", "");
  }

  @Override
  public Label send(Operator.Send send) {
    return new Label(
        "Send: " + (send.table() == null ? Names.of(send.routing()).replace('-', ' ') : "route"),
        list(" on ", send.keys(), this::text)
            + " to "
            + (send.table() == null
                ? ""
                : (send.toCopies() ? "the copies of " : "the shards of ")
                    + send.table().name()
                    + " on ")
            + Units.machines(send.targets())
            + (send.heavy() == null
                ? ""
                : list(
                    send.heavy().replicated() ? ", replicating " : ", spreading ",
                    send.heavy().values(),
                    this::text)));
  }

  @Override
  public Label receive(Operator.Receive receive) {
    return new Label("Receive", " from fragment " + receive.fragment());
  }

  @Override
  public Label temp(Operator.Temp temp) {
    return new Label("Temp " + temp.name(), "");
  }

  @Override
  public Label tempScan(Operator.TempScan scan) {
    return new Label("Read the temp", " of fragment " + scan.fragment());
  }

  @Override
  public Label foreign(CallOperator.Foreign foreign) {
    return new Label(
        "Foreign " + foreign.operator().name(),
        list(" by ", foreign.keys(), this::name)
            + list(" of ", foreign.arguments(), this::name)
            + list(" into ", foreign.results(), this::name));
  }

  @Override
  public Label pushed(Operator.Pushed pushed) {
    return new Label("Run in the source", ", shard by shard");
  }
}
