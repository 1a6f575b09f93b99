package dev.shardplan.jdbc.analyze;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.jdbc.SourceConnection;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The enums, domains and composite types that a script creates. */
final class CreatedTypes {
  private static final String[] AFTER_TYPE = {
    "COLLATE", "DEFAULT", "CONSTRAINT", "NOT", "NULL", "CHECK"
  };

  private final ScriptNames<Type> types = new ScriptNames<>();

  /** A range or a base type needs no entry: a type that is not known is opaque. */
  void createType(Clause statement, String schema) {
    ScriptName name = statement.qualifiedName().under(schema);
    if (statement.take("AS", "ENUM")) {
      List<String> labels = mapAll(statement.list(), Clause::literal);
      if (!labels.isEmpty()) {
        types.put(name, Type.enumOf(name.name(), labels));
      }
    } else if (statement.take("AS") && statement.isAt("(")) {
      List<Type.Field> fields =
          mapAll(
              statement.list(),
              field -> new Type.Field(field.name(), resolve(field.until(AFTER_TYPE), schema)));
      if (!fields.isEmpty()) {
        types.put(name, Type.structOf(fields));
      }
    }
  }

  void createDomain(Clause statement, String schema) {
    ScriptName name = statement.qualifiedName().under(schema);
    statement.take("AS");
    types.put(name, resolve(statement.until(AFTER_TYPE), schema));
  }

  void alter(Clause statement, String schema) {
    ScriptName name = statement.qualifiedName();
    Optional<Type> type = types.find(name, schema);
    if (statement.take("ADD", "VALUE")) {
      statement.take("IF", "NOT", "EXISTS");
      type.filter(found -> found.kind() == Type.Kind.ENUM)
          .ifPresent(found -> types.put(name.under(schema), withLabel(found, statement)));
    } else if (statement.peek(0).isAny("RENAME", "ADD", "DROP", "ALTER")) {
      throw CreatedTable.unsupported(statement.toString());
    }
  }

  private static Type withLabel(Type type, Clause addition) {
    String label = addition.literal();
    List<String> labels = new ArrayList<>(type.labels());
    int place = labels.size();
    if (!addition.isEmpty()) {
      boolean isAfter = addition.next().is("AFTER");
      String neighbour = addition.literal();
      if (!labels.contains(neighbour)) {
        throw new InvalidInputException(type + " has no label '" + neighbour + "'");
      }
      place = labels.indexOf(neighbour) + (isAfter ? 1 : 0);
    }
    if (!labels.contains(label)) {
      labels.add(place, label);
    }
    return Type.enumOf(type.name(), labels);
  }

  Optional<Type> find(ScriptName name, String schema) {
    return types.find(name, schema);
  }

  /** The type that is spelt so, in PostgreSQL. */
  Type resolve(Clause spelling, String schema) {
    Type type = element(spelling.until("[", "ARRAY"), schema);
    while (spelling.take("ARRAY") || spelling.isAt("[")) {
      if (spelling.isAt("[")) {
        spelling.next();
      }
      type = Type.arrayOf(type);
    }
    return type;
  }

  private Type element(Clause spelling, String schema) {
    if (spelling.isAt("INTERVAL")) {
      return Type.INTERVAL;
    }
    ScriptName name = spelling.qualifiedName();
    List<Token> tail = spelling.rest();
    spelling.takeAny("PRECISION", "VARYING");
    if (spelling.isAt("(")) {
      spelling.next();
    }
    if (spelling.peek(1).is("TIME") && spelling.takeAny("WITH", "WITHOUT")) {
      spelling.take("TIME", "ZONE");
    }
    // What else follows is an option of some other database, such as a compression.
    String more = Clause.text(tail.subList(0, tail.size() - spelling.rest().size()));
    Type builtIn =
        SourceConnection.typeOf(
            name.name() + (more.isEmpty() || more.startsWith("(") ? "" : " ") + more);
    // Built-in types come first, so a domain named "date" is only meant under its schema.
    return name.schema().isEmpty() && !name.isQuoted() && builtIn.kind() != Type.Kind.OPAQUE
        ? builtIn
        : find(name, schema).orElse(builtIn);
  }
}
