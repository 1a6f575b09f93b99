package dev.shardplan.jdbc;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.json.JsonInput;
import dev.shardplan.sql.writer.SqlText;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What a source says of its CSV files. Each option is one of DuckDB's reader. */
final class CsvOptions {
  static final ImmutableList<String> FIELDS =
      ImmutableList.of(
          "delimiter",
          "quote",
          "escape",
          "header",
          "skip",
          "comment",
          "null",
          "nullPadding",
          "encoding",
          "compression",
          "maxLineSize",
          "decimalSeparator",
          "thousands",
          "dateFormat",
          "timestampFormat");

  private static final ImmutableList<String> USUAL_DELIMITERS =
      ImmutableList.of(",", ";", "\t", "|");
  private static final int MOST_SKIPPED = 100_000;
  private static final int LONGEST_LINE = 1 << 28;

  /** Those that DuckDB has without an extension. It takes UTF-16 to be little-endian. */
  enum Encoding {
    UTF_8(StandardCharsets.UTF_8),
    UTF_16(StandardCharsets.UTF_16LE),
    LATIN_1(StandardCharsets.ISO_8859_1);

    final Charset charset;

    Encoding(Charset charset) {
      this.charset = charset;
    }
  }

  enum Compression {
    NONE,
    GZIP,
    ZSTD
  }

  /** The declared one, or those among which the header decides. */
  final ImmutableList<String> delimiters;

  final String quote;
  final String escape;
  final String comment;
  final boolean hasHeader;
  final boolean declaresHeader;

  /** The lines above the header; null if the header is to be found by its names. */
  final @Nullable Integer skip;

  final Encoding encoding;
  final CsvCells cells;
  private final ImmutableList<String> nullTexts;
  private final boolean padsWithNulls;
  private final @Nullable Compression compression;
  private final @Nullable Integer maxLineSize;

  CsvOptions(JsonInput source) {
    delimiters =
        source
            .optional("delimiter")
            .map(given -> ImmutableList.of(delimiter(given)))
            .orElse(USUAL_DELIMITERS);
    quote = mark(source, "quote", "\"");
    escape = mark(source, "escape", quote);
    comment = mark(source, "comment", "");
    hasHeader = source.flag("header", true);
    skip = source.optional("skip").map(given -> given.integer(0, MOST_SKIPPED)).orElse(null);
    declaresHeader = source.has("header") || skip != null;
    nullTexts =
        source.list("null").isEmpty()
            ? ImmutableList.of("")
            : mapAll(source.list("null"), JsonInput::text);
    padsWithNulls = source.flag("nullPadding", false);
    encoding = choice(source, "encoding", Encoding.class).orElse(Encoding.UTF_8);
    compression = choice(source, "compression", Compression.class).orElse(null);
    maxLineSize =
        source.optional("maxLineSize").map(given -> given.integer(1, LONGEST_LINE)).orElse(null);
    cells = CsvCells.of(source);
    if (!quote.isEmpty() && delimiters.stream().allMatch(given -> given.contains(quote))) {
      throw source.get("delimiter").error("the delimiter cannot hold the quote");
    }
  }

  private static String delimiter(JsonInput json) {
    int bytes = json.text().getBytes(StandardCharsets.UTF_8).length;
    if (bytes > 4 || !json.text().matches("[^\0\r\n]+")) {
      throw json.error("a delimiter has one to four bytes, and no line break");
    }
    return json.text().replace("\\t", "\t");
  }

  private static String mark(JsonInput source, String field, String otherwise) {
    String mark = source.optional(field).map(JsonInput::text).orElse(otherwise);
    if (!mark.matches("\\p{Graph}?")) {
      throw source.get(field).expected("one ASCII character, or none");
    }
    return mark;
  }

  private static <E extends Enum<E>> Optional<E> choice(
      JsonInput source, String field, Class<E> choices) {
    return source.optional(field).map(given -> given.choice(field, choices));
  }

  /** How a message tells the user to set an option. */
  static String setting(String option, Object example) {
    return "set \"" + option + "\" (--file-option " + option + "=" + example + ")";
  }

  int linesToSkip() {
    return skip == null ? 0 : skip;
  }

  Compression compressionOf(Path file) {
    if (compression != null) {
      return compression;
    }
    String name = Names.fold(file.toString());
    return name.endsWith(".gz")
        ? Compression.GZIP
        : name.endsWith(".zst") ? Compression.ZSTD : Compression.NONE;
  }

  /** The arguments of {@code read_csv} that say how bytes become lines. */
  SqlText forLines(Compression used) {
    return SqlText.of(
        "auto_detect = false, hive_partitioning = false, encoding = %s, compression = %s%s",
        SqlText.parameter(Names.of(encoding)),
        SqlText.parameter(Names.of(used)),
        SqlText.of(maxLineSize == null ? "" : ", max_line_size = " + maxLineSize));
  }

  /** The arguments of {@code read_csv} that say how lines become cells. */
  SqlText forCells(CsvHeader header) {
    List<SqlText> arguments = new ArrayList<>();
    arguments.add(SqlText.of("strict_mode = true, allow_quoted_nulls = false"));
    arguments.add(SqlText.of("header = " + hasHeader + ", skip = " + header.linesAbove()));
    arguments.add(SqlText.of("delim = %s", SqlText.parameter(header.delimiter())));
    arguments.add(SqlText.of("quote = %s", SqlText.parameter(quote)));
    arguments.add(SqlText.of("escape = %s", SqlText.parameter(escape)));
    arguments.add(SqlText.of("comment = %s", SqlText.parameter(comment)));
    arguments.add(
        SqlText.of("nullstr = [%s]", SqlText.join(", ", mapAll(nullTexts, SqlText::parameter))));
    if (padsWithNulls) {
      // The parallel reader cannot pad a file that has line breaks inside quotes.
      arguments.add(SqlText.of("null_padding = true, parallel = false"));
    }
    return SqlText.join(", ", arguments);
  }
}
