package dev.shardplan.cli.report;

import static j2html.TagCreator.body;
import static j2html.TagCreator.document;
import static j2html.TagCreator.footer;
import static j2html.TagCreator.head;
import static j2html.TagCreator.html;
import static j2html.TagCreator.link;
import static j2html.TagCreator.main;
import static j2html.TagCreator.meta;
import static j2html.TagCreator.rawHtml;
import static j2html.TagCreator.script;
import static j2html.TagCreator.style;
import static j2html.TagCreator.title;

import com.google.common.hash.Hashing;
import com.google.common.io.Resources;
import j2html.tags.DomContent;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.List;

/** The frame of every report. Its policy forbids the browser any request, and any other script. */
final class Page {
  private Page() {}

  static String of(String heading, List<DomContent> content) {
    String script = resource("report.js");
    String digest =
        Base64.getEncoder()
            .encodeToString(Hashing.sha256().hashString(script, StandardCharsets.UTF_8).asBytes());
    return document(
        html(
                head(
                    meta().withCharset("utf-8"),
                    meta()
                        .attr("http-equiv", "Content-Security-Policy")
                        .withContent(
                            "default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-"
                                + digest
                                + "'"),
                    meta().withName("viewport").withContent("width=device-width, initial-scale=1"),
                    // Or the browser asks the server for an icon.
                    link().withRel("icon").withHref("data:,"),
                    title(heading + " · Shardplan"),
                    style(rawHtml(resource("report.css")))),
                body(
                    main().with(content),
                    footer(
                        "Made by Shardplan. Times are the cost model's estimates, unless marked as measured."),
                    script(rawHtml(script))))
            .withLang("en"));
  }

  /** With line feeds alone, as the browser sees it when it checks the digest. */
  private static String resource(String name) {
    try {
      return Resources.toString(Resources.getResource(Page.class, name), StandardCharsets.UTF_8)
          .replace("\r", "");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
