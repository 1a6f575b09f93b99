package dev.shardplan.cli.report;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static dev.shardplan.cli.report.Html.card;
import static dev.shardplan.cli.report.Html.figureCell;
import static dev.shardplan.cli.report.Html.figureHeading;
import static dev.shardplan.cli.report.Html.tile;
import static j2html.TagCreator.div;
import static j2html.TagCreator.each;
import static j2html.TagCreator.td;
import static j2html.TagCreator.text;
import static j2html.TagCreator.th;
import static j2html.TagCreator.tr;

import com.google.common.collect.Ordering;
import dev.shardplan.algebra.Units;
import dev.shardplan.algebra.physical.Estimate;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.cli.report.PlanGraph.Box;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.optimizer.compare.Bottleneck;
import j2html.tags.DomContent;
import java.util.Comparator;
import java.util.List;

/** What a page says of one plan. */
final class PlanCards {
  private static final int DEAREST_OPERATORS = 5;

  private final Cluster cluster;
  private final PlanGraph graph;
  private final Plan plan;
  private final Scale scale;

  PlanCards(Cluster cluster, PlanGraph graph) {
    this.cluster = cluster;
    this.graph = graph;
    this.plan = graph.plan();
    this.scale = Scale.of(List.of(graph));
  }

  String size() {
    return Html.counted(plan.fragments().size(), "fragment")
        + " on a cluster of "
        + Html.counted(cluster.machines().size(), "machine")
        + ".";
  }

  String search() {
    return " Planned in "
        + Units.seconds(plan.planning().millis() / 1000)
        + (plan.planning().exact()
            ? " by exact search."
            : ", without an exact search: a cheaper plan may exist.");
  }

  DomContent totals() {
    Estimate total = plan.estimate();
    Bottleneck bottleneck = Bottleneck.of(plan, cluster);
    return div(
            tile(
                "Estimated time",
                Units.seconds(total.seconds()),
                Html.timeBar(total, total.seconds())),
            tile(
                "Bottleneck",
                bottleneck.seconds() == 0 ? "None" : Units.seconds(bottleneck.seconds()),
                text(bottleneck.toString())),
            tile("Sent", Units.bytes(total.networkBytes()), text("between machines")),
            tile("Peak memory", Units.bytes(total.peakMemoryBytes()), text("on one machine")),
            tile("Result", Units.rows(total.rows()), text(Units.bytes(total.bytes()))))
        .withClass("tiles");
  }

  /** Where the time goes, by operator and by machine. */
  DomContent overview() {
    return div(
            dearestOperators(),
            card("Estimated load and memory of each machine", MachineTable.of(plan, cluster)))
        .withClass("pair");
  }

  private DomContent dearestOperators() {
    List<Box> dearest =
        Ordering.from(Comparator.comparingDouble(Box::seconds))
            .greatestOf(graph.boxes(), DEAREST_OPERATORS);
    return card(
        "Dearest operators",
        Html.grid(
            List.of(
                th("Operator"),
                figureHeading("Fragment"),
                figureHeading("Time"),
                th().withClass("bars")),
            mapAll(
                dearest,
                box ->
                    tr(
                        td(box.label().title()).withClass("text").withTitle(box.label().line()),
                        figureCell(String.valueOf(box.fragment())),
                        figureCell(Units.seconds(box.seconds())),
                        td(Html.timeBar(box.node().estimate(), plan.estimate().seconds()))))));
  }

  DomContent diagram() {
    return card("Plan", PlanDiagram.legend(scale), PlanDiagram.of(graph, scale));
  }

  /** Every operator, and the defaults that stood in for missing figures. */
  DomContent particulars() {
    return each(
        card("Operators, in the order that they run", OperatorTable.of(graph, scale)),
        plan.assumptions().isEmpty()
            ? text("")
            : card("Assumptions", Html.bullets(plan.assumptions())));
  }
}
