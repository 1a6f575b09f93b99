package dev.shardplan.jdbc.analyze;

import static dev.shardplan.algebra.Immutables.mapAll;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.jdbc.SourceConnection;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds tables among files. A file is a table; so is a folder of parts, which are its shards. */
final class FileCatalog {
  private static final Pattern DATA =
      Pattern.compile("(?i)([^._].*)\\.(?:(?:csv|tsv)(?:\\.gz)?|parquet|parq|pq)");
  private static final Pattern PART = Pattern.compile("(?i)(part|data)[-_.]\\d.*");

  private final Scratch scratch;
  private final StateDraft draft;
  private final Analyzer.Listener listener;

  FileCatalog(Scratch scratch, StateDraft draft, Analyzer.Listener listener) {
    this.scratch = scratch;
    this.draft = draft;
    this.listener = listener;
  }

  static Path existing(String path) {
    // It is not repeated, since it may hold a password.
    if (path.contains("://")) {
      throw new InvalidInputException("a URL must start with jdbc:postgresql: or jdbc:duckdb:");
    }
    try {
      if (Files.exists(Path.of(path))) {
        return Path.of(path);
      }
    } catch (InvalidPathException e) {
      throw new InvalidInputException("not a valid path: " + e.getReason());
    }
    throw new InvalidInputException("no such file or folder").at(path);
  }

  void read(List<Path> paths) {
    for (Path path : paths) {
      if (!Files.isDirectory(path)) {
        declare(tableName(path), List.of(path));
        continue;
      }
      List<Path> files = dataFiles(path);
      if (files.isEmpty()) {
        throw new InvalidInputException("the folder holds no CSV or Parquet file")
            .at(path.toString());
      }
      Map<Path, List<Path>> byEntry =
          files.stream()
              .collect(
                  Collectors.groupingBy(
                      file -> path.resolve(path.relativize(file).getName(0)),
                      LinkedHashMap::new,
                      Collectors.toList()));
      if (byEntry.keySet().stream()
          .allMatch(
              entry ->
                  isPartition(entry) || PART.matcher(entry.getFileName().toString()).matches())) {
        declare(tableName(path), files);
      } else {
        byEntry.forEach((entry, parts) -> declare(tableName(entry), parts));
      }
    }
  }

  private static boolean isPartition(Path entry) {
    return Files.isDirectory(entry) && entry.getFileName().toString().contains("=");
  }

  /** Writers keep unfinished work under names that start with a dot or an underscore. */
  private static List<Path> dataFiles(Path folder) {
    try (Stream<Path> files = Files.walk(folder, FileVisitOption.FOLLOW_LINKS)) {
      return files
          .filter(
              file ->
                  Files.isRegularFile(file)
                      && DATA.matcher(file.getFileName().toString()).matches()
                      && Iterables.all(
                          folder.relativize(file), name -> !name.toString().matches("[._].*")))
          .sorted()
          .toList();
    } catch (IOException | UncheckedIOException e) {
      throw new InvalidInputException("cannot list the folder: " + e.getMessage())
          .at(folder.toString());
    }
  }

  private static String tableName(Path path) {
    String name = String.valueOf(path.toAbsolutePath().normalize().getFileName());
    // A dot would start a schema.
    return name.replaceFirst("(?i)\\.\\w+(\\.gz)?$", "").replace('.', '_');
  }

  private void declare(String name, List<Path> files) {
    listener.progress(0, 1, "looking at " + name);
    if (files.stream().anyMatch(file -> isPartition(file.toAbsolutePath().resolveSibling("")))) {
      listener.note("table " + name + ": values in the names of folders are not read as columns");
    }
    Declaration table = new Declaration(name);
    List<String> known =
        draft
            .find(name)
            .map(
                json ->
                    mapAll(
                        ImmutableList.copyOf(json.get("columns")),
                        column -> column.get("name").asText()))
            .orElse(ImmutableList.of());
    CsvTypes csv = new CsvTypes(known, listener::note);
    Map<String, Type> columns = new LinkedHashMap<>();
    Set<String> names = null;
    for (Path file : files) {
      ObjectNode source =
          draft.asWritten(name, Json.typed("file").put("path", scratch.relative(file)));
      table.sources.add(source);
      try (SourceConnection part = scratch.open(source, name)) {
        Map<String, Type> own = part.isCsv() ? csv.add(part) : part.parquetColumns();
        if (names != null && !names.equals(own.keySet())) {
          throw new InvalidInputException(
                  "its columns differ from those of "
                      + files.get(0)
                      + ", another part of table "
                      + name
                      + "; if they are different tables, name their folder itself")
              .at(file.toString());
        }
        names = own.keySet();
        own.forEach(
            (column, type) ->
                columns.merge(
                    column,
                    type,
                    (before, now) -> part.isCsv() ? now : before.commonWith(now).orElse(before)));
      }
    }
    csv.report(name);
    columns.forEach((column, type) -> table.columns.add(new Declaration.Field(column, type, true)));
    draft.declare(table);
  }
}
