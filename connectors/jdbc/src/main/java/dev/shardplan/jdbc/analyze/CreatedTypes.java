package dev.shardplan.jdbc.analyze;

import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.jdbc.SourceConnection;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The enums, domains and composite types that a script creates. */
final class CreatedTypes {
  private static final Pattern LITERAL = Pattern.compile(SqlScript.LITERAL);
  private static final Pattern ENUM = SqlNames.pattern("CREATE TYPE (NAME) AS ENUM\\s*\\((.*)\\)");
  private static final Pattern COMPOSITE = SqlNames.pattern("CREATE TYPE (NAME) AS\\s*\\((.*)\\)");
  private static final String TYPE_AND_REST =
      "(.+?)(?: (?:COLLATE|DEFAULT|CONSTRAINT|NOT|NULL|CHECK)\\b.*)?";
  private static final Pattern DOMAIN =
      SqlNames.pattern("CREATE DOMAIN (NAME)(?: AS)? " + TYPE_AND_REST);
  private static final Pattern FIELD = SqlNames.pattern("(NAME) " + TYPE_AND_REST);

  private static final Pattern NEW_LABEL =
      SqlNames.pattern(
          "ALTER TYPE (NAME) ADD VALUE(?: IF NOT EXISTS)? (%s)(?: (BEFORE|AFTER) (%1$s))?"
              .formatted(SqlScript.LITERAL));
  private static final Pattern OTHER_CHANGE =
      SqlNames.pattern("ALTER TYPE NAME (?:RENAME|ADD|DROP|ALTER) .*");
  private static final Pattern INTERVAL = SqlNames.pattern("INTERVAL[\\s(].*");
  private static final Pattern ARRAY = SqlNames.pattern("(.+?)(?:\\s*\\[\\s*\\d*\\s*]| ARRAY)");

  private final Map<String, Type> types = new HashMap<>();

  /** Takes a statement that concerns a type, and tells whether it was one. */
  boolean read(String statement) {
    Matcher parts = ENUM.matcher(statement);
    if (parts.matches()) {
      define(
          parts,
          Type.enumOf(
              SqlNames.last(parts.group(1)),
              LITERAL
                  .matcher(parts.group(2))
                  .results()
                  .map(found -> label(found.group()))
                  .toList()));
    } else if (parts.usePattern(DOMAIN).matches()) {
      define(parts, resolve(parts.group(2)));
    } else if (parts.usePattern(COMPOSITE).matches()) {
      List<Type.Field> fields =
          Clause.of(parts.group(2)).items().stream()
              .map(item -> FIELD.matcher(item.text()))
              .filter(Matcher::matches)
              .map(field -> new Type.Field(SqlNames.last(field.group(1)), resolve(field.group(2))))
              .toList();
      if (!fields.isEmpty()) {
        define(parts, Type.structOf(fields));
      }
    } else if (parts.usePattern(NEW_LABEL).matches()) {
      addLabel(parts);
    } else if (parts.usePattern(OTHER_CHANGE).matches()) {
      throw new InvalidInputException(statement + " is not supported; write the type as it is now");
    } else {
      return false;
    }
    return true;
  }

  private void define(MatchResult statement, Type type) {
    types.put(Names.fold(SqlNames.qualified(statement.group(1))), type);
  }

  private static String label(String literal) {
    return literal.substring(1, literal.length() - 1).replace("''", "'");
  }

  private void addLabel(MatchResult statement) {
    Type type = resolve(statement.group(1));
    String label = label(statement.group(2));
    if (type.kind() != Type.Kind.ENUM || type.labels().contains(label)) {
      return;
    }
    List<String> labels = new ArrayList<>(type.labels());
    int neighbour =
        statement.group(3) == null ? labels.size() - 1 : labels.indexOf(label(statement.group(4)));
    if (neighbour < 0 && statement.group(3) != null) {
      throw new InvalidInputException(type + " has no label " + statement.group(4));
    }
    labels.add("BEFORE".equalsIgnoreCase(statement.group(3)) ? neighbour : neighbour + 1, label);
    define(statement, Type.enumOf(SqlNames.last(statement.group(1)), labels));
  }

  /** The type that a column's definition names. */
  Type resolve(String spelling) {
    Matcher array = ARRAY.matcher(spelling.strip());
    if (array.matches()) {
      return Type.arrayOf(resolve(array.group(1)));
    }
    if (INTERVAL.matcher(spelling.strip()).matches()) {
      return Type.INTERVAL;
    }
    if (!SqlNames.isName(spelling.strip())) {
      return SourceConnection.typeOf(spelling.strip());
    }
    Type created = types.get(Names.fold(SqlNames.qualified(spelling)));
    return created == null ? SourceConnection.typeOf(SqlNames.last(spelling)) : created;
  }
}
