package dev.shardplan.cli.report;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static dev.shardplan.cli.report.Html.card;
import static dev.shardplan.cli.report.Html.figureCell;
import static dev.shardplan.cli.report.Html.figureHeading;
import static dev.shardplan.cli.report.Html.tile;
import static j2html.TagCreator.div;
import static j2html.TagCreator.each;
import static j2html.TagCreator.p;
import static j2html.TagCreator.span;
import static j2html.TagCreator.td;
import static j2html.TagCreator.text;
import static j2html.TagCreator.th;
import static j2html.TagCreator.tr;

import com.google.common.collect.Ordering;
import dev.shardplan.algebra.Units;
import dev.shardplan.algebra.physical.Estimate;
import dev.shardplan.cli.report.PlanGraph.Box;
import dev.shardplan.embedded.Profile;
import dev.shardplan.embedded.QueryResult;
import j2html.tags.DomContent;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a page says of a plan that has run: its rows, and what was measured. */
final class RunCards {
  private static final int MOST_ROWS = 1000;
  private static final int MOST_LINKS = 100;

  private RunCards() {}

  static DomContent totals(PlanGraph graph, QueryResult result) {
    Estimate expected = graph.plan().estimate();
    Profile profile = result.profile();
    Box worst = Collections.max(graph.boxes(), Comparator.comparingDouble(Box::miss));
    return div(
            tile(
                "Measured time",
                Units.seconds(profile.seconds()),
                text("estimated " + Units.seconds(expected.seconds()) + " on the cluster")),
            tile(
                "Result",
                Units.rows(result.rows().size()),
                text("estimated " + Units.rows(expected.rows()))),
            tile(
                "Sent",
                Units.bytes((double) profile.networkBytes()),
                text("estimated " + Units.bytes(expected.networkBytes()))),
            worst.miss() == 1
                ? text("")
                : tile(
                    "Worst estimate of rows",
                    Units.ratio(worst.miss()) + " off",
                    text(worst.label().title() + ", fragment " + worst.fragment())))
        .withClass("tiles");
  }

  static DomContent rows(QueryResult result) {
    List<QueryResult.Heading> columns = result.columns();
    List<List<@Nullable Object>> shown =
        result.rows().subList(0, Math.min(MOST_ROWS, result.rows().size()));
    return card(
        "Rows",
        shown.size() == result.rows().size()
            ? text("")
            : p("The first "
                    + MOST_ROWS
                    + " of "
                    + result.rows().size()
                    + ". The formats table, csv and json give them all.")
                .withClass("note"),
        Html.grid(
                mapAll(columns, column -> th(column.name()).withClass(alignment(column))),
                mapAll(shown, row -> tr(each(columns, (i, column) -> cell(column, row.get(i))))))
            .withClass("scrolls rows result"));
  }

  private static DomContent cell(QueryResult.Heading column, @Nullable Object value) {
    return td(value == null ? span("NULL").withClass("null") : text(column.type().toText(value)))
        .withClass(alignment(column));
  }

  private static String alignment(QueryResult.Heading column) {
    return column.type().isNumber() ? "number" : "value";
  }

  static DomContent traffic(Profile profile) {
    List<Profile.Traffic> links =
        Ordering.from(Comparator.comparingLong(Profile.Traffic::bytes))
            .greatestOf(profile.links(), MOST_LINKS);
    if (links.isEmpty()) {
      return text("");
    }
    return card(
        "Measured traffic"
            + (links.size() < profile.links().size()
                ? ", of the " + MOST_LINKS + " busiest pairs of machines"
                : ""),
        Html.grid(
                List.of(
                    th("From"),
                    th("To"),
                    figureHeading("Rows"),
                    figureHeading("Size"),
                    th().withClass("bars")),
                mapAll(
                    links,
                    link ->
                        tr(
                            td(link.from()),
                            td(link.to()),
                            figureCell(Units.count((double) link.rows())),
                            figureCell(Units.bytes((double) link.bytes())),
                            td(
                                Html.bar(
                                    "network",
                                    (double) link.bytes(),
                                    (double) links.get(0).bytes())))))
            .withClass("scrolls rows"));
  }
}
