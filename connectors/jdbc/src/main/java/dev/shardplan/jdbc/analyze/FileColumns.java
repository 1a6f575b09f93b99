package dev.shardplan.jdbc.analyze;

import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.shardplan.algebra.EvaluationException;
import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.cluster.files.DataFile;
import dev.shardplan.cluster.files.FileFormat;
import dev.shardplan.jdbc.SourceConnection;
import dev.shardplan.jdbc.StoredFiles;
import dev.shardplan.jdbc.StoredFiles.Layout;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** The columns that the files of one table have between them, in types that fit them all. */
final class FileColumns {
  /** Tried in this order for the values in the names of folders. */
  private static final List<Type> PARTITION_TYPES =
      List.of(Type.INTEGER, Type.BIGINT, Type.DATE, Type.TIMESTAMP, Type.BOOLEAN, Type.UUID);

  /** A type, and a file that needs it. */
  private record Typed(Type type, Path file) {}

  private final String table;
  private final List<String> known;
  private final ImmutableSet<String> own;
  private final Consumer<String> notes;
  private final Predicate<String> isWanted;
  private final CsvTypes csv;
  private final List<Layout> layouts = new ArrayList<>();

  private final Map<List<String>, Layout> kinds = new LinkedHashMap<>();

  /** The first spelling of each name. All maps have folded names for keys. */
  private final Map<String, String> spellings = new LinkedHashMap<>();

  private final Set<String> rounded = new HashSet<>();
  private final Map<String, Typed> stored = new HashMap<>();
  private final Map<String, List<String>> partitionValues = new HashMap<>();

  /**
   * @param known the columns in the state, which show where a CSV file's header is
   * @param own those of them whose types are not to be found
   * @param isWanted which columns to declare
   */
  FileColumns(
      String table,
      List<String> known,
      List<String> own,
      Predicate<String> isWanted,
      Consumer<String> notes) {
    this.isWanted = isWanted;
    this.table = table;
    this.known = known;
    this.own = folded(own);
    this.notes = notes;
    this.csv = new CsvTypes(table, notes);
  }

  private static ImmutableSet<String> folded(List<String> names) {
    return ImmutableSet.copyOf(mapAll(names, Names::fold));
  }

  private boolean isToGuess(String column) {
    return isWanted.test(column) && !own.contains(Names.fold(column));
  }

  void add(SourceConnection source) {
    StoredFiles files = source.files(known, notes);
    Set<String> partitions = folded(files.listing().partitionColumns());
    if (files.layouts().isEmpty()) {
      throw new InvalidInputException("all of its files are empty").at(source.toString());
    }
    Map<String, String> textColumns = new LinkedHashMap<>();
    for (Layout layout : files.layouts()) {
      checkSameTable(layout);
      kinds.putIfAbsent(layout.names(), layout);
      layouts.add(layout);
      Path file = layout.files().get(0).path();
      for (int i = 0; i < layout.names().size(); i++) {
        String name = layout.names().get(i);
        String key = Names.fold(name);
        if (name.isEmpty()) {
          notes.accept(file + ": left out a column that has no name");
          continue;
        }
        spellings.putIfAbsent(key, name);
        if (files.listing().format() == FileFormat.PARQUET) {
          Type type = layout.untyped().contains(name) ? Type.NULL : layout.types().get(i);
          stored.merge(key, new Typed(type, file), (a, b) -> wider(name, a, b));
        } else {
          textColumns.putIfAbsent(key, name);
        }
      }
    }
    for (String column : files.listing().partitionColumns()) {
      spellings.putIfAbsent(Names.fold(column), column);
      List<String> values =
          partitionValues.computeIfAbsent(Names.fold(column), unused -> new ArrayList<>());
      files.listing().files().forEach(file -> file.text(column).ifPresent(values::add));
    }
    if (textColumns.values().stream().anyMatch(this::isToGuess)) {
      csv.add(source, files, List.copyOf(textColumns.values()), this::isToGuess, known.isEmpty());
    }
    if (known.isEmpty()) {
      noteStoredTwice(files, partitions);
    }
  }

  private void noteStoredTwice(StoredFiles files, Set<String> partitions) {
    for (String column : partitions) {
      if (files.layouts().stream()
          .anyMatch(
              layout ->
                  folded(layout.names()).contains(column) && layout.files().get(0).has(column))) {
        note(column, "both folders and files have it; the value in the folder's name is read");
      }
    }
  }

