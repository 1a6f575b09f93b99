package dev.shardplan.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.json.Json;
import java.io.ByteArrayInputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.util.List;

/** Runs the command in this process. */
record Command(int status, String out, String err) {
  static Command run(String input, String... arguments) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    int status =
        Shardplan.execute(
            new ByteArrayInputStream(input.getBytes(StandardCharsets.UTF_8)),
            new PrintWriter(out),
            new PrintWriter(err),
            arguments);
    return new Command(status, out.toString(), err.toString());
  }

  /** Each line of the output, of a command that must have succeeded. */
  List<JsonNode> json() {
    assertThat(err).isEmpty();
    assertThat(status).isZero();
    return out.lines().map(line -> Json.parse(line, InvalidInputException::new)).toList();
  }
}
