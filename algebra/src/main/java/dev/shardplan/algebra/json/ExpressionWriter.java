package dev.shardplan.algebra.json;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.UnsupportedQueryException;
import dev.shardplan.algebra.expression.AggregateCall;
import dev.shardplan.algebra.expression.Call;
import dev.shardplan.algebra.expression.Case;
import dev.shardplan.algebra.expression.Cast;
import dev.shardplan.algebra.expression.Coalesce;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Comparison;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Frame;
import dev.shardplan.algebra.expression.FunctionDefinition;
import dev.shardplan.algebra.expression.InList;
import dev.shardplan.algebra.expression.IsNull;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.expression.Like;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.Not;
import dev.shardplan.algebra.expression.Parameter;
import dev.shardplan.algebra.expression.SortKey;
import dev.shardplan.algebra.expression.TableCall;
import dev.shardplan.algebra.expression.Typing;
import dev.shardplan.algebra.expression.WindowCall;
import dev.shardplan.algebra.logical.Slice;
import java.math.BigDecimal;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;

/** Writes expressions and calls. A column is its name; a text constant is an object. */
final class ExpressionWriter implements Expression.Visitor<JsonNode> {
  private final Function<Column, JsonNode> columns;

  ExpressionWriter(Function<Column, JsonNode> columns) {
    this.columns = columns;
  }

  JsonNode write(Expression expression) {
    return expression.accept(this);
  }

  ArrayNode writeAll(Collection<? extends Expression> expressions) {
    return Json.array(expressions, this::write);
  }

  ArrayNode conjuncts(Expression condition) {
    return writeAll(Junction.conjuncts(condition));
  }

  ArrayNode order(List<SortKey> keys) {
    return Json.array(
        keys,
        key ->
            Json.object()
                .put("descending", key.descending())
                .put("nullsFirst", key.nullsFirst())
                .set("expression", write(key.column())));
  }

  ArrayNode rows(List<ImmutableList<Literal>> rows) {
    return Json.array(rows, row -> Json.array(row, ExpressionWriter::value));
  }

  ObjectNode aggregate(AggregateCall call) {
    ObjectNode json = invocation(call.function(), call.arguments(), call.filter());
    if (call.distinct()) {
      json.put("distinct", true);
    }
    return call.order().isEmpty() ? json : json.set("order", order(call.order()));
  }

  ObjectNode window(WindowCall call, List<Column> partition, List<SortKey> order) {
    ObjectNode json = invocation(call.function(), call.arguments(), call.filter());
    ObjectNode over = json.putObject("over");
    over.set("partition", writeAll(partition));
    over.set("order", order(order));
    ObjectNode frame = over.putObject("frame").put("unit", Names.of(call.frame().unit()));
    frame.set("start", bound(call.frame().start()));
    frame.set("end", bound(call.frame().end()));
    if (call.frame().exclusion() != Frame.Exclusion.NO_OTHERS) {
      frame.put("exclude", Names.of(call.frame().exclusion()));
    }
    return json;
  }

  /** All of a table function's call but its new columns. */
  ObjectNode generate(TableCall call) {
    ObjectNode json =
        Json.typed("generate")
            .put("function", call.function().name())
            .set("argument", writeAll(call.arguments()));
    return call.isOuter() ? json.put("outer", true) : json;
  }

  ObjectNode slice(ObjectNode json, Slice slice) {
    return json.<ObjectNode>set("offset", write(slice.offset())).set("count", write(slice.limit()));
  }

  private ObjectNode bound(Frame.Bound bound) {
    ObjectNode json = Json.typed(Names.of(bound.direction()));
    return bound.offset() == null ? json : json.set("offset", write(Literal.of(bound.offset())));
  }

  private ObjectNode invocation(
      FunctionDefinition function, List<Expression> arguments, Expression filter) {
    ObjectNode json =
        Json.typed("call").put("function", function.name()).set("argument", writeAll(arguments));
    return filter.equals(Literal.TRUE) ? json : json.set("filter", write(filter));
  }

  private ObjectNode on(String type, Expression base) {
    return Json.typed(type).set("base", write(base));
  }

  private static JsonNode value(Literal literal) {
    if (!literal.type().isOrdered()
        && !literal.isNull()
        && !(literal.value() instanceof String)
        && literal.type().hasEquality()) {
      throw new UnsupportedQueryException("a Java object as a constant in JSON");
    }
    return Json.value(literal.value(), literal.type());
  }

  @Override
  public JsonNode column(Column column) {
    return columns.apply(column);
  }

  @Override
  public JsonNode literal(Literal literal) {
    Object value = literal.value();
    boolean isPlain = !literal.type().isNested() && Literal.of(value).equals(literal);
    if (isPlain
        && (value == null
            || value instanceof Boolean
            || value instanceof Long
            || (value instanceof BigDecimal decimal && decimal.scale() > 0))) {
      return value(literal);
    }
    ObjectNode json = Json.typed("literal").set("value", value(literal));
    return isPlain && value instanceof String ? json : json.put("as", literal.type().toString());
  }

  @Override
  public JsonNode parameter(Parameter parameter) {
    ObjectNode json = Json.typed("parameter").put("name", parameter.name());
    return Typing.isUntyped(parameter) ? json : json.put("as", parameter.type().toString());
  }

  @Override
  public JsonNode call(Call call) {
    if (call.function().needsCaller()) {
      throw new InvalidQueryException(
          "a lambda runs only in the caller's process, so it cannot be written as JSON");
    }
    return invocation(call.function(), call.operands(), Literal.TRUE);
  }

  @Override
  public JsonNode comparison(Comparison comparison) {
    return on(Names.of(comparison.comparator()), comparison.left())
        .set("head", write(comparison.right()));
  }

  @Override
  public JsonNode junction(Junction junction) {
    return Json.typed(Names.of(junction.connective()))
        .set("expression", writeAll(junction.operands()));
  }

  @Override
  public JsonNode not(Not not) {
    return Json.typed("not").set("expression", write(not.operand()));
  }

  @Override
  public JsonNode isNull(IsNull isNull) {
    return on("is-null", isNull.operand());
  }

  @Override
  public JsonNode inList(InList inList) {
    return on("in", inList.operand()).set("head", writeAll(inList.items()));
  }

  @Override
  public JsonNode like(Like like) {
    return on("like", like.operand()).set("head", write(like.pattern()));
  }

  @Override
  public JsonNode caseWhen(Case caseWhen) {
    ObjectNode json = Json.typed("case");
    ArrayNode branches = json.putArray("branch");
    for (int branch = 0; branch < caseWhen.branchCount(); branch++) {
      branches
          .addObject()
          .<ObjectNode>set("when", write(caseWhen.condition(branch)))
          .set("then", write(caseWhen.result(branch)));
    }
    return json.set("else", write(caseWhen.otherwise()));
  }

  @Override
  public JsonNode coalesce(Coalesce coalesce) {
    return Json.typed("coalesce").set("expression", writeAll(coalesce.operands()));
  }

  /** A cast of a bare text would be done when it is read, though no row may ever reach it. */
  @Override
  public JsonNode cast(Cast cast) {
    Expression operand = cast.operand();
    boolean isBareText = Typing.isUntyped(operand) && operand.type().isText();
    return on("cast", isBareText ? new Coalesce(operand.type(), List.of(operand)) : operand)
        .put("as", cast.type().toString());
  }
}
