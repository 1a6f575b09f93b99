package dev.shardplan.jdbc.analyze;

import com.google.common.collect.ImmutableMap;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.jdbc.SourceConnection;
import dev.shardplan.jdbc.StoredFiles;
import dev.shardplan.jdbc.analyze.CellCensus.Cells;
import dev.shardplan.jdbc.analyze.CellCensus.Form;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Finds the types of a CSV table's columns from every one of its cells. A column gets a type only
 * if no value loses by it, so codes with leading zeros stay text. What is ambiguous stays text as
 * well, and is reported.
 */
final class CsvTypes {
  private static final int INTEGER_DIGITS = 9;
  private static final int BIGINT_DIGITS = 18;
  static final int MOST_DIGITS = 38;

  /** A column with this share of numbers or dates was probably meant to have nothing else. */
  private static final double MOSTLY = 0.6;

  /** The forms that the cells of a column may have for each type, in the order to try them. */
  private static final ImmutableMap<Type, Set<Form>> FORMS =
      ImmutableMap.of(
          Type.DATE, Set.of(Form.DATE),
          Type.TIMESTAMPTZ, Set.of(Form.IN_UTC, Form.WITH_OFFSET),
          Type.TIMESTAMP, Set.of(Form.DATE, Form.TIMESTAMP, Form.IN_UTC),
          Type.TIME, Set.of(Form.TIME),
          Type.UUID, Set.of(Form.UUID),
          Type.BOOLEAN, Set.of(Form.BOOLEAN));

  private final String table;
  private final Consumer<String> notes;

  /** By folded name. */
  private final Map<String, Guess> columns = new LinkedHashMap<>();

  CsvTypes(String table, Consumer<String> notes) {
    this.table = table;
    this.notes = notes;
  }

  /**
   * Reads the cells of one source.
   *
   * @param names all of its stored columns, in their order
   * @param isNew whether the table is read for the first time
   */
  void add(
      SourceConnection source,
      StoredFiles files,
      List<String> names,
      Predicate<String> isToGuess,
      boolean isNew) {
    CellCensus census = new CellCensus(source, files, names, isToGuess);
    boolean isAllText = true;
    for (int i = 0; i < names.size(); i++) {
      String name = names.get(i);
      if (isToGuess.test(name)) {
        Guess guess = columns.computeIfAbsent(Names.fold(name), unused -> new Guess(name));
        guess.add(census, i);
        isAllText &= guess.type().isText();
        if (isNew && guess.type().isText()) {
          noteBlanks(source, name, census.of(i));
        }
      }
    }
    if (isNew && names.size() > 1 && census.emptyLines() > 0) {
      notes.accept(
          source
              + ": "
              + census.emptyLines()
              + " lines have only empty cells, and are read as rows of NULLs; to skip them, mark a column \"nullable\": false");
    }
    if (isNew && isAllText && !files.declaresHeader()) {
      notes.accept(
          source
              + ": all columns are text, so nothing shows that the line taken for the header is one; if it is a row, set \"header\" (--file-option header=false)");
    }
  }

  /** Blanks are read as they are written, which is not always as they were meant. */
  private void noteBlanks(SourceConnection source, String name, Map<Form, Cells> cells) {
    Cells blank = cells.get(Form.BLANK);
    if (blank != null && blank.count() > blank.spaced()) {
      notes.accept(
          source
              + ": "
              + (blank.count() - blank.spaced())
              + " cells of column "
              + name
              + " are \"\", which is read as empty text; NULL is written without quotes");
    }
    long spaced = cells.values().stream().mapToLong(Cells::spaced).sum();
    if (spaced > 0) {
      notes.accept(
          source
              + ": "
              + spaced
              + " cells of column "
              + name
              + " start or end with a space, which is kept");
    }
  }

  Type typeOf(String column) {
    Guess guess = columns.get(Names.fold(column));
    return guess == null ? Type.VARCHAR : guess.type();
  }

  /** Tells of each column that may not have been read as it was meant. */
  void report() {
    for (Guess guess : columns.values()) {
      guess
          .doubt()
          .ifPresent(
              doubt -> notes.accept("table " + table + ", column " + guess.name + ": " + doubt));
    }
  }

  /** One column's cells so far, but for the blank ones. */
  private static final class Guess {
    private final String name;
    private final Map<Form, Cells> cells = new EnumMap<>(Form.class);
    private @Nullable String versions;

    Guess(String name) {
      this.name = name;
    }

    void add(CellCensus census, int column) {
      census.of(column).forEach((form, found) -> cells.merge(form, found, Cells::and));
      cells.remove(Form.BLANK);
      if (unevenlyPadded().isPresent()) {
        versions = census.versionsThatWouldMerge(column).orElse(null);
      }
    }

    private Cells all() {
      return cells.values().stream().reduce(Cells::and).orElseThrow();
    }

