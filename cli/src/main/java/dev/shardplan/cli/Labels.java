package dev.shardplan.cli;

import com.google.common.base.CharMatcher;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Short names for the files of a command line. */
final class Labels {
  private Labels() {}

  /**
   * Each path without its folders, unless another would then look the same. Repeats are numbered.
   */
  static List<String> of(List<String> paths) {
    List<String> labels = new ArrayList<>();
    for (int i = 0; i < paths.size(); i++) {
      String path = paths.get(i);
      boolean isClear =
          paths.stream()
              .allMatch(other -> other.equals(path) || !fileName(other).equals(fileName(path)));
      String label =
          path.equals("--sql")
              ? "query"
              : path.equals("-") ? "standard input" : isClear ? fileName(path) : path;
      labels.add(
          Collections.frequency(paths, path) == 1
              ? label
              : label + " " + Collections.frequency(paths.subList(0, i + 1), path));
    }
    return labels;
  }

  private static String fileName(String path) {
    return path.substring(CharMatcher.anyOf("/\\").lastIndexIn(path) + 1);
  }
}
