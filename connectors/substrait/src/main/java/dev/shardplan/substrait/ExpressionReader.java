package dev.shardplan.substrait;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.UnsupportedQueryException;
import dev.shardplan.algebra.builder.Order;
import dev.shardplan.algebra.builder.Term;
import dev.shardplan.algebra.builder.Terms;
import dev.shardplan.algebra.expression.Comparison.Comparator;
import dev.shardplan.algebra.type.Casts;
import dev.shardplan.algebra.type.Type;
import io.substrait.proto.Expression;
import io.substrait.proto.Expression.Subquery;
import io.substrait.proto.Rel;
import io.substrait.proto.SortField;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads the expressions of one relation, whose field references count among the given fields. */
final class ExpressionReader {
  private final PlanReader plan;
  private final List<Value> fields;
  private final @Nullable ExpressionReader enclosing;
  private final Supplier<String> place;
  private boolean readOwnField;
  private boolean readOuterField;

  ExpressionReader(
      PlanReader plan,
      List<Value> fields,
      @Nullable ExpressionReader enclosing,
      Supplier<String> place) {
    this.plan = plan;
    this.fields = fields;
    this.enclosing = enclosing;
    this.place = place;
  }

  PlanReader plan() {
    return plan;
  }

  /** Whether all fields that were read so far, and there are some, are an enclosing query's. */
  boolean readOnlyOuterFields() {
    return readOuterField && !readOwnField;
  }

  Term term(Expression expression) {
    return read(expression).term();
  }

  List<Value> read(List<Expression> expressions) {
    return mapAll(expressions, this::read);
  }

  Value read(Expression expression) {
    return switch (expression.getRexTypeCase()) {
      case LITERAL -> plan.literal(expression.getLiteral());
      case DYNAMIC_PARAMETER ->
          plan.literal(plan.parameter(expression.getDynamicParameter().getParameterReference()));
      case SELECTION -> field(expression.getSelection());
      case SCALAR_FUNCTION ->
          ScalarReader.read(FunctionCall.of(expression.getScalarFunction(), this));
      case WINDOW_FUNCTION -> MeasureReader.window(expression.getWindowFunction(), this);
      case IF_THEN -> ifThen(expression.getIfThen());
      case SWITCH_EXPRESSION -> choice(expression.getSwitchExpression());
      case SINGULAR_OR_LIST -> inList(expression.getSingularOrList());
      case MULTI_OR_LIST -> inRows(expression.getMultiOrList());
      case CAST -> cast(expression.getCast());
      case SUBQUERY -> subquery(expression.getSubquery());
      default -> throw PlanReader.refusal("expression", expression.getRexTypeCase());
    };
  }

  Value field(Expression.FieldReference reference) {
    Expression.ReferenceSegment segment = reference.getDirectReference();
    if (!segment.hasStructField()
        || segment.getStructField().hasChild()
        || reference.hasExpression()
        || reference.hasLambdaParameterReference()) {
      throw new UnsupportedQueryException("a reference to anything but a whole field of a row");
    }
    ExpressionReader owner = this;
    int steps = reference.getOuterReference().getStepsOut();
    for (int step = 0; step < steps && owner != null; step++) {
      owner = owner.enclosing;
    }
    if (owner == null || (reference.hasOuterReference() && steps < 1)) {
      throw new InvalidQueryException("no query lies " + steps + " steps out");
    }
    readOwnField |= owner == this;
    readOuterField |= owner != this;
    return PlanReader.item(owner.fields, segment.getStructField().getField(), "field");
  }

  List<Order> order(List<SortField> keys) {
    return mapAll(
        keys,
        key -> {
          if (key.hasComparisonFunctionReference()) {
            throw new UnsupportedQueryException("sorting by a comparison function");
          }
          Term term = term(key.getExpr());
          return switch (key.getDirection()) {
            case SORT_DIRECTION_ASC_NULLS_FIRST -> term.ascending().withNullsFirst();
            case SORT_DIRECTION_ASC_NULLS_LAST, SORT_DIRECTION_CLUSTERED -> term.ascending();
            case SORT_DIRECTION_DESC_NULLS_FIRST -> term.descending();
            case SORT_DIRECTION_DESC_NULLS_LAST -> term.descending().withNullsLast();
            default -> throw PlanReader.refusal("order", key.getDirection());
          };
        });
  }

  private Value ifThen(Expression.IfThen ifThen) {
    return branches(
        mapAll(ifThen.getIfsList(), branch -> term(branch.getIf())),
        mapAll(ifThen.getIfsList(), branch -> read(branch.getThen())),
        ifThen.hasElse() ? read(ifThen.getElse()) : null);
  }

  private Value choice(Expression.SwitchExpression choice) {
    Value value = read(choice.getMatch());
    return branches(
        mapAll(choice.getIfsList(), branch -> equal(value, plan.literal(branch.getIf()))),
        mapAll(choice.getIfsList(), branch -> read(branch.getThen())),
        choice.hasElse() ? read(choice.getElse()) : null);
  }

  private static Value branches(
      List<Term> conditions, List<Value> results, @Nullable Value otherwise) {
    if (conditions.isEmpty()) {
      throw new InvalidQueryException("a conditional expression needs a branch");
    }
    return Conversions.oneOf(
        Terms.when(
            conditions,
            Value.terms(results),
            Terms.of(otherwise == null ? null : otherwise.term())),
        otherwise == null ? results : concat(results, List.of(otherwise)));
  }

