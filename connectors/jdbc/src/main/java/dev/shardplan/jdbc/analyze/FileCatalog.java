package dev.shardplan.jdbc.analyze;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.primitives.Ints;
import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.algebra.json.JsonInput;
import dev.shardplan.cluster.files.FileFormat;
import dev.shardplan.cluster.files.FileListing;
import dev.shardplan.cluster.files.FileSource;
import dev.shardplan.jdbc.SourceConnection;
import dev.shardplan.jdbc.analyze.TableFinder.Found;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** Declares the tables that files, folders and globs hold. */
final class FileCatalog {
  private static final String OPTION = "--file-option";

  private final Scratch scratch;
  private final StateDraft draft;
  private final Analyzer.Listener listener;
  private final ObjectNode options = Json.object();

  /** The options are fields of a {@code file} source, with their values as a user types them. */
  FileCatalog(
      Scratch scratch, StateDraft draft, Analyzer.Listener listener, Map<String, String> options) {
    this.scratch = scratch;
    this.draft = draft;
    this.listener = listener;
    options.forEach(this::addOption);
  }

  private void addOption(String name, String value) {
    Integer number = Ints.tryParse(value);
    if (Set.of("type", "path", "level").contains(name)) {
      throw new InvalidInputException("\"" + name + "\" is not an option of a file").at(OPTION);
    } else if (Set.of("header", "nullPadding").contains(name) && value.matches("(?i)true|false")) {
      options.put(name, Boolean.parseBoolean(value));
    } else if (Set.of("skip", "maxLineSize").contains(name) && number != null) {
      options.put(name, number);
    } else {
      options.put(name, value);
    }
  }

  static Path existing(String path) {
    // It is not repeated, since it may hold a password.
    if (path.contains("://")) {
      throw new InvalidInputException("a URL must start with jdbc:postgresql: or jdbc:duckdb:");
    }
    try {
      if (Files.exists(FileSource.baseOf(Path.of(path)))) {
        return Path.of(path);
      }
    } catch (InvalidPathException e) {
      throw new InvalidInputException("not a valid path: " + e.getReason());
    }
    throw new InvalidInputException("no such file or folder").at(path);
  }

  void read(List<Path> paths) {
    if (!options.isEmpty()) {
      checkOptions(paths);
    }
    TableFinder finder = new TableFinder(this::isOneTable, options.has("format"), listener::note);
    for (Path path : paths) {
      for (Found found : finder.find(path)) {
        List<ObjectNode> sources = sourcesOf(found, finder);
        Declaration table = describe(found.name(), sources, column -> true);
        table.sources.addAll(sources);
        draft.declare(table);
      }
    }
  }

  private void checkOptions(List<Path> paths) {
    if (paths.isEmpty()) {
      throw new InvalidInputException("name the files that it is meant for").at(OPTION);
    }
    try {
      scratch.open(Json.typed("file").put("path", "any").setAll(options), "any").close();
    } catch (InvalidInputException e) {
      String option = e.place().orElse("").replace("$.", " ");
      throw new InvalidInputException(e.problem()).at(OPTION + option);
    }
  }

  /**
   * Types a table's guessed columns again, from the sources that the state has. A folder's new
   * columns are added; a single file's were there to be chosen from.
   */
  void refresh(String table) {
    List<ObjectNode> sources = draft.sourcesOf(table);
    if (!sources.isEmpty() && sources.stream().allMatch(FileCatalog::isFile)) {
      boolean grows = sources.size() == 1 && isListed(sources.get(0));
      List<String> known = mapAll(draft.columnsOf(table), Names::fold);
      draft.declare(describe(table, sources, name -> grows || known.contains(Names.fold(name))));
    }
  }

  private Declaration describe(String name, List<ObjectNode> sources, Predicate<String> isWanted) {
    listener.progress(0, 1, "looking at " + name);
    FileColumns columns =
        new FileColumns(
            name, draft.columnsOf(name), draft.ownColumns(name), isWanted, listener::note);
    for (ObjectNode source : sources) {
      try (SourceConnection part = scratch.open(source, name)) {
        columns.add(part);
      }
    }
    Declaration table = new Declaration(name);
    table.columns.addAll(columns.finish());
    return table;
  }