    /** Programs write all fractions to one length, or drop all zeros at their ends. */
    private Optional<String> unevenlyPadded() {
      return type().kind() == Type.Kind.DECIMAL
              && all().fewestFractionDigits() < all().fractionDigits()
          ? Optional.ofNullable(all().padded())
          : Optional.empty();
    }

    private boolean hasOnly(Set<Form> forms) {
      return forms.containsAll(cells.keySet());
    }

    Type type() {
      if (cells.isEmpty() || versions != null) {
        return Type.VARCHAR;
      }
      if (hasOnly(EnumSet.range(Form.WHOLE, Form.EXPONENT))) {
        return numberType();
      }
      return FORMS.entrySet().stream()
          .filter(entry -> hasOnly(entry.getValue()))
          .map(Map.Entry::getKey)
          .findFirst()
          .orElse(Type.VARCHAR);
    }

    private Type numberType() {
      Cells all = all();
      int digits = all.wholeDigits() + all.fractionDigits();
      if (cells.containsKey(Form.EXPONENT)) {
        return Type.DOUBLE;
      }
      if (digits > MOST_DIGITS) {
        return all.fractionDigits() > 0 && all.wholeDigits() <= BIGINT_DIGITS
            ? Type.DOUBLE
            : Type.VARCHAR;
      }
      if (all.fractionDigits() == 0 && digits <= BIGINT_DIGITS) {
        return digits <= INTEGER_DIGITS ? Type.INTEGER : Type.BIGINT;
      }
      return Type.decimal(
          digits <= BIGINT_DIGITS ? BIGINT_DIGITS : MOST_DIGITS, all.fractionDigits());
    }

    private Optional<String> example(Form form) {
      return Optional.ofNullable(cells.get(form))
          .map(found -> Json.print(Json.value(found.example())));
    }

    Optional<String> doubt() {
      if (versions != null) {
        return Optional.of(
            "read as text, since "
                + versions
                + " would be the same number; if they are, set the column's \"type\"");
      }
      return type().isText() ? doubtAboutText() : doubtAboutNumbers();
    }

    private Optional<String> doubtAboutNumbers() {
      if (cells.containsKey(Form.EXPONENT)) {
        return example(Form.EXPONENT)
            .map(
                cell ->
                    "read as double because of "
                        + cell
                        + ", so only 15 digits are exact; if these are codes or amounts, save them without an exponent");
      }
      if (cells.containsKey(Form.FRACTION)) {
        return unevenlyPadded()
            .map(
                cell ->
                    "read as "
                        + type()
                        + ", though the zero that ends "
                        + cell
                        + " may count; if these are versions or codes, set the column's \"type\" to varchar");
      }
      if (!cells.containsKey(Form.WHOLE_WITH_POINT)) {
        return example(Form.THOUSANDS_OR_FRACTION)
            .map(
                cell ->
                    "read "
                        + cell
                        + " as a fraction; if the mark groups thousands, set \"thousands\" and \"decimalSeparator\" (--file-option)");
      }
      return example(Form.WHOLE_WITH_POINT)
          .filter(unused -> !cells.containsKey(Form.THOUSANDS_OR_FRACTION))
          .map(
              cell ->
                  "read as "
                      + type()
                      + " because of "
                      + cell
                      + ", though all its values are whole; for an integer, set the column's \"type\"");
    }

    private Optional<String> doubtAboutText() {
      if (cells.containsKey(Form.MARKER)) {
        return example(Form.MARKER)
            .map(
                cell ->
                    "read as text, "
                        + cell
                        + " included; if that stands for NULL, set \"null\" (--file-option null="
                        + cell
                        + ")");
      }
      Cells text = cells.get(Form.TEXT);
      if (text != null) {
        return example(Form.TEXT)
            .filter(unused -> text.count() <= (1 - MOSTLY) * all().count())
            .map(cell -> because(cell, ", though most of its values are not"));
      }
      return example(Form.LOCAL_DATE)
          .map(
              cell ->
                  because(
                      cell,
                      "; for dates that are not written as 2024-12-31, set \"dateFormat\" or \"timestampFormat\" (--file-option dateFormat=%d.%m.%Y)"))
          .or(
              () ->
                  example(Form.LOCAL_NUMBER)
                      .map(
                          cell ->
                              because(
                                  cell,
                                  "; for numbers that are not written as 1234.5, set \"decimalSeparator\" or \"thousands\" (--file-option decimalSeparator=,)")))
          .or(
              () ->
                  example(Form.WITH_OFFSET)
                      .map(
                          cell ->
                              because(
                                  cell,
                                  ", since other cells have no offset; to read those in the state's time zone, set the column's \"type\" to timestamptz")));
    }

    private static String because(String cell, String rest) {
      return "read as text because of " + cell + rest;
    }
  }
}
