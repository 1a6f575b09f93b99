package dev.shardplan.cli.report;

import static j2html.TagCreator.div;
import static j2html.TagCreator.each;
import static j2html.TagCreator.h2;
import static j2html.TagCreator.i;
import static j2html.TagCreator.li;
import static j2html.TagCreator.section;
import static j2html.TagCreator.span;
import static j2html.TagCreator.table;
import static j2html.TagCreator.tbody;
import static j2html.TagCreator.td;
import static j2html.TagCreator.text;
import static j2html.TagCreator.th;
import static j2html.TagCreator.thead;
import static j2html.TagCreator.tr;
import static j2html.TagCreator.ul;

import dev.shardplan.algebra.Units;
import dev.shardplan.algebra.physical.Estimate;
import j2html.tags.ContainerTag;
import j2html.tags.DomContent;
import j2html.tags.specialized.DivTag;
import j2html.tags.specialized.SectionTag;
import j2html.tags.specialized.SpanTag;
import j2html.tags.specialized.TdTag;
import j2html.tags.specialized.ThTag;
import java.util.List;

/** The parts that pages are made of. j2html escapes every text and attribute. */
final class Html {
  /** An element of SVG, for which j2html has no classes. */
  static final class Shape extends ContainerTag<Shape> {
    Shape(String name) {
      super(name);
    }

    Shape at(String attribute, double value) {
      return attr(attribute, number(value));
    }

    Shape bounds(double x, double y, double width, double height) {
      return at("x", x).at("y", y).at("width", width).at("height", height);
    }

    Shape tooltip(String text) {
      return with(new Shape("title").withText(text));
    }
  }

  private Html() {}

  static Shape svg(double width, double height, String description) {
    return new Shape("svg")
        .attr("viewBox", "0 0 " + number(width) + " " + number(height))
        .at("width", width)
        .at("height", height)
        .attr("aria-label", description);
  }

  static String number(double value) {
    return String.valueOf(Math.round(value * 10) / 10.0);
  }

  /** Between 0 and 1, whatever the figures. */
  static double share(double part, double whole) {
    return part <= 0 ? 0 : part < whole ? part / whole : 1;
  }

  static String counted(int count, String noun) {
    return count + " " + noun + (count == 1 ? "" : "s");
  }

  static DomContent bullets(List<String> items) {
    return ul(each(items, item -> li(item)));
  }

  static SectionTag card(String heading, DomContent... content) {
    return section(h2(heading)).with(content).withClass("card");
  }

  static DivTag tile(String name, String figure, DomContent... notes) {
    return div(
            div(name).withClass("name"),
            div(figure).withClass("figure"),
            div(notes).withClass("note"))
        .withClass("tile");
  }

  static DivTag grid(List<? extends DomContent> headings, List<? extends DomContent> rows) {
    return div(table(thead(tr().with(headings)), tbody().with(rows))).withClass("scrolls");
  }

  static ThTag figureHeading(String text) {
    return th(text).withClass("number");
  }

  static TdTag figureCell(String text) {
    return td(text).withClass("number");
  }

  /** A bar of an estimate's CPU, disk and network time, which is full at the given time. */
  static DivTag timeBar(Estimate estimate, double full) {
    return timeBar(estimate.cpuSeconds(), estimate.diskSeconds(), estimate.networkSeconds(), full);
  }

  static DivTag timeBar(double cpu, double disk, double network, double full) {
    return div(part("cpu", cpu, full), part("disk", disk, full), part("network", network, full))
        .withClass("bar")
        .withTitle(
            "CPU "
                + Units.seconds(cpu)
                + ", disk "
                + Units.seconds(disk)
                + ", network "
                + Units.seconds(network));
  }

  static DivTag bar(String kind, double amount, double full) {
    return div(part(kind, amount, full)).withClass("bar");
  }

  private static DomContent part(String kind, double amount, double full) {
    return amount == 0
        ? text("")
        : span().withClass(kind).withStyle("width:" + number(100 * share(amount, full)) + "%");
  }

  /** A word of a legend, after a patch of its colour. */
  static SpanTag key(String kind, String text) {
    return span(i().withClass(kind), text(text)).withClass("key");
  }

  static DomContent timeKeys() {
    return each(key("cpu", "CPU"), key("disk", "disk"), key("network", "network"));
  }
}
