package dev.shardplan.substrait;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Comparison;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.logical.Aggregate;
import dev.shardplan.algebra.logical.Barrier;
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
import dev.shardplan.algebra.logical.JoinKind;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.LogicalPlan;
import dev.shardplan.algebra.logical.Project;
import dev.shardplan.algebra.logical.Recursion;
import dev.shardplan.algebra.logical.Scan;
import dev.shardplan.algebra.logical.SetOperation;
import dev.shardplan.algebra.logical.Sort;
import dev.shardplan.algebra.logical.Subplans;
import dev.shardplan.algebra.logical.Window;
import dev.shardplan.algebra.logical.WorkingTable;
import dev.shardplan.algebra.type.Type;
import io.substrait.proto.Expression.Subquery;
import io.substrait.proto.SetRel;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BinaryOperator;
import org.jspecify.annotations.Nullable;

/** Writes a logical plan. The joins that stand for subqueries become subqueries again. */
final class LogicalWriter implements LogicalNode.Visitor<Draft> {
  /**
   * What a query and its subqueries share.
   *
   * @param used the columns that anything reads; no other is written
   * @param readers how many renamings read each subplan
   */
  private record Query(
      PlanWriter plan,
      Set<Column> used,
      Multiset<LogicalNode> readers,
      Map<LogicalNode, Draft> shared) {}

  private final Query query;
  private final RelationWriter relations;

  private LogicalWriter(Query query, @Nullable ExpressionWriter enclosing) {
    this.query = query;
    this.relations = new RelationWriter(query.plan.extensions(), enclosing);
  }

  static io.substrait.proto.Plan write(LogicalPlan plan) {
    Query query =
        new Query(
            new PlanWriter(),
            new HashSet<>(mapAll(plan.outputs(), LogicalPlan.Output::column)),
            HashMultiset.create(),
            new HashMap<>());
    for (LogicalNode node : Subplans.nodes(plan.root())) {
      node.expressions().forEach(expression -> expression.forEachColumn(query.used::add));
      if (node instanceof CteReference) {
        query.readers.add(node.input());
      }
    }
    return query.plan.finish(new LogicalWriter(query, null).write(plan.root()), plan.outputs());
  }

  private Draft write(LogicalNode node) {
    Draft draft = node.accept(this);
    return draft.keep(used(keepIf(draft.columns(), node.columns()::contains)));
  }

  private List<Column> used(Collection<Column> columns) {
    return keepIf(columns, query.used::contains);
  }

  @Override
  public Draft scan(Scan scan) {
    return relations.scan(
        scan.table(), scan.alias(), scan.positions(), Literal.TRUE, used(scan.columns()));
  }

  @Override
  public Draft inlineRows(InlineRows rows) {
    return relations.rows(rows.columns().asList(), rows.rows());
  }

  @Override
  public Draft filter(Filter filter) {
    return relations.filter(write(filter.input()), filter.condition());
  }

  @Override
  public Draft project(Project project) {
    return relations.project(
        write(project.input()),
        keepIf(project.assignments(), assignment -> query.used.contains(assignment.column())));
  }

  @Override
  public Draft aggregate(Aggregate aggregate) {
    return relations.aggregate(write(aggregate.input()), aggregate.keys(), aggregate.calls());
  }

  @Override
  public Draft window(Window window) {
    return relations.window(
        write(window.input()), window.partition(), window.order(), window.calls());
  }

  @Override
  public Draft sort(Sort sort) {
    return relations.fetch(
        relations.sort(write(sort.input()), sort.keys()), sort.offset(), sort.limit());
  }

  @Override
  public Draft barrier(Barrier barrier) {
    return write(barrier.input());
  }

  @Override
  public Draft groupLimit(GroupLimit limit) {
    return limit.byWindow().accept(this);
  }

  @Override
  public Draft genericLimit(GenericLimit limit) {
    throw TypeWriter.refusal("a limit whose parameters have no values");
  }

  @Override
  public Draft generate(Generate generate) {
    throw TypeWriter.refusal("the table function " + generate.call().function());
  }

  @Override
  public Draft recursion(Recursion recursion) {
    throw TypeWriter.refusal("recursion");
  }

  @Override
  public Draft workingTable(WorkingTable table) {
    throw TypeWriter.refusal("recursion");
  }

  @Override
  public Draft foreign(Foreign foreign) {
    throw foreign.operator().refusal();
  }

  @Override
  public Draft division(Division division) {
    throw TypeWriter.refusal("a relational division that is not yet optimized");
  }

  @Override
  public Draft cteReference(CteReference reference) {
    LogicalNode input = reference.input();
    Draft draft = query.shared.get(input);
    if (draft == null) {
      draft = write(input);
      if (query.readers.count(input) > 1 && input.freeColumns().isEmpty()) {
        draft = query.plan.shared(draft);
        query.shared.put(input, draft);
      } else if (query.readers.count(input) > 1 && !draft.repeatable()) {
        throw TypeWriter.refusal(
            "a shared subplan that reads an enclosing query, and whose rows may vary,");
      }
    }
    return draft.rename(reference.sources(), reference.outputs());
  }

