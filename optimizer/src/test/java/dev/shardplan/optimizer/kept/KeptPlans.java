package dev.shardplan.optimizer.kept;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Joiner;
import com.google.common.base.Splitter;
import com.google.common.collect.Iterables;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.algebra.text.PlanText;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.assertj.core.api.SoftAssertions;

/**
 * A text file of cases, each with the plan that it is expected to get. With {@code
 * -Dshardplan.rewrite} the file is given today's plans instead.
 *
 * <pre>
 * == the case's title
 * its query, unless that is kept elsewhere
 * --
 * its plan
 * </pre>
 */
final class KeptPlans {
  static final Path FOLDER =
      Path.of(System.getProperty("shardplan.root"), "optimizer/src/test/plans");

  private static final boolean REWRITES = System.getProperty("shardplan.rewrite") != null;

  record Case(String title, String query, String plan) {
    Case with(Plan other) {
      return new Case(title, query, PlanText.of(other));
    }

    @Override
    public String toString() {
      return "== " + title + "\n" + query + "--\n" + plan;
    }
  }

  private KeptPlans() {}

  static List<Case> read(Path file) throws IOException {
    List<Case> cases = new ArrayList<>();
    for (String text :
        Splitter.onPattern("(?m)^== ").omitEmptyStrings().split(Files.readString(file))) {
      List<String> parts = Splitter.onPattern("(?m)^--$").limit(2).splitToList(text);
      List<String> head = Splitter.on('\n').limit(2).splitToList(parts.get(0));
      cases.add(new Case(head.get(0), head.get(1), Iterables.get(parts, 1, "").strip() + "\n"));
    }
    return cases;
  }

  static void expect(Path file, List<Case> today) throws IOException {
    if (REWRITES) {
      Files.writeString(file, Joiner.on('\n').join(today));
    }
    List<Case> kept = read(file);
    assertThat(mapAll(today, Case::title)).isEqualTo(mapAll(kept, Case::title));
    SoftAssertions all = new SoftAssertions();
    for (int i = 0; i < kept.size(); i++) {
      all.assertThat(today.get(i).plan)
          .as(
              "%s in %s; if the new plan is better, keep it with -Dshardplan.rewrite",
              kept.get(i).title, file.getFileName())
          .isEqualTo(kept.get(i).plan);
    }
    all.assertAll();
  }
}
