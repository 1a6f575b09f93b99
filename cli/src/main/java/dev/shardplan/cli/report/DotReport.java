package dev.shardplan.cli.report;

import static java.util.stream.Collectors.joining;

import com.google.common.base.CharMatcher;
import com.google.common.escape.Escaper;
import com.google.common.escape.Escapers;
import dev.shardplan.algebra.Units;
import dev.shardplan.algebra.physical.Estimate;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.cli.report.PlanGraph.Arrow;
import dev.shardplan.cli.report.PlanGraph.Box;
import dev.shardplan.cli.report.PlanGraph.Group;
import dev.shardplan.embedded.Profile;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A plan in Graphviz's DOT language, with a cluster for each fragment. */
public final class DotReport {
  /** Graphviz reads backslashes and entities even in a quoted label. */
  private static final Escaper ESCAPER =
      Escapers.builder()
          .addEscape('"', "\\\"")
          .addEscape('\\', "\\\\")
          .addEscape('&', "&amp;")
          .build();

  private static final int LONGEST_LINE = 60;

  private final StringBuilder dot = new StringBuilder();

  private DotReport() {}

  /** One graph. With a profile, it has the actual figures beside the estimates. */
  public static String of(String name, Plan plan, @Nullable Profile profile) {
    return new DotReport().write(name, new PlanGraph(plan, profile));
  }

  private String write(String name, PlanGraph graph) {
    Estimate total = graph.plan().estimate();
    dot.append(
            "digraph plan {\n  graph [rankdir=BT, labelloc=t, fontname=Helvetica, ranksep=0.35, ordering=in, outputorder=edgesfirst, label=")
        .append(
            label(
                List.of(
                    name,
                    Units.seconds(total.seconds())
                        + ", "
                        + Units.bytes(total.networkBytes())
                        + " sent")))
        .append(
            "];\n  node [shape=box, style=\"rounded,filled\", fillcolor=white, fontname=Helvetica, fontsize=11];\n")
        .append("  edge [color=\"#9aa5b4\", arrowhead=none];\n");
    graph.groups().forEach(this::group);
    Scale scale = Scale.of(List.of(graph));
    for (Arrow arrow : graph.arrows()) {
      dot.append("  n")
          .append(arrow.from().id())
          .append(" -> n")
          .append(arrow.to().id())
          .append(" [penwidth=")
          .append(Html.number(scale.thickness(arrow.from().bytes())))
          .append(arrow.crossesNetwork() ? ", color=\"#e8833a\"" : "")
          .append("];\n");
    }
    return dot.append('}').toString();
  }

  private void group(Group group) {
    // A cluster's top and bottom are swapped when the graph grows upwards.
    dot.append("  subgraph cluster_")
        .append(group.fragment().id())
        .append(
            " {\n    graph [style=\"rounded,filled\", color=\"#cfd6e0\", fillcolor=\"#f3f5f9\", fontsize=11, labelloc=b, labeljust=l, label=")
        .append(label(List.of(group.title(), group.machines())))
        .append("];\n");
    for (Box box : group.boxes()) {
      List<String> lines = new ArrayList<>(List.of(box.label().title(), box.label().detail()));
      lines.addAll(box.figures());
      lines.add(Units.seconds(box.seconds()));
      dot.append("    n")
          .append(box.id())
          .append(" [label=")
          .append(label(lines))
          .append(box.node().operator() instanceof Operator.Send ? ", fillcolor=\"#fff3e8\"" : "")
          .append("];\n");
    }
    dot.append("  }\n");
  }

  private static String label(List<String> lines) {
    return lines.stream()
        .filter(line -> !line.isEmpty())
        .map(line -> ESCAPER.escape(shortened(CharMatcher.javaIsoControl().replaceFrom(line, ' '))))
        .collect(joining("\\n", "\"", "\""));
  }

  private static String shortened(String line) {
    return line.codePointCount(0, line.length()) <= LONGEST_LINE
        ? line
        : line.substring(0, line.offsetByCodePoints(0, LONGEST_LINE - 1)) + "…";
  }
}
