package dev.shardplan.substrait;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import dev.shardplan.algebra.builder.Term;
import dev.shardplan.algebra.builder.Terms;
import dev.shardplan.algebra.type.Type;
import java.util.List;

/**
 * An expression that has been read.
 *
 * @param type what the plan declares, which limits a decimal's scale; {@link Type#NULL} if unknown
 * @param uncast the same value before conversions that lose nothing, which would hide a key in a
 *     comparison
 * @param mayEndInSpace whether it may be padded, as Substrait's fixed-length text is and ours is
 *     not
 */
record Value(Term term, Type type, Term uncast, boolean mayEndInSpace) {
  Value(Term term, Type type) {
    this(term, type, term, true);
  }

  static Value condition(Term term) {
    return new Value(term, Type.BOOLEAN);
  }

  /** The same value, now held by a column. */
  Value in(Term column) {
    return new Value(column, type, column, mayEndInSpace);
  }

  /** The most digits that it can have after the point. */
  int scale() {
    return type.isInteger()
        ? 0
        : type.kind() == Type.Kind.DECIMAL && type.precision() > 0
            ? type.scale()
            : Type.MOST_DIGITS;
  }

  /** The terms by which these values compare. Padding does not count between fixed-length texts. */
  static List<Term> comparable(List<Value> values) {
    boolean isFixed = values.stream().allMatch(value -> value.type.kind() == Type.Kind.CHAR);
    return mapAll(
        values,
        value -> isFixed && value.mayEndInSpace ? Terms.call("rtrim", value.uncast) : value.uncast);
  }

  static List<Term> terms(List<Value> values) {
    return mapAll(values, Value::term);
  }
}
