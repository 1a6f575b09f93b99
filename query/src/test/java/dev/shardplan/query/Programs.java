package dev.shardplan.query;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import javax.tools.ToolProvider;

/** Compiles and runs Java programs as a user would, against the library's public classes. */
final class Programs {
  private static final List<String> IMPORTS =
      List.of(
          "static dev.shardplan.algebra.builder.Terms.column",
          "static dev.shardplan.algebra.builder.TypedTerms.*",
          "dev.shardplan.algebra.builder.*",
          "dev.shardplan.algebra.logical.LogicalPlan",
          "dev.shardplan.cluster.Cluster",
          "dev.shardplan.query.*",
          "dev.shardplan.query.json.QueryJson",
          "dev.shardplan.sql.Sql",
          "java.math.*",
          "java.nio.file.Path",
          "java.util.*",
          "java.util.stream.*");

  private Programs() {}

  /** A program of these statements. */
  static Path write(Path folder, String statements) throws IOException {
    return Files.writeString(
        folder.resolve("Snippet.java"),
        String.join("", mapAll(IMPORTS, name -> "import " + name + ";\n"))
            + "public class Snippet { public static void main(String[] arguments) {\n"
            + statements
            + "\n}}");
  }

  /** The compiler's errors, or nothing. */
  static String compile(Path source, Path classes) {
    ByteArrayOutputStream errors = new ByteArrayOutputStream();
    ToolProvider.getSystemJavaCompiler()
        .run(
            null,
            null,
            errors,
            "-proc:none",
            "-encoding",
            "UTF-8",
            "-d",
            classes.toString(),
            source.toString());
    return errors.toString(StandardCharsets.UTF_8);
  }

  /** The lines that the program prints. */
  static List<String> run(Path source, Path classes, String... arguments) throws Exception {
    assertThat(compile(source, classes)).isEmpty();
    PrintStream original = System.out;
    ByteArrayOutputStream printed = new ByteArrayOutputStream();
    try (URLClassLoader loader = new URLClassLoader(new URL[] {classes.toUri().toURL()})) {
      System.setOut(new PrintStream(printed, true, StandardCharsets.UTF_8));
      loader
          .loadClass(source.getFileName().toString().replace(".java", ""))
          .getMethod("main", String[].class)
          .invoke(null, (Object) arguments);
    } finally {
      System.setOut(original);
    }
    return printed.toString(StandardCharsets.UTF_8).lines().toList();
  }
}
