package dev.shardplan.algebra.type;

import com.google.common.base.CharMatcher;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.UnknownNameException;
import dev.shardplan.algebra.type.Type.Kind;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The SQL spellings of each type. */
final class TypeNames {
  private static final Pattern NAME =
      Pattern.compile(
          "([a-z][a-z0-9 ]*?) ?(?:\\( ?(\\d{1,9}) ?(?:, ?(\\d{1,9}) ?)?\\))?(?: without time zone)?");
  private static final Map<String, Kind> KINDS = new LinkedHashMap<>();

  static {
    spell(Kind.BOOLEAN, "boolean", "bool");
    spell(Kind.SMALLINT, "smallint", "int2", "tinyint", "smallserial");
    spell(Kind.INTEGER, "integer", "int", "int4", "serial");
    spell(Kind.BIGINT, "bigint", "int8", "long", "bigserial");
    spell(Kind.DECIMAL, "decimal", "numeric", "dec");
    spell(Kind.DOUBLE, "double", "double precision", "float", "float4", "float8", "real");
    spell(Kind.CHAR, "char", "character", "bpchar", "nchar");
    spell(Kind.VARCHAR, "varchar", "character varying", "text", "string", "nvarchar");
    spell(Kind.DATE, "date");
    spell(Kind.TIMESTAMP, "timestamp", "datetime");
    spell(Kind.INTERVAL, "interval");
    spell(Kind.OPAQUE, "opaque", "uuid", "bytea", "blob", "binary", "varbinary", "json", "jsonb");
    spell(Kind.NULL, "null");
  }

  private TypeNames() {}

  private static void spell(Kind kind, String... names) {
    for (String name : names) {
      KINDS.put(name, kind);
    }
  }

  static Type parse(String text) {
    Matcher parts =
        NAME.matcher(CharMatcher.whitespace().trimAndCollapseFrom(Names.fold(text), ' '));
    Kind kind = parts.matches() ? KINDS.get(parts.group(1)) : null;
    if (kind == null) {
      throw new UnknownNameException("type", text, KINDS.keySet());
    }
    int precision = number(parts.group(2));
    return switch (kind) {
      case DECIMAL -> Type.decimal(precision, number(parts.group(3)));
      case CHAR, VARCHAR -> new Type(kind, precision, 0);
      default -> new Type(kind, 0, 0);
    };
  }

  private static int number(@Nullable String digits) {
    return digits == null ? 0 : Integer.parseInt(digits);
  }
}