  static Term equal(Value left, Value right) {
    return compare(Comparator.EQ, List.of(left, right));
  }

  static Term compare(Comparator comparator, List<Value> pair) {
    List<Term> terms = Value.comparable(pair);
    return terms.get(0).compare(comparator, terms.get(1));
  }

  private Value inList(Expression.SingularOrList list) {
    List<Term> terms =
        Value.comparable(read(concat(List.of(list.getValue()), list.getOptionsList())));
    return Value.condition(terms.get(0).in(terms.subList(1, terms.size())));
  }

  private Value inRows(Expression.MultiOrList list) {
    List<Value> values = read(list.getValueList());
    return Value.condition(
        Terms.or(
            mapAll(
                list.getOptionsList(),
                row -> {
                  if (row.getFieldsCount() != values.size()) {
                    throw new InvalidQueryException(
                        "a row of "
                            + row.getFieldsCount()
                            + " values cannot equal one of "
                            + values.size());
                  }
                  return Terms.and(
                      IntStream.range(0, values.size())
                          .mapToObj(i -> equal(values.get(i), read(row.getFields(i))))
                          .toList());
                })));
  }

  private Value cast(Expression.Cast cast) {
    Value value = read(cast.getInput());
    Type type = plan.types().type(cast.getType());
    if (cast.getFailureBehavior() == Expression.Cast.FailureBehavior.FAILURE_BEHAVIOR_RETURN_NULL
        && (value.type().equals(Type.NULL)
            || cast.getType().hasI8()
            || Casts.canFail(value.type(), type))) {
      throw new UnsupportedQueryException("a cast to " + type + " that gives NULL where it fails");
    }
    // Substrait's binary is a text's own bytes where it is cast at all, and ours reads escapes.
    boolean isOnBytes =
        type.contains(Type.BYTEA::equals) != value.type().contains(Type.BYTEA::equals);
    if (cast.getType().hasFixedBinary() || (isOnBytes && !value.type().equals(Type.NULL))) {
      throw new UnsupportedQueryException(
          "a cast from " + value.type() + " to " + Names.of(cast.getType().getKindCase()));
    }
    Value converted = Conversions.cast(value, type);
    int digits =
        switch (cast.getType().getKindCase()) {
          case PRECISION_TIMESTAMP -> cast.getType().getPrecisionTimestamp().getPrecision();
          case PRECISION_TIMESTAMP_TZ -> cast.getType().getPrecisionTimestampTz().getPrecision();
          case PRECISION_TIME -> cast.getType().getPrecisionTime().getPrecision();
          default -> TypeReader.MICROSECOND_DIGITS;
        };
    if (digits >= TypeReader.MICROSECOND_DIGITS || value.type().equals(Type.DATE)) {
      return converted;
    }
    if ((digits != 0 && digits != 3) || type.equals(Type.TIME)) {
      throw new UnsupportedQueryException("a cast to a " + type + " of precision " + digits);
    }
    return new Value(
        Terms.call("date_trunc", digits == 0 ? "second" : "millisecond", converted.term()), type);
  }

  private Value subquery(Subquery subquery) {
    return switch (subquery.getSubqueryTypeCase()) {
      case SCALAR -> new Value(Terms.scalar(rows(subquery.getScalar().getInput())), Type.NULL);
      case IN_PREDICATE ->
          Value.condition(
              Terms.any(
                  mapAll(read(subquery.getInPredicate().getNeedlesList()), Value::uncast),
                  Comparator.EQ,
                  rows(subquery.getInPredicate().getHaystack())));
      case SET_PREDICATE -> exists(subquery.getSetPredicate());
      case SET_COMPARISON -> quantified(subquery.getSetComparison());
      default -> throw PlanReader.refusal("subquery", subquery.getSubqueryTypeCase());
    };
  }

  private Value exists(Subquery.SetPredicate predicate) {
    if (predicate.getPredicateOp() != Subquery.SetPredicate.PredicateOp.PREDICATE_OP_EXISTS) {
      throw PlanReader.refusal("subquery", predicate.getPredicateOp());
    }
    return Value.condition(Terms.exists(rows(predicate.getTuples())));
  }

  private Value quantified(Subquery.SetComparison comparison) {
    Comparator comparator =
        switch (comparison.getComparisonOp()) {
          case COMPARISON_OP_EQ -> Comparator.EQ;
          case COMPARISON_OP_NE -> Comparator.NEQ;
          case COMPARISON_OP_LT -> Comparator.LT;
          case COMPARISON_OP_GT -> Comparator.GT;
          case COMPARISON_OP_LE -> Comparator.LTE;
          case COMPARISON_OP_GE -> Comparator.GTE;
          default -> throw PlanReader.refusal("comparison", comparison.getComparisonOp());
        };
    List<Term> value = List.of(read(comparison.getLeft()).uncast());
    return Value.condition(
        switch (comparison.getReductionOp()) {
          case REDUCTION_OP_ANY -> Terms.any(value, comparator, rows(comparison.getRight()));
          case REDUCTION_OP_ALL -> Terms.every(value, comparator, rows(comparison.getRight()));
          default -> throw PlanReader.refusal("quantifier", comparison.getReductionOp());
        });
  }

  private Terms.Subquery rows(Rel rel) {
    // It may read this relation's fields, though that is known only once it is built.
    readOwnField = true;
    return builder ->
        new RelationReader(plan, builder, this)
            .read(rel, () -> place.get() + "..subquery")
            .selected();
  }
}
