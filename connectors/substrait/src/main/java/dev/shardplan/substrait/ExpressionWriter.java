package dev.shardplan.substrait;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import dev.shardplan.algebra.InvalidPlanException;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.expression.Call;
import dev.shardplan.algebra.expression.Case;
import dev.shardplan.algebra.expression.Cast;
import dev.shardplan.algebra.expression.Coalesce;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Comparison;
import dev.shardplan.algebra.expression.Evaluator;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.InList;
import dev.shardplan.algebra.expression.IsNull;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.expression.Like;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.Not;
import dev.shardplan.algebra.expression.Parameter;
import dev.shardplan.algebra.expression.SortKey;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.substrait.Extensions.Family;
import io.substrait.proto.SortField;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes expressions over the fields of one relation. */
final class ExpressionWriter implements Expression.Visitor<Written> {
  private final Extensions extensions;
  private final List<Draft.Field> fields;
  private final @Nullable ExpressionWriter enclosing;

  ExpressionWriter(
      Extensions extensions, List<Draft.Field> fields, @Nullable ExpressionWriter enclosing) {
    this.extensions = extensions;
    this.fields = fields;
    this.enclosing = enclosing;
  }

  Extensions extensions() {
    return extensions;
  }

  /** A constant part is computed here, so it may use what Substrait lacks. */
  Written write(Expression expression) {
    extensions.uses(expression.type());
    return Evaluator.constant(expression).map(Written::of).orElseGet(() -> expression.accept(this));
  }

  List<Written> write(List<? extends Expression> expressions) {
    return mapAll(expressions, this::write);
  }

  io.substrait.proto.Expression condition(Expression condition) {
    return write(condition).as(Type.BOOLEAN).message();
  }

  List<SortField> order(List<SortKey> keys) {
    return mapAll(
        keys,
        key ->
            SortField.newBuilder()
                .setExpr(column(key.column()).message())
                .setDirection(
                    key.descending()
                        ? key.nullsFirst()
                            ? SortField.SortDirection.SORT_DIRECTION_DESC_NULLS_FIRST
                            : SortField.SortDirection.SORT_DIRECTION_DESC_NULLS_LAST
                        : key.nullsFirst()
                            ? SortField.SortDirection.SORT_DIRECTION_ASC_NULLS_FIRST
                            : SortField.SortDirection.SORT_DIRECTION_ASC_NULLS_LAST)
                .build());
  }

  @Override
  public Written column(Column column) {
    int steps = 0;
    for (ExpressionWriter query = this; query != null; query = query.enclosing) {
      int position = Draft.positionOf(column, query.fields);
      if (position >= 0) {
        Draft.Field field = query.fields.get(position);
        return new Written(
            io.substrait.proto.Expression.newBuilder()
                .setSelection(Draft.reference(position, steps)),
            field.type(),
            field.nullable());
      }
      steps++;
    }
    throw new InvalidPlanException("no input has the column " + column);
  }

  @Override
  public Written literal(Literal literal) {
    return Written.of(literal);
  }

  @Override
  public Written parameter(Parameter parameter) {
    throw TypeWriter.refusal("the parameter " + parameter + ", which has no value,");
  }

  @Override
  public Written call(Call call) {
    return new CallWriter(call, this).write();
  }

  @Override
  public Written comparison(Comparison comparison) {
    List<Written> sides = Written.alike(write(comparison.operands()));
    return extensions
        .call(
            Family.COMPARISON,
            Vocabulary.COMPARISONS.get(comparison.comparator()) + ":any_any",
            sides)
        .giving(Type.BOOLEAN, !comparison.comparator().isNullSafe() && Written.anyNullable(sides));
  }

  @Override
  public Written junction(Junction junction) {
    return logic(Names.of(junction.connective()), write(junction.operands()));
  }

  /** An AND, an OR or a NOT. */
  Written logic(String function, List<Written> operands) {
    return extensions
        .call(Family.BOOLEAN, function + ":bool", Written.allAs(operands, Type.BOOLEAN))
        .giving(Type.BOOLEAN);
  }

  @Override
  public Written not(Not not) {
    return not.operands().get(0) instanceof IsNull test
        ? test("is_not_null:any", test.operands().get(0))
        : logic("not", write(not.operands()));
  }

  @Override
  public Written isNull(IsNull isNull) {
    return test("is_null:any", isNull.operands().get(0));
  }

  /** A test that is never NULL. */
  Written test(String function, Expression operand) {
    return extensions.call(Family.COMPARISON, function, write(operand)).giving(Type.BOOLEAN, false);
  }

  @Override
  public Written inList(InList inList) {
    List<Written> values = Written.alike(write(concat(List.of(inList.operand()), inList.items())));
    io.substrait.proto.Expression.Builder test = io.substrait.proto.Expression.newBuilder();
    test.getSingularOrListBuilder()
        .setValue(values.get(0).message())
        .addAllOptions(mapAll(values.subList(1, values.size()), Written::message));
    return new Written(test, Type.BOOLEAN, values.get(0).nullable());
  }

  /** Substrait's has no escape character, so a pattern must be known to use none. */
  @Override
  public Written like(Like like) {
    Written pattern = write(like.pattern());
    if (pattern.constant() == null
        || (pattern.value() instanceof String text && text.contains("\\"))) {
      throw TypeWriter.refusal("LIKE with a pattern that has an escape, or is not constant,");
    }
    return extensions
        .call(
            Family.STRING,
            "like",
            Written.allAs(List.of(write(like.operand()), pattern), Type.VARCHAR))
        .option("case_sensitivity", "CASE_SENSITIVE")
        .giving(Type.BOOLEAN);
  }

  @Override
  public Written caseWhen(Case caseWhen) {
    return Written.when(write(caseWhen.operands()), caseWhen.type());
  }

  @Override
  public Written coalesce(Coalesce coalesce) {
    return choice("coalesce:any", write(coalesce.operands()), coalesce.type());
  }

  /** A function that gives one of any number of arguments. Substrait's take at least two. */
  Written choice(String function, List<Written> operands, Type ours) {
    Type type = Written.commonType(operands, ours);
    return operands.size() == 1
        ? operands.get(0).as(type)
        : extensions.call(Family.COMPARISON, function, Written.allAs(operands, type)).giving(type);
  }

  @Override
  public Written cast(Cast cast) {
    return new CastWriter(cast, this).write();
  }

  Written round(Written number, Written places, boolean truncates) {
    Type type = number.type();
    boolean isDouble = type.equals(Type.DOUBLE);
    return extensions
        .call(
            isDouble ? Family.ROUNDING : Family.ROUNDING_DECIMAL,
            "round",
            number,
            places.as(Type.INTEGER))
        .option(
            "rounding", truncates ? "TRUNCATE" : isDouble ? "TIE_TO_EVEN" : "TIE_AWAY_FROM_ZERO")
        .giving(isDouble ? type : TypeWriter.decimal(type.wholeDigits() + 1, type.scale()), true);
  }
}
