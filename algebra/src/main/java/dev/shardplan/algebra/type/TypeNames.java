package dev.shardplan.algebra.type;

import static java.util.stream.Collectors.joining;

import com.google.common.base.CharMatcher;
import dev.shardplan.algebra.LimitExceededException;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.UnknownNameException;
import dev.shardplan.algebra.type.Type.Kind;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The SQL spellings of each type. */
final class TypeNames {
  private static final int DEEPEST_NESTING = 32;
  private static final int BITS_OF_A_REAL = 24;
  private static final Pattern PLAIN_NAME = Pattern.compile("[\\p{L}_][\\p{L}\\d_$.]*");
  private static final Pattern PLAIN_TYPE_NAME = Pattern.compile("[\\w.]+(?: [\\w.]+)*");
  private static final Pattern WORDS =
      Pattern.compile("[a-zA-Z]\\w*+(?:\\s++(?!(?i:with|without|array)\\b)[a-zA-Z]\\w*+){0,3}");
  private static final Pattern ENUM = Pattern.compile("(?i)enum\\b");
  private static final Pattern QUALIFIED =
      Pattern.compile("(?:\\w++|\"[^\"]++\")\\.(?:\\w++|\"[^\"]++\")|\"[^\"]++\"");
  private static final Pattern SIZE =
      Pattern.compile("\\(\\s*(\\d{1,9})\\s*(?:,\\s*(\\d{1,9})\\s*)?\\)");
  private static final Pattern WITH_ZONE = Pattern.compile("(?i)with(out)?\\s+time\\s+zone");
  private static final Pattern DIMENSION =
      Pattern.compile("(?i)(?:array\\s*)?\\[\\s*\\d*\\s*]|array");

  private static final Map<String, Kind> KINDS = new LinkedHashMap<>();

  static {
    spell(Kind.BOOLEAN, "boolean", "bool");
    spell(Kind.SMALLINT, "smallint", "int2", "tinyint", "smallserial");
    spell(Kind.INTEGER, "integer", "int", "int4", "serial");
    spell(Kind.BIGINT, "bigint", "int8", "long", "bigserial");
    spell(Kind.DECIMAL, "decimal", "numeric", "dec");
    spell(Kind.REAL, "real", "float4");
    spell(Kind.DOUBLE, "double", "double precision", "float", "float8");
    spell(Kind.CHAR, "char", "character", "bpchar", "nchar");
    spell(Kind.VARCHAR, "varchar", "character varying", "text", "string", "nvarchar");
    spell(Kind.CITEXT, "citext");
    spell(Kind.DATE, "date");
    spell(Kind.TIMESTAMP, "timestamp", "datetime");
    spell(Kind.TIMESTAMPTZ, "timestamptz");
    spell(Kind.TIME, "time");
    spell(Kind.INTERVAL, "interval");
    spell(Kind.UUID, "uuid");
    spell(Kind.BYTEA, "bytea", "blob", "binary", "varbinary");
    spell(Kind.INET, "inet");
    spell(Kind.ENUM, "enum");
    spell(Kind.JSONB, "jsonb");
    spell(Kind.STRUCT, "struct");
    spell(Kind.MAP, "map");
    spell(Kind.OPAQUE, "opaque", "json");
    spell(Kind.NULL, "null");
  }

  private final String text;
  private final Function<String, Optional<Type>> declared;
  private int position;

  private TypeNames(String text, Function<String, Optional<Type>> declared) {
    this.text = text;
    this.declared = declared;
  }

  private static void spell(Kind kind, String... names) {
    for (String name : names) {
      KINDS.put(name, kind);
    }
  }

  static String print(Type type) {
    String kind = Names.of(type.kind());
    return switch (type.kind()) {
      case ARRAY -> type.element() + "[]";
      case MAP -> "map(" + type.keyType() + ", " + type.valueType() + ")";
      case STRUCT ->
          type.fields().stream()
              .map(field -> name(field.name(), PLAIN_NAME) + " " + field.type())
              .collect(joining(", ", "struct(", ")"));
      case ENUM ->
          (type.name().isEmpty() ? kind : kind + " " + name(type.name(), PLAIN_NAME))
              + type.labels().stream()
                  .map(label -> quote(label, "'"))
                  .collect(joining(",", "(", ")"));
      case OPAQUE ->
          type.name().isEmpty() ? kind : kind + "(" + name(type.name(), PLAIN_TYPE_NAME) + ")";
      case TIMESTAMPTZ -> type.equals(Type.TIMESTAMPTZ) ? kind : kind + "('" + type.zone() + "')";
      case DECIMAL ->
          type.precision() == 0 ? kind : kind + "(" + type.precision() + "," + type.scale() + ")";
      default -> type.precision() == 0 ? kind : kind + "(" + type.precision() + ")";
    };
  }

  private static String name(String name, Pattern plain) {
    return plain.matcher(name).matches() ? name : quote(name, "\"");
  }

  private static String quote(String text, String mark) {
    return mark + text.replace(mark, mark + mark) + mark;
  }

