package dev.shardplan.cli;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.Objects.requireNonNull;

import com.google.common.base.CharMatcher;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.Units;
import dev.shardplan.algebra.expression.AggregateCall;
import dev.shardplan.algebra.expression.Assignment;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.ExpressionText;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.SortKey;
import dev.shardplan.algebra.expression.TableCall;
import dev.shardplan.algebra.expression.WindowCall;
import dev.shardplan.algebra.json.ColumnNames;
import dev.shardplan.algebra.logical.Aggregate;
import dev.shardplan.algebra.logical.Barrier;
import dev.shardplan.algebra.logical.CreateTable;
import dev.shardplan.algebra.logical.CteReference;
import dev.shardplan.algebra.logical.Division;
import dev.shardplan.algebra.logical.Filter;
import dev.shardplan.algebra.logical.Foreign;
import dev.shardplan.algebra.logical.Generate;
import dev.shardplan.algebra.logical.GenericLimit;
import dev.shardplan.algebra.logical.GroupLimit;
import dev.shardplan.algebra.logical.InlineRows;
import dev.shardplan.algebra.logical.InnerJoin;
import dev.shardplan.algebra.logical.Join;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.LogicalPlan;
import dev.shardplan.algebra.logical.Project;
import dev.shardplan.algebra.logical.Recursion;
import dev.shardplan.algebra.logical.Scan;
import dev.shardplan.algebra.logical.SetOperation;
import dev.shardplan.algebra.logical.Sort;
import dev.shardplan.algebra.logical.Statement;
import dev.shardplan.algebra.logical.Subplans;
import dev.shardplan.algebra.logical.Window;
import dev.shardplan.algebra.logical.WorkingTable;
import dev.shardplan.algebra.logical.Write;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.algebra.physical.Sink;
import dev.shardplan.algebra.text.OperatorText;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * A query in the notation of textbooks. An operator's input follows it, or stands indented below
 * it.
 */
final class AlgebraText implements LogicalNode.Visitor<String> {
  private static final int WIDEST_LINE = 80;

  private final ColumnNames unique = new ColumnNames();
  private final Map<LogicalNode, String> shared = new LinkedHashMap<>();
  private final boolean qualifies;

  private AlgebraText(LogicalNode root) {
    qualifies = keepIf(Subplans.nodes(root), Scan.class::isInstance).size() > 1;
  }

  static String beforeAndAfter(String name, Statement statement, Plan plan) {
    Operator last = plan.result().root().operator();
    String optimized = of(LogicalView.of(plan));
    return name
        + ", as written:\n"
        + asWritten(statement).indent(2)
        + "\nOptimized:\n"
        + (last instanceof Sink
                ? headed(last.accept(new OperatorText(plan)).title(), optimized)
                : optimized)
            .indent(2);
  }

  private static String asWritten(Statement statement) {
    if (statement instanceof Write write) {
      String verb =
          switch (write.kind()) {
            case INSERT -> "Insert into ";
            case UPDATE -> "Update ";
            case DELETE -> "Delete from ";
          };
      return headed(verb + write.table().name(), of(write.rows()));
    }
    return statement instanceof CreateTable create
        ? headed("Create table " + create.name(), of(create.query()))
        : of((LogicalPlan) statement);
  }

  private static String headed(String action, String rows) {
    return printable(action) + ":\n" + rows.indent(2).stripTrailing();
  }

  private static String of(LogicalPlan plan) {
    return new AlgebraText(plan.root()).whole(plan);
  }

  /** A subplan that is shared is written once, as an assignment. */
  private String whole(LogicalPlan plan) {
    StringBuilder text = new StringBuilder();
    for (LogicalNode node : Subplans.nodes(plan.root())) {
      if (node instanceof CteReference && !shared.containsKey(node.input())) {
        String name = "T" + (shared.size() + 1);
        text.append(applied(name + " ←", node.input().accept(this))).append('\n');
        shared.put(node.input(), name);
      }
    }
    String rows = plan.root().accept(this);
    return text
        + applied(
            "π[" + list(plan.outputs(), output -> renamed(output.column(), output.name())) + "]",
            rows);
  }

