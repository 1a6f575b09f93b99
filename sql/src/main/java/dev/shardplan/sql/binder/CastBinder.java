package dev.shardplan.sql.binder;

import com.google.common.base.Splitter;
import dev.shardplan.algebra.UnsupportedQueryException;
import dev.shardplan.algebra.builder.Term;
import dev.shardplan.algebra.builder.Terms;
import dev.shardplan.algebra.expression.Cast;
import dev.shardplan.algebra.expression.Evaluator;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Typing;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.sql.tree.Name;
import dev.shardplan.sql.tree.TypeName;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Binds casts, with what PostgreSQL's names of types say beyond the type. */
final class CastBinder {
  private static final Set<String> USUAL_SCHEMAS = Set.of("pg_catalog", "public");
  private static final Set<String> WITH_SECONDS =
      Set.of("time", "timestamp", "timestamptz", "interval");
  private static final Pattern PLAIN_NAME = Pattern.compile("[a-zA-Z]\\w*");
  private static final Pattern ROUNDING = Pattern.compile("\\( ([0-5]) \\)");

  private CastBinder() {}

  static Term cast(Term value, TypeName type) {
    List<Name> path = type.path();
    if (path.size() == 2 && USUAL_SCHEMAS.contains(path.get(0).text())) {
      path = path.subList(1, 2);
    }
    String name = Name.text(path);
    String rest =
        type.rest().isEmpty() && (name.equals("char") || name.equals("character"))
            ? "(1)"
            : type.rest();
    Term cast =
        type.fields().isEmpty()
            ? value
                .cast(
                    (PLAIN_NAME.matcher(name).matches() ? name : '"' + name + '"')
                        + (rest.isEmpty() ? "" : " " + rest)
                        + "[]".repeat(type.dimensions()))
                .map(CastBinder::checkOpaque)
                .map(CastBinder::typed)
            : interval(value, type);
    return WITH_SECONDS.contains(name)
        ? rounded(cast, type.rest() + type.fields(), type.dimensions()).as(cast.name())
        : cast;
  }

  /** PostgreSQL has only the singular. With a plural, a number counts that unit. */
  private static Term interval(Term value, TypeName type) {
    if (type.dimensions() > 0) {
      throw new UnsupportedQueryException("an array of intervals with fields");
    }
    String fields = Splitter.on(" (").splitToList(type.fields()).get(0);
    Term interval =
        fields.endsWith("s") || fields.equals("week")
            ? Terms.call("||", value, " " + fields).cast(Type.INTERVAL)
            : Terms.call("interval_of", value, fields);
    return interval.map(CastBinder::folded).as("interval");
  }

  /** The value with no more digits of a second than a size such as {@code (3)} allows. */
  static Term rounded(Term time, String size, int dimensions) {
    Matcher digits = ROUNDING.matcher(size);
    if (size.isEmpty() || !digits.find()) {
      return time;
    }
    if (dimensions > 0) {
      throw new UnsupportedQueryException("an array of times with a precision");
    }
    return Terms.call("round_seconds", time, Integer.parseInt(digits.group(1)))
        .map(CastBinder::folded);
  }

  static Expression folded(Expression value) {
    return Evaluator.constant(value).map(Expression.class::cast).orElse(value);
  }

  /** Text that is cast to text no longer takes the type of what it meets. */
  private static Expression typed(Expression value) {
    return value.type().isText() && Typing.isUntyped(value) ? new Cast(value, value.type()) : value;
  }

  /** Only its source knows an opaque value's text. */
  private static Expression checkOpaque(Expression value) {
    if (value instanceof Cast cast) {
      Type from = cast.operand().type();
      if (isForeign(cast.type())) {
        throw new UnsupportedQueryException("a CAST to " + cast.type());
      }
      if (isForeign(from) && (cast.type().isText() || cast.type().equals(Type.CITEXT))) {
        throw new UnsupportedQueryException("a CAST of " + from + " to text");
      }
    }
    return value;
  }

  private static boolean isForeign(Type type) {
    return !type.isOrdered() && !type.equals(Type.JSON);
  }
}
