package dev.shardplan.jdbc.analyze;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import dev.shardplan.algebra.type.Type;
import dev.shardplan.jdbc.SourceConnection;
import dev.shardplan.jdbc.StoredFiles;
import dev.shardplan.sql.writer.SqlText;
import dev.shardplan.sql.writer.StoredTable;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Counts what the cells of a CSV source look like, in one pass over all of them. */
final class CellCensus {
  private static final String DATE_AND_TIME =
      "\\d{4}-\\d\\d?-\\d\\d?[ T]\\d\\d?:\\d\\d(:\\d\\d(\\.\\d{1,6}0*)?)?";

  /** What a cell can look like. It has the first form that matches. */
  enum Form {
    WHOLE("-?(0|[1-9]\\d*)"),
    THOUSANDS_OR_FRACTION("-?[1-9]\\d?\\d?\\.\\d\\d\\d"),
    WHOLE_WITH_POINT("-?(0|[1-9]\\d*)\\.0+"),
    FRACTION("-?(0|[1-9]\\d*)?\\.\\d+"),
    EXPONENT("-?\\d(\\.\\d+[eE][+-]?|[eE][+-])\\d\\d?"),
    DATE("\\d{4}-\\d\\d?-\\d\\d?"),
    TIMESTAMP(DATE_AND_TIME),
    IN_UTC(DATE_AND_TIME + "Z"),
    WITH_OFFSET(DATE_AND_TIME + " ?([+-]\\d\\d(:?\\d\\d)?|UTC)"),
    TIME("\\d\\d?:\\d\\d:\\d\\d(\\.\\d{1,6}0*)?"),
    UUID("[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}"),
    BOOLEAN("(?i)true|false"),
    CODE("0\\d+"),
    MARKER("(?i)null|none|nil|nan|n/?a|#n/a|\\\\n|-"),
    LOCAL_DATE(
        "(?i)(\\d{1,4}[-./,]\\d\\d?[-./,]\\d{2,4}|(\\d\\d?[- ])?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\\.?[- ](\\d\\d?,? )?\\d{2,4})([ T]\\d.*)?"),
    LOCAL_NUMBER(
        "[-+(\\x{2212}]?(\\p{Sc} ?)?-?\\d[\\d.,'\\x{2019}\\p{Zs}]*([eE][+-]?\\d+)?(\\p{Zs}?[\\p{Sc}\\x25)-])?"),
    BLANK(""),
    TEXT("(?s).*");

    private final String pattern;

    Form(String pattern) {
      this.pattern = pattern;
    }
  }

  /**
   * The cells of one form in one column.
   *
   * @param spaced how many start or end with a space
   * @param padded one whose fraction ends in a zero that its value does not need
   */
  record Cells(
      long count,
      long spaced,
      int wholeDigits,
      int fewestFractionDigits,
      int fractionDigits,
      String example,
      @Nullable String padded) {
    Cells and(Cells other) {
      return new Cells(
          count + other.count,
          spaced + other.spaced,
          Math.max(wholeDigits, other.wholeDigits),
          Math.min(fewestFractionDigits, other.fewestFractionDigits),
          Math.max(fractionDigits, other.fractionDigits),
          example,
          padded == null ? other.padded : padded);
    }
  }

  private final SourceConnection source;
  private final StoredFiles files;
  private final StoredTable stored;

  /** One for each column, and a last one that has a blank cell for each line of empty cells. */
  private final List<Map<Form, Cells>> counts;