  private static boolean isFile(JsonNode source) {
    return source.path("type").asText().equalsIgnoreCase("file");
  }

  private Path pathOf(JsonNode source) {
    return scratch.directory().resolve(source.get("path").asText());
  }

  /** Whether a source is a folder or a glob. */
  private boolean isListed(JsonNode source) {
    return Files.isDirectory(FileSource.baseOf(pathOf(source)));
  }

  /** One spelling for a place, however the state and the command reach it. */
  private Path real(Path path) {
    return scratch
        .directory()
        .toAbsolutePath()
        .resolve(relative(FileSource.baseOf(path)))
        .normalize();
  }

  /** The sources that the state has for a table, if they all lie in the place that was found. */
  private List<ObjectNode> writtenInside(Found found) {
    List<ObjectNode> written = draft.sourcesOf(found.name());
    Path place = real(found.path());
    return written.stream().allMatch(s -> isFile(s) && real(pathOf(s)).startsWith(place))
        ? written
        : List.of();
  }

  private boolean isOneTable(Found folder) {
    List<ObjectNode> written = writtenInside(folder);
    return written.size() > 1 || written.stream().anyMatch(this::isListed);
  }

  /**
   * One source, which takes over the options of those that it replaces. A placement of the user's,
   * or options that differ from file to file, keep their shards.
   */
  private List<ObjectNode> sourcesOf(Found found, TableFinder finder) {
    List<ObjectNode> written = writtenInside(found);
    boolean isFolder = Files.isDirectory(found.path());
    if (isFolder && written.stream().anyMatch(this::isListed)) {
      return mapAll(written, source -> withOptions(source.deepCopy()));
    }
    List<ObjectNode> settings =
        written.stream()
            .map(source -> source.deepCopy().<ObjectNode>without("path"))
            .distinct()
            .toList();
    ObjectNode whole =
        Json.typed("file")
            .put(
                "path",
                relative(
                    isFolder
                        ? finder.withoutStrays(found.path(), scratch.directory())
                        : found.path()));
    if (settings.size() == 1) {
      whole.setAll(settings.get(0));
    }
    if (Files.isRegularFile(found.path())
        || (settings.size() <= 1 && !draft.hasOwnShards(found.name()))) {
      return List.of(withOptions(draft.asWritten(found.name(), whole)));
    }
    return mapAll(
        list(withOptions(whole)).files(),
        file ->
            withOptions(
                draft.asWritten(
                    found.name(), Json.typed("file").put("path", scratch.relative(file.path())))));
  }

  private String relative(Path path) {
    Path base = FileSource.baseOf(path);
    StringBuilder text = new StringBuilder(scratch.relative(base));
    Path whole = path.toAbsolutePath();
    for (int i = base.getNameCount(); i < whole.getNameCount(); i++) {
      text.append(text.isEmpty() ? "" : "/").append(whole.getName(i));
    }
    return text.isEmpty() ? "." : text.toString();
  }

  /** The format is for files whose names show none, and the other options are for CSV. */
  private ObjectNode withOptions(ObjectNode source) {
    if (options.isEmpty()) {
      return source;
    }
    if (options.has("format") && !showsFormat(source)) {
      source.set("format", options.get("format"));
    }
    return list(source).format() == FileFormat.CSV
        ? source.setAll(options.deepCopy().<ObjectNode>without("format"))
        : source;
  }

  private boolean showsFormat(ObjectNode source) {
    Path path = pathOf(source);
    return FileFormat.of(path).isPresent()
        || (Files.isDirectory(path)
            && TableFinder.filesBelow(path).stream().allMatch(f -> FileFormat.of(f).isPresent()));
  }

  private FileListing list(ObjectNode source) {
    FileSource files =
        FileSource.of(JsonInput.of(source, InvalidInputException::new), scratch.directory());
    try {
      return files.list();
    } catch (InvalidInputException e) {
      throw e.inside(files.toString());
    }
  }
}
