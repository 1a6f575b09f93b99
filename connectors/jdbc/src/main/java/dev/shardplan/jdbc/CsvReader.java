package dev.shardplan.jdbc;

import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.catalog.Table;
import dev.shardplan.cluster.files.DataFile;
import dev.shardplan.jdbc.CsvOptions.Compression;
import dev.shardplan.sql.writer.SqlText;
import dev.shardplan.sql.writer.StoredTable;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Groups CSV files by their headers. DuckDB splits them into text cells. */
final class CsvReader {
  private final CsvOptions options;
  private final Consumer<String> notes;
  private final List<String> names;

  /** Files that begin with the same lines, down to the header, have the same header. */
  private final Map<List<String>, CsvHeader> seen = new LinkedHashMap<>();

  private CsvReader(CsvOptions options, List<String> declared, Consumer<String> notes) {
    this.options = options;
    this.notes = notes;
    this.names = new ArrayList<>(declared);
  }

  /**
   * @param declared the stored columns, which show where a header is; if none, the first file's
   *     header is guessed
   */
  static List<FileGroup> groups(
      Connection connection,
      List<DataFile> files,
      CsvOptions options,
      List<String> declared,
      Consumer<String> notes)
      throws SQLException {
    CsvReader reader = new CsvReader(options, declared, notes);
    Map<Layout, List<DataFile>> groups = new LinkedHashMap<>();
    for (DataFile file : files) {
      try {
        CsvLines lines = CsvLines.read(connection, file, options);
        // Writers leave an empty part, with no header, for a task that had no rows.
        if (file.name().isEmpty() || !lines.lines().isEmpty()) {
          Layout layout =
              new Layout(reader.header(file, lines), options.compressionOf(file.path()));
          groups.computeIfAbsent(layout, unused -> new ArrayList<>()).add(file);
        }
      } catch (InvalidInputException e) {
        throw file.locate(e);
      }
    }
    return mapAll(groups.entrySet(), group -> new Group(group.getValue(), group.getKey(), options));
  }

  private CsvHeader header(DataFile file, CsvLines lines) {
    if (!options.hasHeader) {
      return withoutHeader(lines);
    }
    List<String> text = lines.lines();
    for (Map.Entry<List<String>, CsvHeader> known : seen.entrySet()) {
      if (text.subList(0, Math.min(text.size(), known.getKey().size())).equals(known.getKey())) {
        return known.getValue();
      }
    }
    if (names.isEmpty()) {
      names.addAll(
          keepIf(
              CsvHeaderGuess.names(lines, note -> notes.accept(file.path() + ": " + note)),
              name -> !name.isEmpty()));
    }
    CsvHeader header = CsvHeader.find(lines, names);
    seen.put(
        text.subList(0, lines.checkSkipped(header.linesAbove() + 1, header.delimiter())), header);
    return header;
  }

  private CsvHeader withoutHeader(CsvLines lines) {
    String delimiter = options.delimiters.get(0);
    if (options.linesToSkip() > 0) {
      lines.checkSkipped(options.linesToSkip(), delimiter);
    }
    if (names.isEmpty()) {
      int width =
          lines.rows(delimiter).stream()
              .skip(options.linesToSkip())
              .mapToInt(row -> row.cells().size())
              .max()
              .orElseThrow(() -> new InvalidInputException("the file is empty"));
      IntStream.rangeClosed(1, width).forEach(i -> names.add("column" + i));
    }
    return new CsvHeader(options.linesToSkip(), delimiter, List.copyOf(names), false);
  }

  private record Layout(CsvHeader header, Compression compression) {}

  private record Group(List<DataFile> files, Layout layout, CsvOptions options)
      implements FileGroup {
    @Override
    public List<String> names() {
      return layout.header.names();
    }

    @Override
    public StoredTable read(List<Table.Attribute> columns) {
      List<SqlText> values =
          mapAll(
              columns,
              column ->
                  options.cells.value(
                      content(StoredColumn.indexOf("column", column.name(), names())),
                      column,
                      place()));
      return new StoredTable(
          rows(columns.stream().allMatch(Table.Attribute::nullable)), values::get);
    }

    /** DuckDB cannot number the rows of each of several files. */
    private SqlText place() {
      if (files.size() > 1) {
        return FileGroup.ofFile(files, DataFile::name);
      }
      String name = files.get(0).name();
      return SqlText.of(
          "%s || \"row\"", SqlText.parameter(name.isEmpty() ? "row " : name + ": row "));
    }

    private SqlText content(int index) {
      return layout.header.isSpaced() && index > 0
          ? SqlText.of("regexp_replace(NULLIF(%s, ' '), '^ ', '')", cell(index))
          : cell(index);
    }

    private static SqlText cell(int index) {
      return SqlText.name("cell" + index);
    }

    /** A line of empty cells is a row of NULLs if the table can have one, and otherwise a gap. */
    private SqlText rows(boolean keepsEmptyRows) {
      List<SqlText> cells = IntStream.range(0, names().size()).mapToObj(Group::cell).toList();
      SqlText all =
          SqlText.of(
              "(SELECT %sfile_index AS %s, * FROM read_csv(%s, columns = {%s}, %s, %s))",
              SqlText.of(files.size() > 1 ? "" : "row_number() OVER () AS \"row\", "),
              FILE_INDEX,
              FileGroup.paths(files),
              SqlText.join(", ", mapAll(cells, cell -> SqlText.of("%s: 'VARCHAR'", cell))),
              options.forLines(layout.compression),
              options.forCells(layout.header));
      return keepsEmptyRows
          ? all
          : SqlText.of("(FROM %s WHERE COALESCE(%s) IS NOT NULL)", all, SqlText.join(", ", cells));
    }
  }
}
