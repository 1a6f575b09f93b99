package dev.shardplan.cli;

import com.google.common.base.CharMatcher;
import dev.shardplan.jdbc.analyze.Analyzer;
import java.io.Console;
import java.io.PrintWriter;
import java.util.Locale;

/** Prints an analysis's notes and, on a terminal, a bar that is redrawn in place below them. */
record ProgressBar(PrintWriter err, boolean isTerminal)
    implements Analyzer.Listener, AutoCloseable {
  private static final int WIDTH = 24;
  private static final String CLEAR_LINE = "\r\u001b[K";

  /** Some versions of Java give a console even when output is redirected, and a way to ask it. */
  @SuppressWarnings("SystemConsoleNull")
  static boolean hasTerminal() {
    Console console = System.console();
    try {
      return console != null && (Boolean) Console.class.getMethod("isTerminal").invoke(console);
    } catch (ReflectiveOperationException olderJava) {
      return true;
    }
  }

  @Override
  public void progress(int done, int total, String step) {
    int filled = WIDTH * done / Math.max(1, total);
    draw(
        String.format(
            Locale.ROOT,
            "[%s%s] %.50s",
            "#".repeat(filled),
            " ".repeat(WIDTH - filled),
            printable(step)));
  }

  @Override
  public void note(String message) {
    draw("");
    err.println("note: " + printable(message));
    err.flush();
  }

  private static String printable(String text) {
    return CharMatcher.javaIsoControl().replaceFrom(text, ' ');
  }

  private void draw(String line) {
    if (isTerminal) {
      err.print(CLEAR_LINE + line);
      err.flush();
    }
  }

  @Override
  public void close() {
    draw("");
  }
}
