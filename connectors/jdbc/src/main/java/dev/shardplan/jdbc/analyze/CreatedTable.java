package dev.shardplan.jdbc.analyze;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import dev.shardplan.algebra.InvalidInputException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** A table's columns and keys, as the statements of a script add them. */
final class CreatedTable {
  private static final String TARGET = "REFERENCES (NAME)(?:\\s*\\((_+)\\))?";
  private static final String NAMED = "(?:CONSTRAINT NAME )?";

  private static final Pattern PRIMARY_KEY =
      SqlNames.pattern(NAMED + "PRIMARY KEY\\s*\\((_+)\\).*");
  private static final Pattern FOREIGN_KEY =
      SqlNames.pattern(NAMED + "FOREIGN KEY\\s*\\((_+)\\)\\s*" + TARGET + ".*");
  private static final Pattern OTHER_CONSTRAINT =
      SqlNames.pattern(
          NAMED
              + "(?:(?:CHECK|UNIQUE|NOT NULL|PRIMARY KEY USING)\\b|EXCLUDE(?: USING |\\s*\\()).*");

  /**
   * MySQL's {@code KEY name (a)}, which differs from a column {@code key char(1)} by the number.
   */
  private static final Pattern INDEX =
      SqlNames.pattern("(?:FULLTEXT |SPATIAL )?(?:KEY|INDEX)(?: NAME)?\\s*\\(\\s*+\\D.*");

  private static final Pattern COLUMN =
      SqlNames.pattern(
          "(?!(?:CONSTRAINT|PRIMARY|FOREIGN)\\b)(NAME) (NAME(?: PRECISION| VARYING)?"
              + "(?: (?:YEAR|MONTH|DAY|HOUR|MINUTE|SECOND|TO)\\b)*(?:\\s*\\(_*\\))?"
              + "(?: WITH(?:OUT)? TIME ZONE)?(?:\\s*\\[_*]| ARRAY\\b)*)(.*)");

  private static final Pattern NOT_NULL = SqlNames.pattern("\\bNOT NULL\\b");
  private static final Pattern IS_PRIMARY_KEY = SqlNames.pattern("\\bPRIMARY KEY\\b");
  private static final Pattern REFERENCES = SqlNames.pattern("\\b" + TARGET);
  private static final Pattern NO_PROMISE = SqlNames.pattern("\\bNOT (?:VALID|ENFORCED)\\b");
  private static final Pattern FIRST_NAME = SqlNames.pattern("^NAME");

  /** The type is kept as it is spelt, since an enum may yet gain labels. */
  private record Column(String name, String type, boolean nullable) {}

  final String name;
  private final Map<String, Column> columns = new LinkedHashMap<>();

  /** An inherited column may be written again, but no other. */
  private final Set<String> written = new HashSet<>();

  private final List<String> primaryKey = new ArrayList<>();
  private final List<Declaration.Reference> foreignKeys = new ArrayList<>();
  private boolean hasHeirs;

  CreatedTable(String name) {
    this.name = name;
  }

  void copyColumnsOf(CreatedTable other) {
    other.columns.forEach(columns::putIfAbsent);
  }

  void inheritFrom(CreatedTable parent) {
    copyColumnsOf(parent);
    parent.hasHeirs = true;
  }

  /** Adds a column or a constraint. */
  void add(Clause element) {
    boolean promises = element.find(NO_PROMISE).isEmpty();
    Optional<Clause.Match> primary = element.match(PRIMARY_KEY);
    Optional<Clause.Match> foreign = element.match(FOREIGN_KEY);
    if (primary.isPresent() || foreign.isPresent()) {
      if (promises) {
        primary.ifPresent(key -> primaryKey.addAll(names(key.get(1))));
        foreign.ifPresent(key -> refer(names(key.get(1)), key.text(2), key.get(3)));
      }
    } else if (element.match(OTHER_CONSTRAINT).isEmpty()
        && !INDEX.matcher(element.text()).matches()) {
      addColumn(element.match(COLUMN).orElseThrow(() -> unexpected(element)), promises);
    }
  }

  private void addColumn(Clause.Match definition, boolean promises) {
    String column = SqlNames.last(definition.text(1));
    Clause rest = definition.get(3);
    if (!written.add(column)) {
      throw new InvalidInputException("table " + name + ": column " + column + " is there twice");
    }
    columns.put(column, new Column(column, definition.text(2), rest.find(NOT_NULL).isEmpty()));
    if (promises) {
      rest.find(IS_PRIMARY_KEY).ifPresent(unused -> primaryKey.add(column));
      rest.find(REFERENCES).ifPresent(key -> refer(List.of(column), key.text(1), key.get(2)));
    }
  }

  private void refer(List<String> own, String table, Clause referenced) {
    foreignKeys.add(new Declaration.Reference(own, SqlNames.qualified(table), names(referenced)));
  }

  private List<String> names(Clause list) {
    return mapAll(
        list.items(),
        item -> SqlNames.last(item.find(FIRST_NAME).orElseThrow(() -> unexpected(item)).text(0)));
  }

  private InvalidInputException unexpected(Clause element) {
    return new InvalidInputException(
        "table "
            + name
            + ": expected a column with its type, or a constraint, but found \""
            + element.text()
            + "\"");
  }

  Declaration declaration(CreatedTypes types) {
    Declaration table = new Declaration(name, Declaration.Origin.SCRIPT);
    for (Column column : columns.values()) {
      table.columns.add(
          new Declaration.Field(column.name, types.resolve(column.type), column.nullable));
    }
    // A key does not cover the rows of inheriting tables.
    if (!hasHeirs) {
      table.primaryKey.addAll(primaryKey);
      table.foreignKeys.addAll(foreignKeys);
    }
    return table;
  }
}
