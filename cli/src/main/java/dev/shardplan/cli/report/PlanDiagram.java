package dev.shardplan.cli.report;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static j2html.TagCreator.b;
import static j2html.TagCreator.div;
import static j2html.TagCreator.each;
import static j2html.TagCreator.p;
import static j2html.TagCreator.span;

import dev.shardplan.algebra.Units;
import dev.shardplan.algebra.physical.Estimate;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.cli.report.Html.Shape;
import dev.shardplan.cli.report.PlanGraph.Arrow;
import dev.shardplan.cli.report.PlanGraph.Box;
import dev.shardplan.cli.report.PlanGraph.Group;
import dev.shardplan.cli.report.PlanLayout.Bounds;
import dev.shardplan.cli.report.PlanLayout.Point;
import j2html.tags.DomContent;
import java.util.List;

/** A plan as SVG. The boxes hold HTML, so that the browser wraps and shortens their text. */
final class PlanDiagram {
  /** Nobody could read a larger diagram. */
  static final int MOST_BOXES = 600;

  /** An estimate that is off by this factor is marked. */
  static final double BAD_MISS = 10;

  // These follow the sizes in report.css.
  private static final int TITLE_TIME_AND_FRAME = 42;
  private static final int LINE_HEIGHT = 15;
  private static final int CHARACTERS_IN_LINE = 31;
  private static final int MOST_DETAIL_LINES = 2;

  private static final double BEND_RADIUS = 12;

  private final PlanGraph graph;
  private final Scale scale;
  private final PlanLayout layout;

  private PlanDiagram(PlanGraph graph, Scale scale) {
    this.graph = graph;
    this.scale = scale;
    this.layout =
        new PlanLayout(
            graph,
            box -> TITLE_TIME_AND_FRAME + LINE_HEIGHT * (detailLines(box) + box.figures().size()));
  }

  static DomContent of(PlanGraph graph, Scale scale) {
    int size = graph.boxes().size();
    if (size > MOST_BOXES) {
      return p("This plan has "
              + size
              + " operators, and a diagram holds "
              + MOST_BOXES
              + ". The table lists them all, and --format dot gives the whole graph.")
          .withClass("note");
    }
    return div(new PlanDiagram(graph, scale).draw()).withClass("diagram");
  }

  static DomContent legend(Scale scale) {
    return p(
            Html.timeKeys(),
            Html.key("local", "rows within a machine"),
            Html.key("network line", "rows sent"),
            span(
                "Rows flow upwards. The thickest line carries "
                    + Units.bytes(scale.bytes())
                    + ", and a full bar is "
                    + Units.seconds(scale.seconds())
                    + "."))
        .withClass("legend");
  }

  private Shape draw() {
    Bounds whole = layout.whole();
    return Html.svg(whole.width(), whole.height(), "The plan's operators, grouped by fragment")
        .withStyle("--width:" + Html.number(whole.width()) + "px")
        .with(
            mapAll(graph.groups(), group -> place("rect", layout.of(group)).withClass("fragment")))
        .with(mapAll(graph.arrows(), this::arrow))
        .with(mapAll(graph.groups(), this::heading))
        .with(mapAll(graph.boxes(), this::box));
  }

  private static Shape place(String name, Bounds bounds) {
    return new Shape(name).bounds(bounds.x(), bounds.y(), bounds.width(), bounds.height());
  }

  private Shape heading(Group group) {
    Bounds frame = layout.of(group);
    return new Shape("foreignObject")
        .bounds(frame.x(), frame.y(), frame.width(), PlanLayout.GROUP_HEADING)
        .with(
            div(b(group.title()), span(group.machines()))
                .withClass("heading")
                .withTitle(group.title() + " on " + group.machines()));
  }

  private Shape arrow(Arrow arrow) {
    return new Shape("path")
        .attr("d", rounded(layout.of(arrow)))
        .at("stroke-width", scale.thickness(arrow.from().bytes()))
        .withClass(arrow.crossesNetwork() ? "arrow sent" : "arrow")
        .tooltip(String.join("\n", arrow.from().figures()));
  }

  /** A path through the points that takes each corner in a curve. */
  private static String rounded(List<Point> points) {
    StringBuilder path = new StringBuilder("M").append(coordinates(points.get(0)));
    for (int i = 1; i < points.size() - 1; i++) {
      Point corner = points.get(i);
      path.append(" L")
          .append(coordinates(near(corner, points.get(i - 1))))
          .append(" Q")
          .append(coordinates(corner))
          .append(' ')
          .append(coordinates(near(corner, points.get(i + 1))));
    }
    return path.append(" L").append(coordinates(points.get(points.size() - 1))).toString();
  }

  private static Point near(Point corner, Point other) {
    double across = other.x() - corner.x();
    double down = other.y() - corner.y();
    double part = Math.min(0.5, BEND_RADIUS / Math.hypot(across, down));
    return new Point(corner.x() + part * across, corner.y() + part * down);
  }

  private static String coordinates(Point point) {
    return Html.number(point.x()) + "," + Html.number(point.y());
  }

  private static int detailLines(Box box) {
    int length = box.label().detail().length();
    return Math.min(MOST_DETAIL_LINES, (length + CHARACTERS_IN_LINE - 1) / CHARACTERS_IN_LINE);
  }

  private Shape box(Box box) {
    Estimate own = box.node().estimate();
    return place("foreignObject", layout.of(box))
        .with(
            div(
                    div(box.label().title()).withClass("title"),
                    div(box.label().detail()).withClass("detail lines-" + detailLines(box)),
                    each(box.figures(), line -> div(line).withClass("figures")),
                    div(Html.timeBar(own, scale.seconds()), span(Units.seconds(own.seconds())))
                        .withClass("time"))
                .withClasses(
                    "box", kindOf(box.node().operator()), box.miss() >= BAD_MISS ? "missed" : null)
                .withTitle(box.label().line()));
  }

  private static String kindOf(Operator operator) {
    return operator instanceof Operator.Send
        ? "send"
        : operator instanceof Operator.Scan ? "scan" : "other";
  }
}
