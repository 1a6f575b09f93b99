package dev.shardplan.cluster.files;

import dev.shardplan.algebra.InvalidInputException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.regex.PatternSyntaxException;

/** Finds the files below a folder that the steps of a glob lead to, each of them once. */
final class FileSearch {
  private static final String ANY_FOLDERS = "**";

  private final Path base;
  private final SortedSet<Path> found = new TreeSet<>();

  private FileSearch(Path base) {
    this.base = base;
  }

  /** A folder that the steps lead to stands for all files below it. */
  static SortedSet<Path> below(Path base, List<String> steps) {
    FileSearch search = new FileSearch(base);
    search.visit(base, steps);
    search.refuseSecondNames();
    return search.found;
  }

  private void visit(Path path, List<String> steps) {
    if (!Files.isDirectory(path)) {
      if (steps.stream().allMatch(ANY_FOLDERS::equals)) {
        add(path);
      }
      return;
    }
    List<Path> entries = Folders.entries(path);
    if (steps.isEmpty()) {
      entries.forEach(entry -> visit(entry, steps));
      return;
    }
    String step = steps.get(0);
    List<String> rest = steps.subList(1, steps.size());
    if (step.startsWith(ANY_FOLDERS)) {
      entries.forEach(entry -> visit(entry, steps));
    }
    if (step.equals(ANY_FOLDERS)) {
      visit(path, rest);
      return;
    }
    PathMatcher matcher = matcher(step);
    for (Path entry : entries) {
      if (matcher.matches(entry.getFileName())) {
        visit(entry, rest);
      }
    }
  }

  private PathMatcher matcher(String step) {
    try {
      return base.getFileSystem().getPathMatcher("glob:" + step);
    } catch (PatternSyntaxException e) {
      throw new InvalidInputException("not a valid glob: " + e.getDescription());
    }
  }

  private void add(Path file) {
    if (!Files.isRegularFile(file)) {
      throw new InvalidInputException(
          base.relativize(file) + " is a broken link, or is otherwise no file that can be read");
    }
    found.add(file);
  }

  /** Such as a link named latest. Links to elsewhere may well share a file, as in a cache. */
  private void refuseSecondNames() {
    Path realBase = Folders.realPath(base);
    for (Path file : found) {
      Path target = Folders.realPath(file);
      if (target.startsWith(realBase)) {
        Path original = base.resolve(realBase.relativize(target));
        if (!original.equals(file) && found.contains(original)) {
          throw new InvalidInputException(
              base.relativize(file)
                  + " is a link to "
                  + base.relativize(original)
                  + ", whose rows would count twice; name the files with a glob");
        }
      }
    }
  }
}