  @Override
  public Draft setOperation(SetOperation operation) {
    SetRel.SetOp op =
        switch (operation.kind()) {
          case UNION ->
              operation.all() ? SetRel.SetOp.SET_OP_UNION_ALL : SetRel.SetOp.SET_OP_UNION_DISTINCT;
          case INTERSECTION ->
              operation.all()
                  ? SetRel.SetOp.SET_OP_INTERSECTION_MULTISET_ALL
                  : SetRel.SetOp.SET_OP_INTERSECTION_MULTISET;
          case DIFFERENCE ->
              operation.all()
                  ? SetRel.SetOp.SET_OP_MINUS_PRIMARY_ALL
                  : SetRel.SetOp.SET_OP_MINUS_PRIMARY;
        };
    return relations.combine(
        op, mapAll(operation.inputs(), this::write), operation.sources(), operation.outputs());
  }

  /** Joins in the written order. A conjunct that can fail waits for the last join. */
  @Override
  public Draft innerJoin(InnerJoin join) {
    List<Expression> waiting = new ArrayList<>(Junction.conjuncts(join.condition()));
    Set<Column> available = new HashSet<>(concat(join.freeColumns(), join.input().columns()));
    Draft joined = write(join.input());
    for (int i = 1; i < join.inputs().size(); i++) {
      LogicalNode input = join.inputs().get(i);
      available.addAll(input.columns());
      boolean isLast = i == join.inputs().size() - 1;
      List<Expression> ready =
          keepIf(
              waiting,
              conjunct -> isLast || (conjunct.isMovable() && conjunct.readsOnly(available)));
      waiting.removeAll(ready);
      joined =
          new JoinWriter(relations)
              .join(JoinKind.INNER, joined, write(input), Junction.and(ready), Literal.TRUE, null);
    }
    return joined;
  }

  @Override
  public Draft join(Join join) {
    JoinKind kind = join.kind();
    Draft left = write(join.left());
    List<Column> values = used(join.right().columns());
    if (!join.isDependent() && !kind.hasTest() && kind != JoinKind.SINGLE) {
      return new JoinWriter(relations)
          .join(kind, left, write(join.right()), join.condition(), join.test(), null);
    }
    if (kind.repeatsLeft()) {
      throw TypeWriter.refusal("a lateral join that is not yet optimized");
    }
    // A condition on the left row alone is a CASE, which keeps the subquery from the other rows.
    boolean isGuard = !join.condition().readsAny(join.right().columns());
    ExpressionWriter outer = relations.on(left.fields());
    LogicalWriter inner = new LogicalWriter(query, outer);
    Draft right =
        inner.relations.filter(
            inner.write(join.right()), isGuard ? Literal.TRUE : join.condition());
    BinaryOperator<Written> guarded =
        (subquery, otherwise) ->
            !isGuard || join.condition().equals(Literal.TRUE)
                ? subquery
                : Written.when(
                    List.of(outer.write(join.condition()), subquery, otherwise), subquery.type());
    Draft result;
    if (kind == JoinKind.SINGLE) {
      List<Column> read = keepIf(right.columns(), values::contains);
      if (read.size() > 1 && !right.repeatable()) {
        throw TypeWriter.refusal("a subquery that gives several columns, and whose row may vary,");
      }
      result =
          relations.project(
              left,
              read,
              mapAll(
                  read,
                  column ->
                      guarded.apply(
                          scalar(right.keep(List.of(column))), Written.of(Literal.of(null)))));
    } else {
      Written found =
          guarded.apply(
              inner.mark(outer, right, join.test(), join.right().columns()), Written.of(false));
      result =
          join.mark() != null
              ? relations.project(left, List.of(join.mark()), List.of(found))
              : relations.filter(
                  left, kind == JoinKind.SEMI ? found : outer.logic("not", List.of(found)));
    }
    return result.including(right);
  }

  private static Written scalar(Draft rows) {
    return subquery(
        Subquery.newBuilder().setScalar(Subquery.Scalar.newBuilder().setInput(rows.build())),
        rows.fields().get(0).type(),
        true);
  }

  /**
   * The OR of a test over this subquery's rows: EXISTS, IN, or whether TRUE is among its values.
   */
  private Written mark(ExpressionWriter outer, Draft rows, Expression test, Set<Column> own) {
    if (test.equals(Literal.TRUE)) {
      return subquery(
          Subquery.newBuilder()
              .setSetPredicate(
                  Subquery.SetPredicate.newBuilder()
                      .setPredicateOp(Subquery.SetPredicate.PredicateOp.PREDICATE_OP_EXISTS)
                      .setTuples(rows.build())),
          Type.BOOLEAN,
          false);
    }
    ExpressionWriter inner = relations.on(rows.fields());
    List<Expression> conjuncts = Junction.conjuncts(test);
    boolean isIn =
        conjuncts.stream()
            .allMatch(
                conjunct ->
                    conjunct instanceof Comparison equality
                        && equality.comparator() == Comparison.Comparator.EQ
                        && !equality.left().readsAny(own));
    List<List<Written>> pairs =
        isIn
            ? mapAll(
                conjuncts,
                equality ->
                    Written.alike(
                        List.of(
                            outer.write(equality.operands().get(0)),
                            inner.write(equality.operands().get(1)))))
            : List.of(List.of(Written.of(true), inner.write(test)));
    return subquery(
        Subquery.newBuilder()
            .setInPredicate(
                Subquery.InPredicate.newBuilder()
                    .addAllNeedles(mapAll(pairs, pair -> pair.get(0).message()))
                    .setHaystack(
                        relations
                            .holding(rows, mapAll(pairs, pair -> pair.get(1)))
                            .only()
                            .build())),
        Type.BOOLEAN,
        true);
  }

  private static Written subquery(Subquery.Builder subquery, Type type, boolean nullable) {
    return new Written(
        io.substrait.proto.Expression.newBuilder().setSubquery(subquery), type, nullable);
  }
}
