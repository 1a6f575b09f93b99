package dev.shardplan.algebra.expression;

import dev.shardplan.algebra.type.Type;
import dev.shardplan.algebra.type.Values;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;
import java.util.function.Function;

/** Writes an expression for people, in SQL's notation. */
public final class ExpressionText implements Expression.Visitor<String> {
  private static final int LONGEST_LIST_SHOWN = 12;

  private final Function<Column, String> names;

  private ExpressionText(Function<Column, String> names) {
    this.names = names;
  }

  public static String of(Expression expression, Function<Column, String> names) {
    return expression.accept(new ExpressionText(names));
  }

  private String nested(Expression operand) {
    boolean isAtom =
        operand instanceof Column
            || operand instanceof Literal
            || operand instanceof Parameter
            || operand instanceof Case
            || operand instanceof Coalesce
            || operand instanceof Cast
            || (operand instanceof Call call && !call.function().isOperator());
    return isAtom ? operand.accept(this) : "(" + operand.accept(this) + ")";
  }

  /** Arithmetic binds more tightly than any test, so it needs no parentheses there. */
  private String tested(Expression operand) {
    return operand instanceof Call ? operand.accept(this) : nested(operand);
  }

  private String list(List<? extends Expression> items) {
    StringJoiner text = new StringJoiner(", ", "(", ")");
    for (Expression item : items) {
      text.add(item.accept(this));
    }
    return text.toString();
  }

  @Override
  public String column(Column column) {
    return names.apply(column);
  }

  @Override
  public String parameter(Parameter parameter) {
    return Parameter.spelt(parameter.name());
  }

  @Override
  public String literal(Literal literal) {
    Object value = literal.value();
    if (value == null || value instanceof Boolean) {
      return String.valueOf(value).toUpperCase(Locale.ROOT);
    }
    if (value instanceof Number) {
      return Values.toText(value);
    }
    String quoted = "'" + literal.type().toText(value).replace("'", "''") + "'";
    return literal.type().isText()
            || literal.type().isNested()
            || literal.type().kind() == Type.Kind.ENUM
        ? quoted
        : literal.type().kind() + " " + quoted;
  }

  @Override
  public String call(Call call) {
    String name = call.function().name();
    if (!call.function().isOperator()) {
      return name + list(call.operands());
    }
    String first = nested(call.operands().get(0));
    return call.operands().size() == 1
        ? name + first
        : first + " " + name + " " + nested(call.operands().get(1));
  }

  @Override
  public String comparison(Comparison comparison) {
    return tested(comparison.left())
        + " "
        + comparison.comparator().symbol()
        + " "
        + tested(comparison.right());
  }

  @Override
  public String junction(Junction junction) {
    StringJoiner text = new StringJoiner(" " + junction.connective() + " ");
    for (Expression operand : junction.operands()) {
      text.add(operand instanceof Junction ? nested(operand) : operand.accept(this));
    }
    return text.toString();
  }

  @Override
  public String not(Not not) {
    if (not.operand() instanceof IsNull isNull) {
      return tested(isNull.operand()) + " IS NOT NULL";
    }
    if (not.operand() instanceof Like like) {
      return tested(like.operand()) + " NOT LIKE " + tested(like.pattern());
    }
    return "NOT " + nested(not.operand());
  }

  @Override
  public String isNull(IsNull isNull) {
    return tested(isNull.operand()) + " IS NULL";
  }

  @Override
  public String inList(InList inList) {
    int count = inList.items().size();
    return tested(inList.operand())
        + " IN "
        + (count <= LONGEST_LIST_SHOWN ? list(inList.items()) : "(" + count + " values)");
  }

  @Override
  public String like(Like like) {
    return tested(like.operand()) + " LIKE " + tested(like.pattern());
  }

  @Override
  public String caseWhen(Case caseWhen) {
    StringBuilder text = new StringBuilder("CASE");
    for (int branch = 0; branch < caseWhen.branchCount(); branch++) {
      text.append(" WHEN ")
          .append(caseWhen.condition(branch).accept(this))
          .append(" THEN ")
          .append(caseWhen.result(branch).accept(this));
    }
    return text.append(" ELSE ")
        .append(caseWhen.otherwise().accept(this))
        .append(" END")
        .toString();
  }

  @Override
  public String coalesce(Coalesce coalesce) {
    return "coalesce" + list(coalesce.operands());
  }

  @Override
  public String cast(Cast cast) {
    return "CAST(" + cast.operand().accept(this) + " AS " + cast.type() + ")";
  }
}
