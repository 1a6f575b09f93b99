package dev.shardplan.cli.report;

import static dev.shardplan.cli.report.Html.figureCell;
import static dev.shardplan.cli.report.Html.figureHeading;
import static j2html.TagCreator.b;
import static j2html.TagCreator.div;
import static j2html.TagCreator.td;
import static j2html.TagCreator.text;
import static j2html.TagCreator.th;
import static j2html.TagCreator.tr;

import com.google.common.collect.Lists;
import dev.shardplan.algebra.Units;
import dev.shardplan.algebra.physical.Estimate;
import dev.shardplan.cli.report.PlanGraph.Box;
import dev.shardplan.cli.report.PlanGraph.Group;
import dev.shardplan.embedded.Profile;
import j2html.tags.DomContent;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** Every operator with its whole text and its figures, and what was counted if the plan ran. */
final class OperatorTable {
  private final Scale scale;
  private final boolean hasRun;

  private OperatorTable(Scale scale, boolean hasRun) {
    this.scale = scale;
    this.hasRun = hasRun;
  }

  static DomContent of(PlanGraph graph, Scale scale) {
    return new OperatorTable(
            scale, graph.boxes().stream().anyMatch(box -> box.actual().isPresent()))
        .write(graph);
  }

  private DomContent write(PlanGraph graph) {
    List<DomContent> headings = new ArrayList<>(List.of(th("Operator")));
    for (String figure : List.of("Rows", "Size", "Sent")) {
      headings.add(figureHeading(figure));
      if (hasRun) {
        headings.add(figureHeading("actual").withClass("number actual"));
      }
    }
    headings.addAll(
        List.of(figureHeading("Memory"), figureHeading("Time"), th().withClass("bars")));
    List<DomContent> rows = new ArrayList<>();
    for (Group group : graph.groups()) {
      rows.add(
          tr(th(group.title() + " on " + group.machines()).attr("colspan", headings.size()))
              .withClass("group"));
      Lists.reverse(group.boxes()).forEach(box -> rows.add(row(box)));
    }
    return Html.grid(headings, rows);
  }

  private DomContent row(Box box) {
    Estimate own = box.node().estimate();
    return tr(
            td(div(b(box.label().title()), text(box.label().rest())).withClass("operator"))
                .withClass("text"),
            figureCell(Units.count(own.rows())),
            actual(box, counts -> Units.count((double) counts.rows())),
            figureCell(Units.bytes(own.bytes())),
            actual(box, counts -> Units.bytes((double) counts.bytes())),
            figureCell(bytesIfAny(own.networkBytes())),
            actual(box, counts -> bytesIfAny((double) counts.networkBytes())),
            figureCell(bytesIfAny(own.peakMemoryBytes())),
            figureCell(own.seconds() == 0 ? "" : Units.seconds(own.seconds())),
            td(Html.timeBar(own, scale.seconds())))
        .withCondClass(box.miss() >= PlanDiagram.BAD_MISS, "missed");
  }

  private DomContent actual(Box box, Function<Profile.Counts, String> figure) {
    return hasRun ? td(box.actual().map(figure).orElse("–")).withClass("number actual") : text("");
  }

  private static String bytesIfAny(double bytes) {
    return bytes == 0 ? "" : Units.bytes(bytes);
  }
}
