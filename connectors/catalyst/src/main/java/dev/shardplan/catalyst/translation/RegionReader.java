package dev.shardplan.catalyst.translation;

import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static dev.shardplan.catalyst.trees.Scala.list;
import static dev.shardplan.catalyst.trees.Scala.optional;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.Streams;
import dev.shardplan.algebra.expression.AggregateCall;
import dev.shardplan.algebra.expression.Assignment;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.ForeignTrait;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.logical.Aggregate;
import dev.shardplan.algebra.logical.Filter;
import dev.shardplan.algebra.logical.Foreign;
import dev.shardplan.algebra.logical.ForeignOperator;
import dev.shardplan.algebra.logical.InnerJoin;
import dev.shardplan.algebra.logical.Join;
import dev.shardplan.algebra.logical.JoinKind;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.Project;
import dev.shardplan.algebra.logical.Scan;
import dev.shardplan.algebra.logical.SetOperation;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.catalyst.parts.ExpressionReader;
import dev.shardplan.catalyst.parts.SparkAggregates;
import dev.shardplan.catalyst.parts.SparkTypes;
import dev.shardplan.catalyst.statistics.Input;
import dev.shardplan.catalyst.trees.Declined;
import dev.shardplan.catalyst.trees.Trees;
import dev.shardplan.optimizer.search.Hint;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.optimizer.BuildLeft$;
import org.apache.spark.sql.catalyst.optimizer.BuildRight$;
import org.apache.spark.sql.catalyst.optimizer.BuildSide;
import org.apache.spark.sql.catalyst.planning.ExtractSingleColumnNullAwareAntiJoin;
import org.apache.spark.sql.catalyst.plans.ExistenceJoin;
import org.apache.spark.sql.catalyst.plans.InnerLike;
import org.apache.spark.sql.catalyst.plans.JoinType;
import org.apache.spark.sql.catalyst.plans.RightOuter$;
import org.apache.spark.sql.catalyst.plans.logical.HintInfo;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Union;
import org.jspecify.annotations.Nullable;
import scala.Option;

/** Reads a region of Spark's plan into our algebra. Its scans are of {@link SourceTable}s. */
final class RegionReader {
  /** An operator, and its column for each of Spark's attributes. */
  private record Read(LogicalNode node, Map<ExprId, Column> scope) {
    Read on(LogicalNode other) {
      return new Read(other, scope);
    }

    ExpressionReader reader() {
      return new ExpressionReader(scope);
    }

    List<Column> columns(List<Attribute> attributes) {
      return mapAll(attributes, attribute -> (Column) reader().read(attribute));
    }
  }

  /**
   * Ends a region, so that its rows are priced where they are and not gathered. Its arguments are
   * the region's results.
   */
  static final ForeignOperator CONSUMER =
      new ForeignOperator("the rest of the query", "consumer", ForeignOperator.Scope.ROW)
          .expecting(0, 0);

  private final Map<LogicalPlan, SourceTable> tables;
  private final @Nullable List<Hint> sparksChoices;
  private final SparkAggregates aggregates = new SparkAggregates();
  private int marks;

  /**
   * Both readings of a region share their tables, which are kept by their canonical plans.
   *
   * @param sparksChoices if not null, each join keeps its two inputs, and this gets the hints that
   *     send them as Spark would
   */
  RegionReader(Map<LogicalPlan, SourceTable> tables, @Nullable List<Hint> sparksChoices) {
    this.tables = tables;
    this.sparksChoices = sparksChoices;
  }

  LogicalNode readRegion(LogicalPlan region) {
    Read rows = read(region);
    return new Foreign(
        CONSUMER,
        List.of(rows.node),
        List.of(),
        rows.columns(list(region.output())),
        List.of(new Column("consumed", Type.BOOLEAN)));
  }

  /** An attribute that an operator hides may stand for other values above it. */
  private Read read(LogicalPlan node) {
    Read rows = readOperator(node);
    List<Attribute> output = list(node.output());
    return new Read(rows.node, scopeOf(output, rows.columns(output)));
  }

  private Read readOperator(LogicalPlan node) {
    if (!Shapes.isInside(node)) {
      return scan(node, List.of());
    }
    if (node instanceof org.apache.spark.sql.catalyst.plans.logical.Filter filter) {
      List<org.apache.spark.sql.catalyst.expressions.Expression> conjuncts =
          Trees.conjuncts(filter.condition());
      return Shapes.isInside(filter.child())
          ? filtered(read(filter.child()), conjuncts)
          : scan(filter.child(), conjuncts);
    }
    if (node instanceof org.apache.spark.sql.catalyst.plans.logical.Project project) {
      return projected(
          read(project.child()), list(project.projectList()), UnaryOperator.identity());
    }
    if (node instanceof org.apache.spark.sql.catalyst.plans.logical.Aggregate grouping) {
      return grouped(grouping);
    }
    if (node instanceof org.apache.spark.sql.catalyst.plans.logical.Join join) {
      return joined(join);
    }
    return node instanceof Union union ? united(union) : foreign(node);
  }

