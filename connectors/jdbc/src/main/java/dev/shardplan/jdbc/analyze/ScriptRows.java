package dev.shardplan.jdbc.analyze;

import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Ascii;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.ShardplanException;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.jdbc.CopyText;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The rows that scripts list, in a temporary CSV file for each table, where they are analyzed as
 * any file's are. Each character of a cell stands for one byte.
 */
final class ScriptRows implements AutoCloseable {
  /** What DuckDB takes unless it is told more. */
  private static final int USUAL_LINE = 2_000_000;

  /** Stands for a value that only a database could compute. It is no byte, so no cell has it. */
  private static final String UNKNOWN = "\uFFFD";

  private final Scratch scratch;
  private final Map<CreatedTable, TableFile> files = new HashMap<>();
  private @Nullable Sink latest;

  /** The rows of one table. */
  private final class TableFile {
    final Path path = scratch.temporary("rows" + files.size() + ".csv");
    final List<CreatedTable.Column> columns;
    long rows;
    long longestLine;

    final List<Type> types;
    final Set<String> unknown = new LinkedHashSet<>();

    /** Why the file does not hold all rows. */
    @Nullable String gap;

    @Nullable Writer writer;

    TableFile(CreatedTable table) {
      columns = table.columns();
      types = mapAll(columns, column -> column.type().get());
    }

    void add(@Nullable String[] cells, int[] places) {
      rows++;
      if (gap != null) {
        return;
      }
      StringBuilder line = new StringBuilder();
      for (int i = 0; i < places.length; i++) {
        String cell = places[i] < 0 ? UNKNOWN : cells[places[i]];
        if (cell != null && (cell.equals(UNKNOWN) || isBeyond(cell, types.get(i)))) {
          unknown.add(columns.get(i).name());
          cell = null;
        }
        line.append(i == 0 ? "" : ",");
        line.append(cell == null ? "\\N" : '"' + cell.replace("\"", "\"\"") + '"');
      }
      longestLine = Math.max(longestLine, line.length());
      try {
        if (writer == null) {
          writer =
              Files.newBufferedWriter(
                  path, ISO_8859_1, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
        }
        writer.append(line).append('\n');
      } catch (IOException e) {
        throw failure(e);
      }
    }

    void close() {
      try {
        if (writer != null) {
          writer.close();
          writer = null;
        }
      } catch (IOException e) {
        throw failure(e);
      }
    }
  }

  /** Takes the rows of a statement, for its table and all others in which they show. */
  final class Sink {
    private final CreatedTable table;
    private final List<String> listed;
    private final List<CreatedTable.Column> known;
    private final List<String> names;
    private final boolean[] isBinary;

    /** For each file, where each of its columns stands in a row of the statement. */
    private final Map<TableFile, int[]> targets = new LinkedHashMap<>();

    private Sink(CreatedTable table, List<String> listed) {
      this.table = table;
      this.listed = listed;
      known = table.columns();
      names =
          mapAll(listed.isEmpty() ? mapAll(known, CreatedTable.Column::name) : listed, Names::fold);
      isBinary = new boolean[names.size()];
      for (CreatedTable.Column column : known) {
        int place = names.indexOf(Names.fold(column.name()));
        if (place >= 0) {
          // MySQL writes bits and geometries, which are opaque, as raw bytes too.
          Type.Kind kind = column.type().get().kind();
          isBinary[place] = kind == Type.Kind.BYTEA || kind == Type.Kind.OPAQUE;
        }
      }
      table.expectRows();
      for (CreatedTable target : keepIf(table.showing(), other -> other.whole() == other)) {
        TableFile file = files.computeIfAbsent(target, TableFile::new);
        targets.put(
            file,
            file.columns.stream()
                .mapToInt(column -> names.indexOf(Names.fold(column.name())))
                .toArray());
      }
    }

    /** A line in the text format of COPY. */
    void addLine(String line) {
      add(CopyText.cells(line));
    }

