package dev.shardplan.cli.report;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static dev.shardplan.cli.report.Html.card;
import static dev.shardplan.cli.report.Html.figureCell;
import static dev.shardplan.cli.report.Html.figureHeading;
import static j2html.TagCreator.b;
import static j2html.TagCreator.details;
import static j2html.TagCreator.div;
import static j2html.TagCreator.each;
import static j2html.TagCreator.p;
import static j2html.TagCreator.span;
import static j2html.TagCreator.summary;
import static j2html.TagCreator.td;
import static j2html.TagCreator.text;
import static j2html.TagCreator.th;
import static j2html.TagCreator.tr;

import com.google.common.collect.ImmutableSet;
import dev.shardplan.algebra.Units;
import dev.shardplan.optimizer.compare.Comparison;
import dev.shardplan.optimizer.compare.Comparison.Entry;
import dev.shardplan.optimizer.compare.Decision;
import j2html.tags.DomContent;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Several plans: their figures in one table, their diagrams side by side, then each on its own. */
final class ComparisonCards {
  private static final int MOST_DIAGRAMS = 12;
  private static final int CHANGES_IN_VIEW = 2;

  private final Comparison comparison;
  private final Map<Entry, PlanGraph> graphs = new IdentityHashMap<>();

  private ComparisonCards(Comparison comparison) {
    this.comparison = comparison;
  }

  static DomContent of(Comparison comparison) {
    ComparisonCards cards = new ComparisonCards(comparison);
    return each(
        comparison.settings().isEmpty()
            ? text("")
            : card(
                "Time by " + String.join(" and ", comparison.settings()),
                SweepChart.of(comparison)),
        cards.costs(),
        cards.diagrams(),
        each(comparison.entries(), cards::particulars));
  }

  private PlanGraph graph(Entry entry) {
    return graphs.computeIfAbsent(entry, unused -> new PlanGraph(entry.plan(), null));
  }

  private DomContent costs() {
    double longest = comparison.entries().stream().mapToDouble(Entry::seconds).max().orElse(0);
    Entry cheapest = comparison.cheapest();
    return card(
        "Costs",
        Html.grid(
            List.of(
                th("Plan"),
                figureHeading("Time"),
                figureHeading("Difference"),
                figureHeading("Ratio"),
                th().withClass("bars"),
                figureHeading("Sent"),
                figureHeading("Memory"),
                th("Bottleneck"),
                th("What differs from the first")),
            mapAll(
                comparison.entries(),
                entry ->
                    tr(
                        td(
                                b(entry.label()),
                                entry == cheapest ? span("cheapest").withClass("badge") : text(""))
                            .withClass("text label"),
                        figureCell(Units.seconds(entry.seconds())),
                        figureCell(difference(entry)),
                        figureCell(Units.ratio(comparison.ratio(entry))),
                        td(Html.timeBar(entry.plan().estimate(), longest)),
                        figureCell(Units.bytes(entry.plan().estimate().networkBytes())),
                        figureCell(Units.bytes(entry.plan().estimate().peakMemoryBytes())),
                        td(entry.bottleneck().toString()).withClass("text wide"),
                        td(changes(entry)).withClass("text")))),
        p(Html.timeKeys()).withClass("legend below"));
  }

  private String difference(Entry entry) {
    double more = entry.seconds() - comparison.entries().get(0).seconds();
    return more == 0 ? "" : (more > 0 ? "+" : "−") + Units.seconds(Math.abs(more));
  }

  private DomContent changes(Entry entry) {
    List<String> changes = mapAll(entry.changes(), Decision::toString);
    if (changes.isEmpty()) {
      return span(entry == comparison.entries().get(0) ? "" : "the same decisions")
          .withClass("note");
    }
    int shown = Math.min(CHANGES_IN_VIEW, changes.size());
    List<String> more = changes.subList(shown, changes.size());
    return each(
        Html.bullets(changes.subList(0, shown)),
        more.isEmpty()
            ? text("")
            : details(summary(more.size() + " more").withClass("note"), Html.bullets(more)));
  }

  private DomContent diagrams() {
    List<Entry> drawn = worthDrawing();
    Scale scale = Scale.of(mapAll(drawn, this::graph));
    return card(
        "Plans, side by side",
        PlanDiagram.legend(scale),
        drawn.size() == comparison.entries().size()
            ? text("")
            : p("Drawn: "
                    + drawn.size()
                    + " of "
                    + comparison.entries().size()
                    + ". A sweep's plan is drawn once for each set of decisions, and a page has at most "
                    + MOST_DIAGRAMS
                    + " side by side.")
                .withClass("note"),
        div(each(drawn, entry -> div(caption(entry), PlanDiagram.of(graph(entry), scale))))
            .withClass("side-by-side"));
  }

  private List<Entry> worthDrawing() {
    Set<Set<String>> seen = new HashSet<>();
    boolean isSweep = !comparison.settings().isEmpty();
    return comparison.entries().stream()
        .filter(
            entry ->
                !isSweep
                    || seen.add(ImmutableSet.copyOf(mapAll(entry.changes(), Decision::action))))
        .limit(MOST_DIAGRAMS)
        .toList();
  }

  private static DomContent caption(Entry entry) {
    return div(
            b(entry.label()),
            text(" · " + Units.seconds(entry.seconds())),
            div(entry.changes().isEmpty() ? "" : entry.changes().get(0).toString())
                .withClass("note"))
        .withClass("caption");
  }

  private DomContent particulars(Entry entry) {
    PlanCards cards = new PlanCards(entry.cluster(), graph(entry));
    return details(
            summary(entry.label() + ": machines and operators"),
            cards.overview(),
            cards.particulars())
        .withClass("entry")
        .condAttr(entry == comparison.cheapest(), "open", "");
  }
}
