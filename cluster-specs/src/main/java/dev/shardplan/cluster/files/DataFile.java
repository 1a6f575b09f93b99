package dev.shardplan.cluster.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.ImmutableMap;
import dev.shardplan.algebra.EvaluationException;
import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.catalog.Table;
import dev.shardplan.algebra.type.Casts;
import dev.shardplan.algebra.type.Type;
import java.net.URLDecoder;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One file of a source, with the values that its folders' names give to all of its rows. */
public final class DataFile {
  /** What Hive, Spark and others write for NULL. */
  public static final String DEFAULT_PARTITION = "__HIVE_DEFAULT_PARTITION__";

  private static final Pattern ESCAPES = Pattern.compile("(%(?!00)\\p{XDigit}{2})+");

  private final Path path;
  private final String name;
  private final ImmutableMap<String, String> partition;

  DataFile(Path path, String name, ImmutableMap<String, String> partition) {
    this.path = path;
    this.name = name;
    this.partition = partition;
  }

  /** The folders below the base count, and so do partitions that the base itself ends in. */
  static DataFile below(Path base, Path file) {
    Path top = base.normalize();
    Deque<String> folders = new ArrayDeque<>();
    for (Path folder = file.normalize().getParent(); folder != null; folder = folder.getParent()) {
      if (Folders.isPartition(folder)) {
        folders.push(Folders.nameOf(folder));
      } else if (top.startsWith(folder)) {
        break;
      }
    }
    String name = base.relativize(file).toString();
    Map<String, String> partition = new LinkedHashMap<>();
    for (String folder : folders) {
      int sign = folder.indexOf('=');
      String column = unescape(folder.substring(0, sign));
      if (partition.keySet().stream().anyMatch(other -> Names.same(other, column))) {
        throw new InvalidInputException("two folders of " + name + " name the column " + column);
      }
      partition.put(column, unescape(folder.substring(sign + 1)));
    }
    return new DataFile(file, name, ImmutableMap.copyOf(partition));
  }

  /** Unlike in a URL, a plus sign and what is no escape of UTF-8 stand for themselves. */
  private static String unescape(String text) {
    return ESCAPES
        .matcher(text)
        .replaceAll(
            run -> {
              String decoded = URLDecoder.decode(run.group(), UTF_8);
              return Matcher.quoteReplacement(decoded.contains("\uFFFD") ? run.group() : decoded);
            });
  }

  /** An absolute path, which is no pattern. */
  public Path path() {
    return path;
  }

  /** Its path from the source's folder; empty if the source is this one file. */
  public String name() {
    return name;
  }

  Iterable<String> partitionColumns() {
    return partition.keySet();
  }

  /** Whether a folder gives the column's value. It then wins over a stored column. */
  public boolean has(String column) {
    return text(column).isPresent();
  }

  /** The column's value as a folder spells it, without escapes. */
  public Optional<String> text(String column) {
    return partition.entrySet().stream()
        .filter(entry -> Names.same(entry.getKey(), column))
        .map(Map.Entry::getValue)
        .findFirst();
  }

  /**
   * The value of a column that this file {@link #has}, or null for NULL.
   *
   * @throws InvalidInputException if the column's type cannot hold it exactly
   */
  public @Nullable Object value(Table.Attribute column) {
    String text = text(column.name()).orElseThrow();
    Type type = column.type();
    if (text.equals(DEFAULT_PARTITION) || (text.isEmpty() && !type.isText())) {
      return null;
    }
    return exactly(text, type)
        .orElseThrow(
            () ->
                new InvalidInputException(
                    "the folder of "
                        + name
                        + " gives column "
                        + column.name()
                        + " the value \""
                        + text
                        + "\", which does not fit "
                        + type));
  }

  private static Optional<Object> exactly(String text, Type type) {
    try {
      Type wide = type.equals(Type.DATE) ? Type.TIMESTAMP : type.unlimited();
      Object whole = wide.fromText(text);
      if (wide.equals(type)) {
        return Optional.of(whole);
      }
      Object value = Casts.cast(whole, type);
      return wide.equal(Casts.cast(value, wide), whole) ? Optional.of(value) : Optional.empty();
    } catch (EvaluationException e) {
      return Optional.empty();
    }
  }

  /** The error, as one of this file's. */
  public InvalidInputException locate(InvalidInputException error) {
    return name.isEmpty() ? error : error.inside(name);
  }
}
