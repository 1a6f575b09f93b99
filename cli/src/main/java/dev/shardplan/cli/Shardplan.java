package dev.shardplan.cli;

import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.ShardplanException;
import dev.shardplan.algebra.text.PlanText;
import java.io.InputStream;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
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
    version = "shardplan 0.1.0-SNAPSHOT",
    subcommands = {
      PlanCommand.class,
      CompareCommand.class,
      RunCommand.class,
      AnalyzeCommand.class,
      CalibrateCommand.class
    })
public final class Shardplan {
  static final int FAILED = 1;
  static final int BAD_INPUT = 2;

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
    int status =
        new CommandLine(new Shardplan(in))
            .setOut(out)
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

  /** Prints an error on one line, and gives the exit status that it calls for. */
  static int report(ShardplanException error, String prefix, PrintWriter err) {
    err.println(PlanText.printable("error: " + prefix + error.getMessage()));
    err.flush();
    return error instanceof InvalidInputException ? BAD_INPUT : FAILED;
  }

  InputStream standardInput() {
    return standardInput;
  }
}