  @Override
  public String scan(Scan scan) {
    String table = printable(scan.table().name());
    return scan.alias().equalsIgnoreCase(scan.table().name())
        ? table
        : applied("ρ[" + scan.alias() + "]", table);
  }

  @Override
  public String inlineRows(InlineRows rows) {
    return printable(
        "{"
            + Units.rows(rows.rows().size())
            + (rows.columns().isEmpty() ? "" : " of " + list(rows.columns(), this::name))
            + "}");
  }

  @Override
  public String filter(Filter filter) {
    return unary("σ", text(filter.condition()), filter);
  }

  @Override
  public String project(Project project) {
    return unary(
        "π",
        "*, "
            + list(
                project.assignments(),
                (Assignment added) -> text(added.value()) + " → " + name(added.column())),
        project);
  }

  @Override
  public String cteReference(CteReference reference) {
    List<String> columns =
        IntStream.range(0, reference.sources().size())
            .mapToObj(i -> renamed(reference.sources().get(i), name(reference.outputs().get(i))))
            .toList();
    return applied(
        "ρ[" + reference.name() + ": " + String.join(", ", columns) + "]",
        requireNonNull(shared.get(reference.input())));
  }

  @Override
  public String innerJoin(InnerJoin join) {
    if (join.condition().equals(Literal.TRUE)) {
      return infix("×", join);
    }
    return join.inputs().size() == 2
        ? infix("⋈[" + text(join.condition()) + "]", join)
        : applied("σ[" + text(join.condition()) + "]", infix("×", join));
  }

  @Override
  public String join(Join join) {
    String symbol =
        switch (join.kind()) {
          case INNER -> "⋈";
          case LEFT -> "⟕";
          case FULL -> "⟗";
          case SINGLE -> "⟕₁";
          case SEMI -> "⋉";
          case ANTI, NULL_AWARE_ANTI -> "▷";
          case MARK -> "⋉ₘ";
        };
    String test = join.test().equals(Literal.TRUE) ? "" : "; testing " + text(join.test());
    return infix(
        symbol
            + "["
            + text(join.condition())
            + test
            + (join.mark() == null ? "" : " → " + name(join.mark()))
            + "]",
        join);
  }

  @Override
  public String aggregate(Aggregate aggregate) {
    String calls =
        list(
            aggregate.calls(),
            (AggregateCall call) ->
                call(
                    call.function().name()
                        + "("
                        + (call.distinct() ? "δ " : "")
                        + list(call.arguments(), this::text)
                        + (call.order().isEmpty() ? "" : " by " + order(call.order()))
                        + ")",
                    call.filter(),
                    call.column()));
    return unary("γ", parts(list(aggregate.keys(), this::name), calls), aggregate);
  }

  @Override
  public String window(Window window) {
    String calls =
        list(
            window.calls(),
            (WindowCall call) ->
                call(
                    call.function().name() + "(" + list(call.arguments(), this::text) + ")",
                    call.filter(),
                    call.column()));
    return unary(
        "ω",
        parts(
            list(window.partition(), this::name),
            window.order().isEmpty() ? "" : "by " + order(window.order()),
            calls),
        window);
  }

  @Override
  public String setOperation(SetOperation operation) {
    String symbol =
        switch (operation.kind()) {
          case UNION -> "∪";
          case INTERSECTION -> "∩";
          case DIFFERENCE -> "−";
        };
    return infix(
        symbol + (operation.all() ? "[all]" : ""),
        IntStream.range(0, operation.inputs().size())
            .mapToObj(i -> projected(operation.inputs().get(i), operation.sources().get(i)))
            .toList());
  }

  @Override
  public String division(Division division) {
    return infix(
        "÷",
        List.of(
            projected(division.dividend(), concat(division.quotient(), division.dividendKeys())),
            projected(division.divisor(), division.divisorKeys())));
  }

