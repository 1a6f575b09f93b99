package dev.shardplan.cluster.files;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.base.CharMatcher;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.json.JsonInput;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The file, folder or glob of a {@code file} source. Nothing is looked at before it is listed. */
public final class FileSource {
  private static final CharMatcher WILDCARD = CharMatcher.anyOf("*?[{");

  private final Path path;
  private final @Nullable FileFormat declaredFormat;

  private FileSource(Path path, @Nullable FileFormat declaredFormat) {
    this.path = path;
    this.declaredFormat = declaredFormat;
  }

  /** Reads a source's {@code path}, which is relative to the directory, and its {@code format}. */
  public static FileSource of(JsonInput source, Path directory) {
    JsonInput path = source.get("path");
    try {
      return new FileSource(
          directory.resolve(path.name()).toAbsolutePath(),
          source
              .optional("format")
              .map(format -> format.choice("format", FileFormat.class))
              .orElse(null));
    } catch (InvalidPathException e) {
      throw path.error("not a valid path: " + e.getReason());
    }
  }

  /** Whether a path has wildcards. One that exists as it is written has none. */
  public static boolean isGlob(Path path) {
    return !baseOf(path).equals(path.toAbsolutePath());
  }

  /** What comes before the first name with a wildcard, or else the whole path. */
  public static Path baseOf(Path path) {
    Path base = path.toAbsolutePath();
    for (Path part = base; part.getParent() != null; part = part.getParent()) {
      if (Files.exists(part)) {
        break;
      }
      if (WILDCARD.matchesAnyOf(Folders.nameOf(part))) {
        base = part.getParent();
      }
    }
    return base;
  }

  /** The format, if the source declares it or its path ends in an extension that shows it. */
  public Optional<FileFormat> format() {
    return Optional.ofNullable(declaredFormat).or(() -> FileFormat.of(path));
  }

  /**
   * The files that are there now.
   *
   * @throws InvalidInputException if there is none, or to read them all could give wrong rows
   */
  public FileListing list() {
    Path base = baseOf(path);
    if (!Files.exists(base)) {
      throw new InvalidInputException("no such file");
    }
    Folders.refuseTableFormatAbove(base);
    boolean isGlob = !base.equals(path);
    if (!isGlob && Files.isRegularFile(path)) {
      return new FileListing(
          format().orElse(FileFormat.CSV),
          ImmutableList.of(new DataFile(path, "", ImmutableMap.of())));
    }
    if (!isGlob && Files.isDirectory(path.resolve("_spark_metadata"))) {
      throw new InvalidInputException(
          "a Spark stream writes this folder, and only its _spark_metadata says which files count; if all do, name them with a glob");
    }
    List<String> steps = new ArrayList<>();
    for (int i = base.getNameCount(); i < path.getNameCount(); i++) {
      steps.add(path.getName(i).toString());
    }
    Set<Path> files = FileSearch.below(base, steps);
    if (files.isEmpty()) {
      throw new InvalidInputException(isGlob ? "no such file" : "the folder holds no file");
    }
    FileFormat format = commonFormat(base, files);
    refuseCopies(base, files, format);
    return new FileListing(format, mapAll(files, file -> DataFile.below(base, file)));
  }

  /** A file with no extension, as Hive and Trino write them, has the format of the others. */
  private FileFormat commonFormat(Path base, Set<Path> files) {
    Optional<FileFormat> common =
        Optional.ofNullable(declaredFormat)
            .or(() -> files.stream().flatMap(file -> FileFormat.of(file).stream()).findFirst());
    for (Path file : files) {
      Optional<FileFormat> own = FileFormat.of(file);
      if (own.isPresent() && !own.equals(common)) {
        throw new InvalidInputException(
            base.relativize(file)
                + " is a "
                + Names.of(own.get())
                + " file among "
                + Names.of(common.orElseThrow())
                + " files; move it, or name the table's files with a glob");
      }
      boolean isUnknown = own.isEmpty() && Folders.nameOf(file).contains(".");
      if (common.isEmpty() || (isUnknown && declaredFormat == null)) {
        throw new InvalidInputException(
            "the name of "
                + base.relativize(file)
                + " does not show its format; if it holds rows, set \"format\" to csv or parquet, and otherwise move it or name the table's files with a glob");
      }
    }
    return common.orElseThrow();
  }

  /** Such as x.csv.gz or x.csv.bak beside x.csv. */
  private static void refuseCopies(Path base, Set<Path> files, FileFormat format) {
    Map<Path, Path> byStem = new HashMap<>();
    for (Path file : files) {
      String name = Folders.nameOf(file);
      String unsuffixed =
          FileFormat.of(file).isPresent() ? name : name.replaceFirst("(\\.\\w+|~)$", "");
      boolean hasSuffix = FileFormat.of(file.resolveSibling(unsuffixed)).isPresent();
      Path twin = byStem.put(file.resolveSibling(hasSuffix ? format.stem(unsuffixed) : name), file);
      if (twin != null) {
        throw new InvalidInputException(
            base.relativize(file)
                + " looks like a copy of "
                + base.relativize(twin)
                + ", whose rows would count twice; move or rename one of them");
      }
    }
  }

  @Override
  public String toString() {
    return path.toString();
  }
}
