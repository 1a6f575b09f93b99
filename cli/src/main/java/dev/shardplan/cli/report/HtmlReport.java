package dev.shardplan.cli.report;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static j2html.TagCreator.a;
import static j2html.TagCreator.article;
import static j2html.TagCreator.each;
import static j2html.TagCreator.h1;
import static j2html.TagCreator.nav;
import static j2html.TagCreator.p;
import static j2html.TagCreator.text;

import dev.shardplan.algebra.ShardplanException;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.embedded.QueryResult;
import dev.shardplan.optimizer.compare.Comparison;
import j2html.tags.DomContent;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;

/** One page that needs no network and no other file, with a part for each thing that is added. */
public final class HtmlReport {
  private record Part(String title, String subtitle, DomContent content) {}

  private final List<Part> parts = new ArrayList<>();

  /** A plan that the optimizer found, or one that was given to it and only priced. */
  public void addPlan(String query, Cluster cluster, Plan plan, boolean wasGiven) {
    PlanCards cards = new PlanCards(cluster, new PlanGraph(plan, null));
    add(
        query,
        cards.size() + (wasGiven ? " Priced as it stands." : cards.search()),
        cards.totals(),
        cards.overview(),
        cards.diagram(),
        cards.particulars());
  }

  /** Alternatives, queries, clusters or the points of a sweep. */
  public void addComparison(String title, Comparison comparison) {
    add(title, "Each plan is set against the first.", ComparisonCards.of(comparison));
  }

  /**
   * A query's rows and its plan, and if it was profiled, the actual figures beside the estimates.
   */
  public void addRun(
      String query, Cluster cluster, Plan plan, QueryResult result, boolean isProfiled) {
    PlanGraph graph = new PlanGraph(plan, isProfiled ? result.profile() : null);
    PlanCards cards = new PlanCards(cluster, graph);
    add(
        query,
        cards.size() + cards.search(),
        RunCards.totals(graph, result),
        RunCards.rows(result),
        cards.diagram(),
        isProfiled ? RunCards.traffic(result.profile()) : text(""),
        cards.overview(),
        cards.particulars());
  }

  private void add(String name, String subtitle, DomContent... cards) {
    boolean isNameless = name.equals("-") || name.equals("--sql");
    parts.add(new Part(isNameless ? "Query " + (parts.size() + 1) : name, subtitle, each(cards)));
  }

  /** Prints the page, unless nothing was added. */
  public void print(PrintWriter out) {
    if (parts.isEmpty()) {
      return;
    }
    List<DomContent> links = new ArrayList<>();
    List<DomContent> articles = new ArrayList<>();
    for (Part part : parts) {
      String id = "part-" + (articles.size() + 1);
      links.add(a(part.title).withHref("#" + id));
      articles.add(
          article(h1(part.title), p(part.subtitle).withClass("subtitle"), part.content).withId(id));
    }
    out.println(
        parts.size() == 1
            ? Page.of(parts.get(0).title, articles)
            : Page.of(parts.size() + " queries", concat(List.of(nav().with(links)), articles)));
    if (out.checkError()) {
      throw new ShardplanException("the page could not be written in full");
    }
  }
}
