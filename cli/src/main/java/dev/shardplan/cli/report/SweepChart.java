package dev.shardplan.cli.report;

import static j2html.TagCreator.div;
import static j2html.TagCreator.each;
import static j2html.TagCreator.p;

import dev.shardplan.algebra.Units;
import dev.shardplan.algebra.physical.Estimate;
import dev.shardplan.cli.report.Html.Shape;
import dev.shardplan.optimizer.compare.Comparison;
import dev.shardplan.optimizer.compare.Comparison.Entry;
import j2html.tags.DomContent;

/**
 * A column for each point of a sweep, as high as its time, and split into CPU, disk and network.
 */
final class SweepChart {
  private static final int STEP = 130;
  private static final int COLUMN_WIDTH = 72;
  private static final int BASELINE = 260;
  private static final int TALLEST = 215;
  private static final int LINE_HEIGHT = 17;

  private final Comparison sweep;
  private final double longest;

  private SweepChart(Comparison sweep) {
    this.sweep = sweep;
    this.longest = sweep.entries().stream().mapToDouble(Entry::seconds).max().orElse(0);
  }

  static DomContent of(Comparison sweep) {
    return each(
        p(Html.timeKeys()).withClass("legend"),
        div(new SweepChart(sweep).draw()).withClass("scrolls"));
  }

  private Shape draw() {
    int width = STEP * sweep.entries().size();
    Shape chart =
        Html.svg(
                width,
                BASELINE + LINE_HEIGHT * (sweep.settings().size() + 0.5),
                "Estimated time at each setting")
            .withClass("chart");
    for (int i = 0; i < sweep.entries().size(); i++) {
      chart.with(column(sweep.entries().get(i), STEP * (i + 0.5)));
    }
    return chart.with(new Shape("line").at("x2", width).at("y1", BASELINE).at("y2", BASELINE));
  }

  private Shape column(Entry entry, double middle) {
    Estimate estimate = entry.plan().estimate();
    Shape column = new Shape("g").tooltip(entry.label() + "\nBottleneck: " + entry.bottleneck());
    double top = BASELINE;
    top = stack(column, "cpu", estimate.cpuSeconds(), middle, top);
    top = stack(column, "disk", estimate.diskSeconds(), middle, top);
    top = stack(column, "network", estimate.networkSeconds(), middle, top);
    column.with(
        label(Units.seconds(entry.seconds()), middle, top - 6 - LINE_HEIGHT).withClass("total"),
        label(Units.ratio(sweep.ratio(entry)), middle, top - 6));
    double line = BASELINE;
    for (String value : entry.settings().values()) {
      line += LINE_HEIGHT;
      column.with(label(value, middle, line).withClass("total"));
    }
    return column;
  }

  /** Puts a block on top of a column, and gives the new top. */
  private double stack(Shape column, String kind, double seconds, double middle, double top) {
    double height = TALLEST * Html.share(seconds, longest);
    column.with(
        new Shape("rect")
            .bounds(middle - COLUMN_WIDTH / 2.0, top - height, COLUMN_WIDTH, height)
            .withClass(kind));
    return top - height;
  }

  private static Shape label(String words, double x, double y) {
    return new Shape("text").at("x", x).at("y", y).withText(words);
  }
}