  /**
   * Columns come and go in the parts that a program wrote. Other files that each have columns of
   * their own are more likely different tables in one folder.
   */
  private void checkSameTable(Layout layout) {
    Set<String> names = folded(keepIf(layout.names(), name -> !name.isEmpty()));
    Path file = layout.files().get(0).path();
    for (Layout other : kinds.values()) {
      Set<String> others = folded(keepIf(other.names(), name -> !name.isEmpty()));
      Path otherFile = other.files().get(0).path();
      boolean areParts = isPart(layout.files().get(0)) && isPart(other.files().get(0));
      boolean areDeclared = folded(known).containsAll(Sets.union(names, others));
      boolean isOneTable =
          names.containsAll(others)
              || others.containsAll(names)
              || ((areParts || areDeclared || !own.isEmpty())
                  && !Sets.intersection(names, others).isEmpty());
      if (!isOneTable) {
        throw new InvalidInputException(
                "its columns differ from those of "
                    + otherFile
                    + ", another part of table "
                    + table
                    + "; if they are different tables, name their folder itself, and if not, declare the table's columns")
            .at(file.toString());
      }
    }
  }

  private static boolean isPart(DataFile file) {
    return TableFinder.isPart(file.path()) || file.name().contains("=");
  }

  private Typed wider(String column, Typed one, Typed other) {
    if (!isToGuess(column)) {
      return one;
    }
    Type common =
        Widening.of(one.type, other.type)
            .orElseThrow(
                () ->
                    new InvalidInputException(
                            "column "
                                + column
                                + " is "
                                + other.type
                                + ", but "
                                + one.type
                                + " in "
                                + one.file
                                + "; to read both as text, declare it as varchar")
                        .at(other.file.toString()));
    if (common.isFloatingPoint()
        && (Widening.isExact(one.type) || Widening.isExact(other.type))
        && rounded.add(column)) {
      note(
          column,
          "is read as double, of which 15 digits are exact, since it is "
              + one.type
              + " in "
              + one.file
              + " and "
              + other.type
              + " in "
              + other.file);
    }
    return common.equals(one.type) ? one : new Typed(common, other.file);
  }

  /** Stored columns come first, and then those of the folders. Tells what is in doubt. */
  List<Declaration.Field> finish() {
    csv.report();
    List<Declaration.Field> fields = new ArrayList<>();
    Maps.filterValues(spellings, isWanted::test)
        .forEach(
            (key, name) -> {
              Typed typed = stored.get(key);
              if (typed != null || !own.contains(key)) {
                Type type =
                    typed == null
                        ? csv.typeOf(key)
                        : typed.type.equals(Type.NULL) ? Type.VARCHAR : typed.type;
                List<String> values = partitionValues.get(key);
                fields.add(
                    new Declaration.Field(
                        name, values == null ? type : partitionType(key, type, values), true));
              }
              noteWhereMissing(name);
            });
    return fields;
  }

  /** A type only if each value reads back as it is spelt, so that month=01 stays text. */
  private Type partitionType(String key, Type storedType, List<String> values) {
    boolean isAlsoRead =
        layouts.stream()
            .filter(layout -> folded(layout.names()).contains(key))
            .anyMatch(layout -> layout.files().stream().anyMatch(file -> !file.has(key)));
    Set<String> present = Set.copyOf(keepIf(values, v -> !v.equals(DataFile.DEFAULT_PARTITION)));
    return (isAlsoRead ? List.of(storedType) : PARTITION_TYPES)
        .stream()
            .filter(
                type -> !present.isEmpty() && present.stream().allMatch(v -> readsBack(v, type)))
            .findFirst()
            .orElse(Type.VARCHAR);
  }

  private static boolean readsBack(String text, Type type) {
    try {
      return type.toText(type.fromText(text)).equals(text);
    } catch (EvaluationException e) {
      return false;
    }
  }

  private void noteWhereMissing(String column) {
    List<DataFile> lacking =
        layouts.stream()
            .filter(layout -> !folded(layout.names()).contains(Names.fold(column)))
            .flatMap(layout -> layout.files().stream())
            .filter(file -> !file.has(column))
            .toList();
    if (!lacking.isEmpty()) {
      note(
          column,
          "is NULL in the files that lack it, "
              + lacking.size()
              + " of "
              + layouts.stream().mapToInt(layout -> layout.files().size()).sum()
              + ", such as "
              + lacking.get(0).path());
    }
  }

  private void note(String column, String text) {
    notes.accept("table " + table + ", column " + column + ": " + text);
  }
}
