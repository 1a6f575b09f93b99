package dev.shardplan.jdbc;

import static dev.shardplan.algebra.Immutables.mapAll;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.catalog.Table;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.sql.writer.Dialect;
import dev.shardplan.sql.writer.SqlText;
import dev.shardplan.sql.writer.StoredTable;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A CSV file. DuckDB splits it into text cells, and each is checked before it is cast: by itself
 * DuckDB would read 1.5 as the integer 2, and 01/02/03 as a date in the year 1.
 *
 * @param delimiter null to take it from the header
 * @param nullText what an unquoted cell holds for NULL
 */
record CsvFile(Path file, @Nullable String delimiter, boolean hasHeader, String nullText)
    implements Storage {
  private static final ImmutableList<String> DELIMITERS = ImmutableList.of(",", ";", "\t", "|");
  private static final String DATE = "\\d{4}-\\d\\d?-\\d\\d?";

  /** What a cell of some type must look like, and an example of it. */
  private record Form(String pattern, String example) {}

  @Override
  public StoredTable inspect(Connection connection, List<Table.Attribute> columns)
      throws SQLException {
    FileTables.checkExists(file);
    List<String> declared = mapAll(columns, Table.Attribute::name);
    List<String> delimiters = delimiter == null ? DELIMITERS : List.of(delimiter);
    CsvHeader header =
        hasHeader
            ? CsvHeader.find(file, delimiters, declared)
            : new CsvHeader(0, delimiters.get(0), declared, false);
    List<SqlText> values =
        mapAll(
            columns,
            column ->
                value(
                    content(header, StoredColumn.indexOf("column", column.name(), header.names())),
                    column));
    return new StoredTable(
        rows(header, columns.stream().allMatch(Table.Attribute::nullable)), values::get);
  }

  private static SqlText content(CsvHeader header, int index) {
    return header.isSpaced() && index > 0
        ? SqlText.of("regexp_replace(NULLIF(%s, ' '), '^ ', '')", cell(index))
        : cell(index);
  }

  /** The names of the columns. Those that are known show which line holds them. */
  List<String> header(List<String> known, Consumer<String> notes) throws SQLException {
    FileTables.checkExists(file);
    if (!hasHeader) {
      return known;
    }
    List<String> delimiters = delimiter == null ? DELIMITERS : List.of(delimiter);
    CsvHeader header =
        CsvHeader.find(
            file, delimiters, known.isEmpty() ? CsvHeader.guess(file, delimiters) : known);
    if (header.linesAbove() > 0 && known.isEmpty()) {
      notes.accept(
          file
              + ": took line "
              + (header.linesAbove() + 1)
              + " for the header, and skipped what is above it");
    }
    return header.names();
  }

  private static SqlText cell(int index) {
    return SqlText.name("cell" + index);
  }

  /** A line of empty cells is a row of NULLs if the table can have one, and otherwise a gap. */
  private SqlText rows(CsvHeader header, boolean keepsEmptyRows) {
    List<SqlText> cells =
        IntStream.range(0, header.names().size()).mapToObj(CsvFile::cell).toList();
    SqlText numbered =
        SqlText.of(
            "(SELECT row_number() OVER () AS \"row\", * FROM read_csv(%s, columns = {%s}, delim = %s, header = %s, skip = %s, nullstr = %s, auto_detect = false, strict_mode = true, hive_partitioning = false, quote = '\"', escape = '\"', allow_quoted_nulls = false))",
            FileTables.asPattern(file),
            SqlText.join(", ", mapAll(cells, cell -> SqlText.of("%s: 'VARCHAR'", cell))),
            SqlText.parameter(header.delimiter()),
            SqlText.parameter(hasHeader),
            SqlText.parameter((long) header.linesAbove()),
            SqlText.parameter(nullText));
    return keepsEmptyRows
        ? numbered
        : SqlText.of(
            "(FROM %s WHERE COALESCE(%s) IS NOT NULL)", numbered, SqlText.join(", ", cells));
  }

  private static SqlText value(SqlText cell, Table.Attribute column) {
    Type type = column.type();
    if (type.isText() || type.equals(Type.OPAQUE)) {
      return cell;
    }
    SqlText text = SqlText.of("trim(%s, ' ')", cell);
    if (!Dialect.DUCKDB.has(type)) {
      return SqlText.of("NULLIF(%s, '')", text);
    }
    Form form = formOf(type);
    SqlText converted = SqlText.of("TRY_%s", Dialect.DUCKDB.cast(text, type));
    SqlText complaint =
        SqlText.of(
            "error('row ' || \"row\" || %s || left(%s, 60) || %s)",
            SqlText.parameter(", column " + column.name() + ": \""),
            cell,
            SqlText.parameter(
                "\" does not fit " + type + ", whose values are written as " + form.example));
    return SqlText.of(
        "CASE WHEN regexp_full_match(%s, %s) THEN COALESCE(%s, %s) WHEN %s <> '' THEN %s END",
        text, SqlText.parameter(form.pattern), converted, complaint, text, complaint);
  }

  private static Form formOf(Type type) {
    return switch (type.kind()) {
      case BOOLEAN -> new Form("(?i)true|false|t|f|yes|no|y|n|1|0", "true or false");
      case DECIMAL -> {
        String fraction = "\\d{0," + type.scale() + "}0*";
        yield new Form(
            "[+-]?(\\d+(\\." + fraction + ")?|\\." + fraction + ")",
            BigDecimal.ONE.setScale(type.scale(), RoundingMode.UNNECESSARY).toPlainString());
      }
      case DOUBLE ->
          new Form(
              "(?i)[+-]?((\\d+\\.?\\d*|\\.\\d+)(e[+-]?\\d+)?|inf|infinity|nan)", "1234.5 or 1.2e3");
      case DATE -> new Form(DATE + "([ T]00:00(:00(\\.0+)?)?)?", "2024-12-31");
      case TIMESTAMP ->
          new Form(
              DATE + "([ T]\\d\\d?:\\d\\d(:\\d\\d(\\.\\d{1,6}0*)?Z?)?)?", "2024-12-31 23:59:59");
      default -> new Form("[+-]?\\d+(\\.0+)?", "1234");
    };
  }

  @Override
  public String toString() {
    return file.toString();
  }
}