    /** The values of a row of INSERT. */
    void addValues(List<Clause> values, boolean isMySql) {
      @Nullable String[] cells = new String[values.size()];
      for (int i = 0; i < Math.min(cells.length, names.size()); i++) {
        Clause value = values.get(i);
        cells[i] = value.take("NULL") ? null : constant(value, isMySql && isBinary[i]);
        if (!value.isEmpty() && !value.isAt("::")) {
          cells[i] = UNKNOWN;
        }
      }
      add(cells);
    }

    private void add(@Nullable String[] cells) {
      targets.forEach(
          (file, places) -> {
            if (cells.length != names.size()) {
              file.gap = "a row does not have one value for each column";
            }
            file.add(cells, places);
          });
    }
  }

  ScriptRows(Scratch scratch) {
    this.scratch = scratch;
  }

  private static ShardplanException failure(IOException cause) {
    return new ShardplanException(
        "cannot keep the script's rows in the folder for temporary files: " + cause.getMessage(),
        cause);
  }

  /** Whether this is one of the values that databases have and Shardplan's types lack. */
  private static boolean isBeyond(String cell, Type type) {
    return type.isPointInTime()
        ? cell.endsWith("infinity")
            || cell.endsWith(" BC")
            || cell.startsWith("0000-")
            || cell.startsWith("-00", 4)
            || cell.startsWith("-00", 7)
        : type.kind() == Type.Kind.DECIMAL && (cell.equals("NaN") || cell.endsWith("Infinity"));
  }

  /** Passes a literal and gives its text. */
  private static String constant(Clause value, boolean isRawBinary) {
    if (value.peek(1).isText()
        && (value.peek(0).text().startsWith("_") || value.peek(0).isAny("N", "B"))) {
      value.next();
    }
    Token first = value.peek(0);
    if (first.isText()) {
      String text = value.next().value();
      return isRawBinary ? "\\x" + HexFormat.of().formatHex(text.getBytes(ISO_8859_1)) : text;
    }
    if (first.text().startsWith("0x")) {
      return "\\x" + value.next().text().substring(2);
    }
    if (first.isAny("TRUE", "FALSE")) {
      return value.next().text();
    }
    String number = value.take("-") ? "-" : "";
    if (value.peek(0).kind() != Token.Kind.NUMBER) {
      return UNKNOWN;
    }
    number += value.next().text();
    // The sign of an exponent is a token of its own.
    return Ascii.toLowerCase(number).endsWith("e")
        ? number + value.next().text() + value.next().text()
        : number;
  }

  /** With no columns listed, a row has all of the table's. */
  Sink into(CreatedTable table, List<String> columns) {
    if (latest == null
        || latest.table != table
        || !latest.listed.equals(columns)
        || !latest.known.equals(table.columns())) {
      close();
      latest = new Sink(table, columns);
    }
    return latest;
  }

  /** Closes the files, which stay for as long as the scratch database. */
  @Override
  public void close() {
    if (latest != null) {
      latest.targets.keySet().forEach(TableFile::close);
    }
  }

  /** What there is of a table's rows; empty if the scripts do not say. */
  Optional<ListedRows> of(CreatedTable table, String name) {
    if (!table.listsRows() || table.hasLostCount()) {
      return Optional.empty();
    }
    TableFile file = files.get(table);
    if (file == null || file.rows == 0) {
      return Optional.of(new ListedRows(name, 0, null, null, Set.of()));
    }
    String gap =
        file.columns.size() == table.columns().size()
            ? file.gap
            : "a column is added after its rows";
    ObjectNode source =
        Json.typed("file")
            .put("path", file.path.toString())
            .put("header", false)
            .put("delimiter", ",")
            .put("null", "\\N");
    if (file.longestLine >= USUAL_LINE) {
      source.put("maxLineSize", file.longestLine + 2);
    }
    return Optional.of(
        new ListedRows(name, file.rows, gap == null ? source : null, gap, file.unknown));
  }
}
