package dev.shardplan.catalyst;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * A job is sped up through Spark's own launcher, with only the jar and the setting. This runs once
 * the jar is built.
 */
class SubmitCheck {
  private static final Path TARGET = Path.of("target").toAbsolutePath();

  @Test
  void aJobGetsOurPlan(@TempDir Path folder) throws IOException, InterruptedException {
    Path job = folder.resolve("job.jar");
    String entry = SubmittedJob.class.getName().replace('.', '/') + ".class";
    try (JarOutputStream jar = new JarOutputStream(Files.newOutputStream(job))) {
      jar.putNextEntry(new JarEntry(entry));
      Files.copy(TARGET.resolve("test-classes").resolve(entry), jar);
    }
    Path root = Path.of(System.getProperty("shardplan.root"));
    String spark =
        Splitter.on(File.pathSeparator)
            .splitToStream(System.getProperty("java.class.path"))
            .filter(
                library ->
                    library.endsWith(".jar")
                        && !Path.of(library).startsWith(root)
                        && !library.contains("shardplan"))
            .collect(joining(File.pathSeparator));
    Path log = folder.resolve("log");

    Process submit =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "@" + root.resolve("connectors/spark/java.options"),
                "-cp",
                spark,
                "org.apache.spark.deploy.SparkSubmit",
                "--master",
                "local[2]",
                "--conf",
                "spark.ui.enabled=false",
                "--conf",
                "spark.driver.host=127.0.0.1",
                "--conf",
                "spark.driver.bindAddress=127.0.0.1",
                "--jars",
                TARGET.resolve("shardplan-catalyst.jar").toString(),
                "--conf",
                "spark.sql.extensions=dev.shardplan.catalyst.ShardplanExtensions",
                "--class",
                SubmittedJob.class.getName(),
                job.toString(),
                folder.resolve("table").toString())
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();

    int status = submit.waitFor();

    assertThat(status).as(Files.readString(log)).isZero();
    assertThat(Files.readString(log))
        .contains("counted 3000", "strategy=broadcast")
        .doesNotContain("Shardplan leaves");
  }
}