  static Type parse(String text, Function<String, Optional<Type>> declared) {
    TypeNames reader = new TypeNames(text, declared);
    Type type = reader.type(0);
    reader.skipSpace();
    if (reader.position < text.length()) {
      throw reader.unknown();
    }
    return type;
  }

  private Type type(int depth) {
    Type type = withoutDimensions(checked(depth));
    for (int deeper = depth; take(DIMENSION) != null; deeper = checked(deeper + 1)) {
      type = Type.arrayOf(type);
    }
    return type;
  }

  private static int checked(int depth) {
    if (depth > DEEPEST_NESTING) {
      throw new LimitExceededException("a type is nested at most " + DEEPEST_NESTING + " deep");
    }
    return depth;
  }

  private Type withoutDimensions(int depth) {
    if (take(ENUM) != null) {
      String name = isAt('(') ? "" : name(PLAIN_NAME);
      return Type.enumOf(name, list(() -> quoted('\'')));
    }
    Matcher qualified = take(QUALIFIED);
    if (qualified != null) {
      return declared.apply(qualified.group().replace("\"", "")).orElseThrow(this::unknown);
    }
    String name = CharMatcher.whitespace().collapseFrom(Names.fold(expect(WORDS)), ' ');
    Kind kind = KINDS.get(name);
    if (kind == null) {
      return declared.apply(name).orElseThrow(this::unknown);
    }
    return switch (kind) {
      case STRUCT -> Type.structOf(list(() -> new Type.Field(name(PLAIN_NAME), type(depth + 1))));
      case MAP -> {
        List<Type> parts = exactly(2, list(() -> type(depth + 1)));
        yield Type.mapOf(parts.get(0), parts.get(1));
      }
      case OPAQUE -> opaque(name);
      default -> sized(kind, name);
    };
  }

  /** Plain json has no equality in PostgreSQL. */
  private Type opaque(String spelling) {
    if (spelling.equals("json")) {
      return Type.opaque(spelling);
    }
    if (take(SIZE) != null || !isAt('(')) {
      return Type.OPAQUE;
    }
    String name = exactly(1, list(() -> name(PLAIN_TYPE_NAME))).get(0);
    return name.isEmpty() ? Type.OPAQUE : Type.opaque(name);
  }

  private Type sized(Kind kind, String spelling) {
    Matcher size = take(SIZE);
    int precision = size == null ? 0 : Integer.parseInt(size.group(1));
    if (kind == Kind.TIMESTAMPTZ && isAt('(')) {
      return Type.timestamptz(TimeZones.parse(exactly(1, list(() -> quoted('\''))).get(0)));
    }
    Matcher zone = take(WITH_ZONE);
    if (zone != null && zone.group(1) == null) {
      if (kind != Kind.TIMESTAMP) {
        throw unknown();
      }
      return Type.TIMESTAMPTZ;
    }
    if (spelling.equals("float") && precision > 0 && precision <= BITS_OF_A_REAL) {
      return Type.REAL;
    }
    return switch (kind) {
      case DECIMAL ->
          Type.decimal(
              precision,
              size == null || size.group(2) == null ? 0 : Integer.parseInt(size.group(2)));
      case CHAR, VARCHAR -> new Type(kind, precision, 0);
      default -> new Type(kind, 0, 0);
    };
  }

  private <T> List<T> list(Supplier<T> item) {
    List<T> items = new ArrayList<>();
    expect('(');
    while (!isAt(')')) {
      if (!items.isEmpty()) {
        expect(',');
      }
      items.add(item.get());
    }
    expect(')');
    return items;
  }

  private <T> List<T> exactly(int count, List<T> items) {
    if (items.size() != count) {
      throw unknown();
    }
    return items;
  }

  private String name(Pattern plain) {
    return isAt('"') ? quoted('"') : expect(plain);
  }

  /** A mark inside is doubled. */
  private String quoted(char mark) {
    expect(mark);
    StringBuilder content = new StringBuilder();
    while (true) {
      int end = text.indexOf(mark, position);
      if (end < 0) {
        throw unknown();
      }
      content.append(text, position, end);
      position = end + 1;
      if (position == text.length() || text.charAt(position) != mark) {
        return content.toString();
      }
      content.append(text.charAt(position++));
    }
  }

  private void skipSpace() {
    while (position < text.length() && CharMatcher.whitespace().matches(text.charAt(position))) {
      position++;
    }
  }

  private boolean isAt(char sign) {
    skipSpace();
    return position < text.length() && text.charAt(position) == sign;
  }

  private void expect(char sign) {
    if (!isAt(sign)) {
      throw unknown();
    }
    position++;
  }

  private String expect(Pattern form) {
    Matcher match = take(form);
    if (match == null) {
      throw unknown();
    }
    return match.group();
  }

  private @Nullable Matcher take(Pattern form) {
    skipSpace();
    Matcher match = form.matcher(text).region(position, text.length());
    if (!match.lookingAt()) {
      return null;
    }
    position = match.end();
    return match;
  }

  private UnknownNameException unknown() {
    return new UnknownNameException("type", text, KINDS.keySet());
  }
}
