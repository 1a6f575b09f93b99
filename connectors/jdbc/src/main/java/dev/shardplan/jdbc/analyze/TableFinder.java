package dev.shardplan.jdbc.analyze;

import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.base.CharMatcher;
import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.Names;
import dev.shardplan.cluster.files.FileFormat;
import dev.shardplan.cluster.files.FileSource;
import dev.shardplan.cluster.files.Folders;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Tells by names alone which files and folders are tables, and which folders hold several. */
final class TableFinder {
  /** The names that Spark, DuckDB, Hive, Trino and Arrow give to the parts of a table. */
  private static final Pattern PART =
      Pattern.compile("(?i)((part|data)[-_.]\\d|\\d{6}_\\d|\\d{8}_\\d{6}_\\d|\\p{XDigit}{32}).*");

  /** Such as the folders of 2024/12/31. */
  private static final Pattern DATE_PART = Pattern.compile("\\d[-\\d_]*");

  private static final Pattern ENDING = Pattern.compile("(?i)\\.\\w+(\\.gz|\\.zst)?$");

  /** A table, and the file, folder or glob that holds its rows. */
  record Found(String name, Path path) {}

  private final Predicate<Found> isKnown;
  private final boolean hasFormat;
  private final Consumer<String> notes;
  private final List<Found> found = new ArrayList<>();

  /**
   * @param isKnown whether the state already takes a folder for one table
   * @param hasFormat whether the format is given, so that files need no extension
   */
  TableFinder(Predicate<Found> isKnown, boolean hasFormat, Consumer<String> notes) {
    this.isKnown = isKnown;
    this.hasFormat = hasFormat;
    this.notes = notes;
  }

  static boolean isPart(Path file) {
    return PART.matcher(nameOf(file)).matches();
  }

  List<Found> find(Path path) {
    found.clear();
    if (FileSource.isGlob(path)) {
      found.add(new Found(globName(path), path));
    } else if (Files.isDirectory(path)) {
      visit(path, true);
    } else {
      found.add(new Found(tableName(path), path));
    }
    if (found.isEmpty()) {
      throw new InvalidInputException(
              "the folder holds no file with the extension of CSV or Parquet; for others, set \"format\" (--file-option format=csv)")
          .at(path.toString());
    }
    return mapAll(found, this::distinguished);
  }

  /**
   * In the folder that was named each file is a table, unless they are named as parts. Further down
   * a folder is a table, unless it holds only other tables' folders.
   */
  private void visit(Path folder, boolean isTop) {
    List<Path> entries = Folders.entries(folder);
    Found whole = new Found(tableName(folder), folder);
    if (entries.stream()
        .anyMatch(
            entry -> Folders.isPartition(entry) && Files.isDirectory(entry) && holdsData(entry))) {
      found.add(whole);
      return;
    }
    List<Path> data = keepIf(entries, this::holdsData);
    if (!data.isEmpty()
        && (isKnown.test(whole)
            || data.stream().allMatch(TableFinder::isPiece)
            || (!isTop && !data.stream().allMatch(Files::isDirectory)))) {
      found.add(whole);
      return;
    }
    for (Path entry : entries) {
      if (!data.contains(entry)) {
        noteLeftOut(entry);
      } else if (Files.isDirectory(entry)) {
        visit(entry, false);
      } else {
        found.add(new Found(tableName(entry), entry));
      }
    }
  }

  private static boolean isPiece(Path entry) {
    return isPart(entry)
        || (Files.isDirectory(entry) && DATE_PART.matcher(nameOf(entry)).matches());
  }

  private boolean holdsData(Path entry) {
    if (Files.isDirectory(entry)) {
      return Folders.entries(entry).stream().anyMatch(this::holdsData);
    }
    return FileFormat.of(entry).isPresent() || isPart(entry) || (hasFormat && !isOurs(entry));
  }

  /** A cluster state or a schema, which often lie beside the data. */
  private static boolean isOurs(Path file) {
    return Names.fold(nameOf(file)).matches(".*\\.sql|cluster.*\\.json");
  }

  private void noteLeftOut(Path entry) {
    if (Files.isDirectory(entry)) {
      notes.accept(entry + ": left out, since no file in it is named as CSV or Parquet");
    } else if (!isOurs(entry)) {
      notes.accept(
          entry
              + ": left out, since it is not named as CSV or Parquet; to read it, name it, and set \"format\" (--file-option format=csv)");
    }
  }

  /**
   * A table's folder, or a glob of its data files if it also holds others, or the cluster state.
   * Files with no extension can be told from nothing else, so their folder stays as it is.
   */
  Path withoutStrays(Path folder, Path stateDirectory) {
    List<Path> files = filesBelow(folder);
    Predicate<Path> isStray = file -> FileFormat.of(file).isEmpty() && (!hasFormat || isOurs(file));
    List<Path> strays = keepIf(files, isStray);
    List<String> endings =
        files.stream()
            .filter(isStray.negate())
            .map(
                file ->
                    ENDING
                        .matcher(nameOf(file))
                        .results()
                        .findFirst()
                        .map(MatchResult::group)
                        .orElse(""))
            .distinct()
            .toList();
    boolean holdsState =
        stateDirectory.toAbsolutePath().normalize().startsWith(folder.toAbsolutePath().normalize());
    if ((strays.isEmpty() && !holdsState)
        || endings.contains("")
        || strays.stream().anyMatch(file -> isPart(file) && !nameOf(file).contains("."))
        || endings.isEmpty()) {
      return folder;
    }
    strays.forEach(this::noteLeftOut);
    return folder.resolve(
        "**/*" + (endings.size() == 1 ? endings.get(0) : "{" + String.join(",", endings) + "}"));
  }

  static List<Path> filesBelow(Path folder) {
    return Folders.entries(folder).stream()
        .flatMap(entry -> Files.isDirectory(entry) ? filesBelow(entry).stream() : Stream.of(entry))
        .toList();
  }

  /** Tables of one name in different folders stand under those folders' names, as schemas. */
  private Found distinguished(Found table) {
    List<Found> namesakes =
        keepIf(found, other -> Names.fold(other.name).equals(Names.fold(table.name)));
    if (namesakes.size() == 1) {
      return table;
    }
    Path folder = table.path.resolveSibling("");
    for (Found other : namesakes) {
      if (!other.equals(table) && other.path.resolveSibling("").equals(folder)) {
        throw new InvalidInputException(
            table.path
                + " and "
                + other.path
                + " would both be the table "
                + table.name
                + "; analyze only one of them");
      }
    }
    return new Found(tableName(folder) + "." + table.name, table.path);
  }

  /** The word that the pattern starts with, as in orders-*.csv, or else its folder's name. */
  private static String globName(Path glob) {
    Path base = FileSource.baseOf(glob);
    String step = glob.toAbsolutePath().getName(base.getNameCount()).toString();
    String word =
        CharMatcher.anyOf("-_. 0123456789").trimTrailingFrom(step.replaceFirst("[*?\\[{].*", ""));
    return word.matches("(?i)|part|data|.*=") ? tableName(base) : word.replace('.', '_');
  }

  private static String tableName(Path path) {
    // A dot would start a schema.
    return ENDING
        .matcher(nameOf(path.toAbsolutePath().normalize()))
        .replaceFirst("")
        .replace('.', '_');
  }

  private static String nameOf(Path path) {
    return String.valueOf(path.getFileName());
  }
}