  /** All stored columns are named, since they show where a header is, or stand for it. */
  CellCensus(
      SourceConnection source, StoredFiles files, List<String> names, Predicate<String> isCounted) {
    this.source = source;
    this.files = files;
    stored = source.inspect(mapAll(names, name -> new Declaration.Field(name, Type.VARCHAR, true)));
    counts =
        Stream.<Map<Form, Cells>>generate(() -> new EnumMap<>(Form.class))
            .limit(names.size() + 1L)
            .toList();
    source.forEach(
        query(
            IntStream.range(0, names.size())
                .mapToObj(
                    i ->
                        isCounted.test(names.get(i))
                            ? stored.column().apply(i)
                            : SqlText.of("NULL::VARCHAR"))
                .toList()),
        row ->
            counts
                .get(Integer.parseInt(row.get(0)) - 1)
                .put(
                    Form.valueOf(row.get(1)),
                    new Cells(
                        Long.parseLong(row.get(2)),
                        Long.parseLong(row.get(3)),
                        Integer.parseInt(row.get(4)),
                        Integer.parseInt(row.get(5)),
                        Integer.parseInt(row.get(6)),
                        row.get(7),
                        row.get(8))));
  }

  /**
   * Each cell is reduced to its shape first, which leaves few to try the patterns on. The shape
   * would hide that 25:61:00 is no time.
   */
  private SqlText query(List<SqlText> cells) {
    return SqlText.of(
        """
        SELECT i, CASE %s END AS form, sum(n), sum(spaced), max(length(regexp_extract(shape, '\\d+'))),
          coalesce(min(nullif(length(regexp_extract(shape, '\\.(\\d+)', 1)), 0)), 99),
          max(length(regexp_extract(shape, '\\.(\\d+)', 1))), min(example),
          min(example) FILTER (regexp_matches(shape, '\\.\\d*1\\d*0$'))
        FROM (SELECT i, count(*) AS n, count(*) FILTER (length(cell) < length(whole)) AS spaced, min(left(cell, 60)) AS example,
            CASE WHEN contains(plain, ':') AND regexp_matches(plain, '^(2[4-9]|[3-9]\\d):|^\\d\\d?(:\\d\\d)?:[6-9]') THEN 'x'
              ELSE left(translate(plain, '23456789', '11111111'), 48) END AS shape
          FROM (SELECT i, whole, trim(whole, ' ') AS cell, %s AS plain
            FROM (SELECT unnest(cells) AS whole, generate_subscripts(cells, 1) AS i
              FROM (SELECT [%s, CASE WHEN COALESCE(%s) IS NULL THEN '' END] AS cells FROM %s))
            WHERE whole IS NOT NULL)
          GROUP BY i, shape)
        GROUP BY ALL
        """,
        SqlText.join(
            " ",
            mapAll(
                List.of(Form.values()),
                form ->
                    SqlText.of(
                        "WHEN regexp_full_match(shape, %s) THEN '" + form + "'",
                        SqlText.parameter(form.pattern)))),
        files.plain(SqlText.of("cell")),
        SqlText.join(", ", cells),
        SqlText.join(", ", mapAll(cells, cell -> SqlText.of("NULLIF(trim(%s, ' '), '')", cell))),
        stored.from());
  }

  Map<Form, Cells> of(int column) {
    return counts.get(column);
  }

  long emptyLines() {
    return counts.get(counts.size() - 1).values().stream().mapToLong(Cells::count).sum();
  }

  /**
   * Two cells such as 1.1 and 1.10, in a column of numbers that could all be versions: none is
   * negative, and none has a fraction such as .05.
   */
  Optional<String> versionsThatWouldMerge(int column) {
    SqlText query =
        SqlText.of(
            """
            WITH cells AS (SELECT DISTINCT trim(%s, ' ') AS cell FROM %s)
            SELECT min(cell) || ' and ' || max(cell) FROM cells
            WHERE regexp_matches(cell, '\\.[1-9]')
              AND NOT EXISTS (FROM cells WHERE NOT regexp_full_match(cell, '(\\d+(\\.(0|[1-9]\\d*))?)?'))
            GROUP BY rtrim(cell, '0') HAVING count(*) > 1 ORDER BY 1 LIMIT 1
            """,
            stored.column().apply(column), stored.from());
    return source.rows(query).stream().findFirst().map(row -> row.get(0));
  }
}
