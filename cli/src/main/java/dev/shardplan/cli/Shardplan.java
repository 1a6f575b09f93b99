package dev.shardplan.cli;

import static dev.shardplan.algebra.internal.Immutables.keepIf;

import com.google.common.base.Splitter;
import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.ShardplanException;
import dev.shardplan.algebra.text.PlanText;
import dev.shardplan.sql.SqlSyntaxException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/**
 * The command's entry point. It exits with 0, with 2 for bad input, and with 1 for anything else.
 */
@Command(
    name = "shardplan",
    description = "A cost-based query optimizer for clusters.",
    mixinStandardHelpOptions = true,
    scope = CommandLine.ScopeType.INHERIT,
    version = "shardplan 0.1.0-SNAPSHOT")
public final class Shardplan {
  static final int FAILED = 1;
  static final int BAD_INPUT = 2;

  private static final List<Class<?>> SUBCOMMANDS =
      List.of(
          PlanCommand.class,
          CompareCommand.class,
          RunCommand.class,
          AnalyzeCommand.class,
          CalibrateCommand.class);

  private final InputStream standardInput;

  private Shardplan(InputStream standardInput) {
    this.standardInput = standardInput;
  }

  public static void main(String[] arguments) {
    System.exit(
        execute(
            System.in,
            new PrintWriter(System.out, false, StandardCharsets.UTF_8),
            new PrintWriter(System.err, false, StandardCharsets.UTF_8),
            arguments));
  }

  static int execute(InputStream in, PrintWriter out, PrintWriter err, String... arguments) {
    CommandLine line = new CommandLine(new Shardplan(in));
    subcommandsFor(arguments).forEach(line::addSubcommand);
    int status =
        line.setOut(out)
            .setErr(err)
            .setCaseInsensitiveEnumValuesAllowed(true)
            .setExpandAtFiles(false)
            .setExecutionExceptionHandler(
                (exception, command, parsed) -> {
                  if (exception instanceof ShardplanException known) {
                    return report(known, "", err);
                  }
                  throw exception;
                })
            .execute(arguments);
    out.flush();
    err.flush();
    return status;
  }

  /** Reading each one's options slows the start, so one that is named stands alone. */
  private static List<Class<?>> subcommandsFor(String[] arguments) {
    List<Class<?>> named =
        keepIf(
            SUBCOMMANDS,
            command ->
                arguments.length > 0
                    && command.getAnnotation(Command.class).name().equals(arguments[0]));
    return named.isEmpty() ? SUBCOMMANDS : named;
  }

  /**
   * Prints an error on one line, above any excerpt of SQL, and gives the exit status that it calls
   * for.
   */
  static int report(ShardplanException error, String prefix, PrintWriter err) {
    String message = "error: " + prefix + error.getMessage();
    List<String> lines =
        error instanceof SqlSyntaxException
            ? Splitter.onPattern("\n(?=([^\n]*\n)? *\\^\\z)").splitToList(message)
            : List.of(message);
    lines.forEach(line -> err.println(PlanText.printable(line)));
    err.flush();
    return error instanceof InvalidInputException ? BAD_INPUT : FAILED;
  }

  InputStream standardInput() {
    return standardInput;
  }
}