  @Override
  public String sort(Sort sort) {
    return unary(
        "τ",
        parts(
            order(sort.keys()),
            sort.offset() == 0 ? "" : "skip " + sort.offset(),
            sort.limit() == Sort.NO_LIMIT ? "" : "first " + sort.limit()),
        sort);
  }

  @Override
  public String barrier(Barrier barrier) {
    return barrier.input().accept(this);
  }

  @Override
  public String groupLimit(GroupLimit limit) {
    return unary(
        "τ",
        parts(
            order(limit.order()),
            Names.of(limit.ranking()) + " ≤ " + limit.limit(),
            limit.partition().isEmpty() ? "" : "for each " + list(limit.partition(), this::name)),
        limit);
  }

  @Override
  public String genericLimit(GenericLimit limit) {
    return unary(
        "τ",
        parts(
            order(limit.keys()),
            "offset " + text(limit.slice().offset()),
            "limit " + text(limit.slice().limit())),
        limit);
  }

  @Override
  public String generate(Generate generate) {
    TableCall call = generate.call();
    return unary(
        "μ",
        call(
            call.function() + "(" + list(call.arguments(), this::text) + ")",
            Literal.TRUE,
            call.value()),
        generate);
  }

  @Override
  public String recursion(Recursion recursion) {
    return applied(
        "fix[" + recursion.label() + (recursion.all() ? "" : "; distinct") + "]",
        recursion.union().accept(this));
  }

  @Override
  public String workingTable(WorkingTable table) {
    return printable(table.label() + "(" + list(table.outputs(), this::name) + ")");
  }

  @Override
  public String foreign(Foreign foreign) {
    throw foreign.operator().refusal();
  }

  private String projected(LogicalNode input, List<Column> columns) {
    String rows = input.accept(this);
    return input.columns().asList().equals(columns)
        ? rows
        : applied("π[" + list(columns, this::name) + "]", rows);
  }

  private String unary(String symbol, String subscript, LogicalNode node) {
    return applied(symbol + "[" + subscript + "]", node.input().accept(this));
  }

  private static String applied(String operator, String input) {
    boolean fits = !input.contains("\n") && operator.length() + input.length() < WIDEST_LINE;
    return printable(operator) + (fits ? " " + input : "\n" + input.indent(2).stripTrailing());
  }

  private String infix(String operator, LogicalNode node) {
    return infix(operator, mapAll(node.inputs(), input -> input.accept(this)));
  }

  private static String infix(String operator, List<String> inputs) {
    String line = "(" + String.join(" " + printable(operator) + " ", inputs) + ")";
    return !line.contains("\n") && line.length() < WIDEST_LINE
        ? line
        : "( " + String.join("\n" + printable(operator) + "\n", inputs).indent(2).strip() + " )";
  }

  private String call(String invocation, Expression filter, Column result) {
    return invocation
        + (filter.equals(Literal.TRUE) ? "" : " if " + text(filter))
        + " → "
        + name(result);
  }

  private String order(List<SortKey> keys) {
    return list(
        keys,
        (SortKey key) ->
            name(key.column())
                + (key.descending() ? " ↓" : "")
                + (key.nullsFirst() == key.descending()
                    ? ""
                    : key.nullsFirst() ? " nulls first" : " nulls last"));
  }

  private String renamed(Column column, String name) {
    String own = name(column);
    return own.equals(name) || own.endsWith("." + name) ? own : own + " → " + name;
  }

  private String name(Column column) {
    return column.qualifier() == null
        ? unique.of(column)
        : qualifies ? column.qualifier() + "." + column.name() : column.name();
  }

  private String text(Expression expression) {
    return ExpressionText.of(expression, this::name);
  }

  private static <T> String list(Collection<? extends T> items, Function<T, String> text) {
    return String.join(", ", mapAll(items, text));
  }

  private static String parts(String... parts) {
    return String.join("; ", keepIf(List.of(parts), part -> !part.isEmpty()));
  }

  private static String printable(String text) {
    return CharMatcher.javaIsoControl().replaceFrom(text, ' ');
  }
}