  private Read scan(
      LogicalPlan relation, List<org.apache.spark.sql.catalyst.expressions.Expression> conjuncts) {
    Input input = Input.of(relation, conjuncts);
    // Another subplan may give other rows each time.
    LogicalPlan key = input.isRepeatable() ? input.plan().canonicalized() : input.plan();
    SourceTable table =
        tables.computeIfAbsent(key, unused -> new SourceTable(uniqueName(input), input));
    if (table.input().relation() != relation && !table.input().version().equals(input.version())) {
      // Spark knows files by their folder, and would run two of our exchanges as one if they came
      // to look alike.
      throw new Declined("it reads " + input.name() + " as it was at two times");
    }
    Scan scan = Scan.of(table, table.name());
    return filtered(
        new Read(scan, scopeOf(list(relation.output()), scan.columns().asList())),
        keepIf(conjuncts, test -> !input.partitionTests().contains(test)));
  }

  private String uniqueName(Input input) {
    String plain = input.name().toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]+", "_");
    return plain.isEmpty() || Iterables.any(tables.values(), table -> table.name().equals(plain))
        ? plain + "#" + tables.size()
        : plain;
  }

  private static Map<ExprId, Column> scopeOf(List<Attribute> attributes, List<Column> columns) {
    Map<ExprId, Column> scope = new HashMap<>();
    Streams.forEachPair(
        attributes.stream(),
        columns.stream(),
        (attribute, column) -> scope.put(attribute.exprId(), column));
    return scope;
  }

  private static Read filtered(
      Read input, List<org.apache.spark.sql.catalyst.expressions.Expression> conjuncts) {
    return input.on(Filter.of(input.node, mapAll(conjuncts, input.reader()::read)));
  }

  private static Read projected(
      Read input,
      List<NamedExpression> results,
      UnaryOperator<org.apache.spark.sql.catalyst.expressions.Expression> change) {
    List<Assignment> computed = new ArrayList<>();
    Map<ExprId, Column> scope = new HashMap<>();
    for (NamedExpression result : results) {
      scope.put(
          result.exprId(),
          asColumn(
              result.name(),
              input
                  .reader()
                  .read(
                      change.apply((org.apache.spark.sql.catalyst.expressions.Expression) result)),
              computed));
    }
    return new Read(Project.of(input.node, computed), scope);
  }

  private static Column asColumn(String name, Expression value, List<Assignment> computed) {
    if (value instanceof Column column) {
      return column;
    }
    computed.add(Assignment.of(name, value));
    return computed.get(computed.size() - 1).column();
  }

  /**
   * Spark's grouping also computes expressions of its keys and aggregates, which here are a
   * projection.
   */
  private Read grouped(org.apache.spark.sql.catalyst.plans.logical.Aggregate grouping) {
    Read input = read(grouping.child());
    List<Assignment> computedKeys = new ArrayList<>();
    Map<org.apache.spark.sql.catalyst.expressions.Expression, Column> given = new LinkedHashMap<>();
    for (org.apache.spark.sql.catalyst.expressions.Expression key :
        list(grouping.groupingExpressions())) {
      given.computeIfAbsent(
          key.canonicalized(), unused -> asColumn("key", input.reader().read(key), computedKeys));
    }
    List<Column> keys = ImmutableList.copyOf(given.values());
    List<AggregateCall> calls = new ArrayList<>();
    Map<ExprId, Column> scope = new HashMap<>();
    Map<Column, Attribute> standIns = new HashMap<>();
    Map<
            org.apache.spark.sql.catalyst.expressions.Expression,
            org.apache.spark.sql.catalyst.expressions.Expression>
        results = new IdentityHashMap<>();
    for (NamedExpression result : list(grouping.aggregateExpressions())) {
      results.put(
          (org.apache.spark.sql.catalyst.expressions.Expression) result,
          Trees.replace(
              result instanceof Alias alias
                  ? alias.child()
                  : (org.apache.spark.sql.catalyst.expressions.Expression) result,
              part -> {
                if (part instanceof AggregateExpression call
                    && !given.containsKey(part.canonicalized())) {
                  calls.add(aggregates.read(call, input.reader()));
                  given.put(part.canonicalized(), calls.get(calls.size() - 1).column());
                }
                // A constant may equal a key, and yet must stay one.
                Column column = part.foldable() ? null : given.get(part.canonicalized());
                if (column == null) {
                  return null;
                }
                Attribute standIn =
                    standIns.computeIfAbsent(
                        column,
                        unused -> Trees.attribute(column.name(), part.dataType(), part.nullable()));
                scope.put(standIn.exprId(), column);
                return standIn;
              }));
    }
    return projected(
        new Read(new Aggregate(Project.of(input.node, computedKeys), keys, calls), scope),
        list(grouping.aggregateExpressions()),
        result -> requireNonNull(results.get(result)));
  }

  private Read united(Union union) {
    List<LogicalPlan> branches = list(union.children());
    List<Read> inputs = mapAll(branches, this::read);
    List<Column> outputs = columnsLike(list(union.output()));
    return new Read(
        SetOperation.unionAll(
            mapAll(inputs, Read::node),
            Streams.zip(
                    inputs.stream(),
                    branches.stream(),
                    (input, branch) -> input.columns(list(branch.output())))
                .toList(),
            outputs),
        scopeOf(list(union.output()), outputs));
  }

  private static List<Column> columnsLike(List<Attribute> attributes) {
    return mapAll(
        attributes,
        attribute -> new Column(attribute.name(), SparkTypes.ours(attribute.dataType())));
  }

  /**
   * It states no trait, so nothing passes it and it is never repeated. Spark has already pushed
   * down what may pass.
   */
  private Read foreign(LogicalPlan node) {
    Read input = read(node.children().head());
    List<Attribute> made = ForeignStep.resultsOf(node);
    List<Column> results = columnsLike(made);
    Map<ExprId, Column> scope = new HashMap<>(input.scope);
    scope.putAll(scopeOf(made, results));
    ForeignOperator operator =
        new ForeignOperator(node.nodeName(), node, ForeignOperator.Scope.ROW);
    return new Read(
        new Foreign(
            operator.expecting(Shapes.growthOf(node).orElseThrow(), operator.operations()),
            List.of(input.node),
            List.of(),
            input.columns(list(node.children().head().output())),
            results),
        scope);
  }

  private Read joined(org.apache.spark.sql.catalyst.plans.logical.Join join) {
    Read left = read(join.left());
    Read right = read(sparksChoices == null ? RepeatedSemiJoins.rightOf(join) : join.right());
    Map<ExprId, Column> scope = new HashMap<>(right.scope);
    scope.putAll(left.scope);
    List<LogicalNode> inputs = new ArrayList<>(List.of(left.node, right.node));
    ExpressionReader reader = new ExpressionReader(scope);
    boolean isNotIn = ExtractSingleColumnNullAwareAntiJoin.unapply(join).isDefined();
    Expression written =
        optional(join.condition())
            .map(test -> reader.read(isNotIn ? test.children().head() : test))
            .orElse(Literal.TRUE);
    Optional<BuildSide> broadcast = SparksJoins.broadcastSide(join);
    FailingValues failing = new FailingValues(inputs, written);
    broadcast.ifPresent(side -> failing.deferThoseOf(side.equals(BuildLeft$.MODULE$) ? 1 : 0));
    failing.computeKeys();
    inputs.set(
        0,
        marked(
            inputs.get(0),
            join.hint().leftHint(),
            join,
            broadcast.equals(Optional.of(BuildLeft$.MODULE$))));
    inputs.set(
        1,
        marked(
            inputs.get(1),
            join.hint().rightHint(),
            join,
            broadcast.equals(Optional.of(BuildRight$.MODULE$))));
    Column mark =
        join.joinType() instanceof ExistenceJoin ? new Column("exists", Type.BOOLEAN) : null;
    if (mark != null) {
      scope.put(((ExistenceJoin) join.joinType()).exists().exprId(), mark);
    }
    return new Read(
        failing.above(
            isNotIn
                ? new Join(
                    JoinKind.NULL_AWARE_ANTI,
                    inputs.get(0),
                    inputs.get(1),
                    Literal.TRUE,
                    failing.condition(),
                    null)
                : joinOf(join.joinType(), inputs, failing.condition(), mark)),
        scope);
  }

  private static LogicalNode joinOf(
      JoinType type, List<LogicalNode> inputs, Expression condition, @Nullable Column mark) {
    if (type instanceof InnerLike) {
      List<Expression> conjuncts = Junction.conjuncts(condition);
      return Filter.of(
          InnerJoin.of(inputs, keepIf(conjuncts, Expression::isMovable)),
          keepIf(conjuncts, test -> !test.isMovable()));
    }
    int preserved = type.equals(RightOuter$.MODULE$) ? 1 : 0;
    return new Join(
        mark == null ? SparksJoins.kindOf(type) : JoinKind.MARK,
        inputs.get(preserved),
        inputs.get(1 - preserved),
        condition,
        Literal.TRUE,
        mark);
  }

  private LogicalNode marked(
      LogicalNode input,
      Option<HintInfo> hint,
      org.apache.spark.sql.catalyst.plans.logical.Join join,
      boolean isBroadcast) {
    if (sparksChoices == null) {
      return hint.isEmpty() ? input : mark(input, "hint", new HintedInput(hint.get()));
    }
    String name = "input " + ++marks;
    if (SparksJoins.hasKeys(join) && join.hint().isEmpty()) {
      sparksChoices.add(isBroadcast ? Hint.broadcast(name) : Hint.noBroadcast(name));
    }
    return mark(input, name, name);
  }

  private static LogicalNode mark(LogicalNode input, String name, Object handle) {
    return new Foreign(
        new ForeignOperator(name, handle, ForeignOperator.Scope.ROW, ForeignTrait.NEVER_FAILS)
            .expecting(1, 0),
        List.of(input),
        List.of(),
        List.of(),
        List.of());
  }
}
