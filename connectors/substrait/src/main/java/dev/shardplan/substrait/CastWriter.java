package dev.shardplan.substrait;

import dev.shardplan.algebra.UnsupportedQueryException;
import dev.shardplan.algebra.expression.Cast;
import dev.shardplan.algebra.type.Casts;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.substrait.Extensions.Family;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Substrait leaves open how a cast rounds, cuts and formats, so that is spelt out or refused. */
final class CastWriter {
  private final ExpressionWriter writer;
  private final Written value;
  private final Type from;
  private final Type to;

  CastWriter(Cast cast, ExpressionWriter writer) {
    this.writer = writer;
    this.value = writer.write(cast.operand());
    this.from = cast.operand().type();
    this.to = cast.type();
  }

  Written write() {
    if (to.isText() || to.kind() == Type.Kind.CITEXT) {
      return to.isText() ? unpadded(cut(text())) : from.equals(to) ? value : text().as(to);
    }
    if (to.equals(Type.JSON)
        || from.equals(Type.JSON)
        || (from.equals(Type.JSONB) && !to.equals(from))) {
      throw refusal();
    }
    if (from.kind() == Type.Kind.TIMESTAMPTZ && to.kind() != Type.Kind.TIMESTAMPTZ) {
      return new InstantWriter(writer.extensions(), from).toLocal(value).as(written());
    }
    return switch (to.kind()) {
      case SMALLINT, INTEGER, BIGINT -> rounded(0).as(to);
      case DECIMAL -> decimal();
      case TIMESTAMPTZ ->
          from.isDateOrTimestamp()
              ? new InstantWriter(writer.extensions(), to).fromLocal(value)
              : unlessParsed();
      case BYTEA -> unlessParsed();
      case ARRAY, STRUCT, MAP -> {
        if (!onlyWidens(from, to)) {
          throw refusal();
        }
        yield value.as(Written.commonType(List.of(value), to));
      }
      default -> value.as(written());
    };
  }

  private Type written() {
    return TypeWriter.stored(to).orElseThrow(this::refusal);
  }

  private boolean isParsed() {
    return from.isText() || from.kind() == Type.Kind.CITEXT;
  }

  /** A consumer would read the text in its own zone, or take its bytes as they are. */
  private Written unlessParsed() {
    if (isParsed()) {
      throw refusal();
    }
    return value.as(written());
  }

  private Written text() {
    if (from.kind() == Type.Kind.DECIMAL && from.precision() > 0) {
      return value.as(TypeWriter.decimal(from.wholeDigits(), from.scale())).as(Type.VARCHAR);
    }
    if (!(from.isText()
        || from.isInteger()
        || OwnTypes.includes(from)
        || List.of(Type.DATE, Type.UUID, Type.NULL).contains(from))) {
      throw refusal();
    }
    return value.as(Type.VARCHAR);
  }

  private Written unpadded(Written text) {
    return to.kind() != Type.Kind.CHAR || Casts.changesNothing(from, to) || !isParsed()
        ? text
        : writer
            .extensions()
            .call(Family.STRING, "rtrim", text, Written.of(" "))
            .giving(Type.VARCHAR);
  }

  private Written cut(Written text) {
    return to.precision() == 0 || from.fitsIn(to)
        ? text
        : writer
            .extensions()
            .call(Family.STRING, "substring", text, Written.of(1), Written.of(to.precision()))
            .giving(Type.VARCHAR);
  }

  private Written decimal() {
    if (isParsed() || from.isFloatingPoint()) {
      throw refusal();
    }
    return to.precision() == 0
        ? value.asDecimal()
        : rounded(to.scale()).as(TypeWriter.decimal(to.wholeDigits(), to.scale()));
  }

  private Written rounded(int scale) {
    if (value.type().isFloatingPoint()) {
      return writer.round(value.as(Type.DOUBLE), Written.of(scale), false);
    }
    return value.type().scale() > scale ? writer.round(value, Written.of(scale), false) : value;
  }

  /** Nothing can be spelt out for the values inside another. */
  private static boolean onlyWidens(Type from, Type to) {
    if (from.isNested()) {
      return IntStream.range(0, from.fields().size())
          .allMatch(i -> onlyWidens(NestedTypes.part(from, i), NestedTypes.part(to, i)));
    }
    return from.fitsIn(to)
        || (to.isNumber() && from.commonWith(to).equals(Optional.of(to)))
        || (from.kind() == Type.Kind.TIMESTAMPTZ && to.kind() == from.kind());
  }

  private UnsupportedQueryException refusal() {
    return TypeWriter.refusal("a cast from " + from + " to " + to);
  }
}
