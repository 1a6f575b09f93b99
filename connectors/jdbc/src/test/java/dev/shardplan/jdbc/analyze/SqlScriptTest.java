package dev.shardplan.jdbc.analyze;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import dev.shardplan.algebra.InvalidInputException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;

class SqlScriptTest {
  private static final String SCRIPT =
      """
      CREATE TYPE m AS ENUM ( 'a' ) ; ALTER TYPE m ADD VALUE 'b' AFTER 'a' ; CREATE DOMAIN d AS int [ ] ;
      CREATE TABLE s . t ( a int PRIMARY KEY , b m NOT NULL , c d , UNIQUE ( b ) , FOREIGN KEY ( a ) REFERENCES s . t ( a ) ) ;
      CREATE TABLE u ( LIKE s . t , e varchar ( 3 ) , KEY k ( e ) ) INHERITS ( s . t ) ;
      ALTER TABLE s . t ATTACH PARTITION u DEFAULT ; CREATE INDEX i ON u USING gin ( a ) ;
      CREATE VIEW v ( x ) AS SELECT 'a' :: s . m OPERATOR ( s . = ) b FROM ( s . t ) WITH CHECK OPTION ;
      INSERT INTO u ( a , e ) VALUES ( - 1e , $$ x $$ ) , ( NULL , E'b' ) ; SET search_path = s ; USE `x` ;""";

  @Provide
  Arbitrary<String> texts() {
    return Arbitraries.strings().withChars("'\"`\\;$-/*()#\n e\u00e9").ofMaxLength(12);
  }

  @Property(seed = "1", tries = 300)
  void aLiteralIsOneTokenWhateverItHolds(@ForAll("texts") String text) {
    String doubled = text.replace("'", "''");
    String escaped = text.replace("\\", "\\\\").replace("'", "\\'").replace("\n", "\\n");
    for (String literal :
        List.of(
            "'" + doubled + "'",
            "E'" + escaped + "'",
            "$q$" + text + "$q$",
            "/*!40101 '" + escaped + "' */")) {
      ScriptLexer lexer =
          new ScriptLexer(
              new ByteArrayInputStream((literal + ";next").getBytes(UTF_8)), remark -> {});
      assertThat(lexer.next().decoded().value()).isEqualTo(text);
      assertThat(lexer.next().kind()).isEqualTo(Token.Kind.END);
      assertThat(lexer.next().text()).isEqualTo("next");
    }
  }

  @Property(seed = "1", tries = 300)
  void aDamagedScriptIsReadOrRefusedWithItsPlace(
      @ForAll @Size(min = 1, max = 3) List<@IntRange(max = 100_000) Integer> cuts)
      throws IOException {
    List<String> words = new ArrayList<>(Splitter.on(' ').splitToList(SCRIPT));
    cuts.forEach(cut -> words.remove(cut % words.size()));
    Path file = Files.writeString(Files.createTempFile("damaged", ".sql"), String.join(" ", words));
    List<String> notes = new ArrayList<>();
    try (Scratch scratch = new Scratch(file.getParent());
        ScriptRows rows = new ScriptRows(scratch)) {
      ScriptSchema schema = SqlScript.read(List.of(file), rows, notes::add);
      int declared = schema.declare().size() + ScriptViews.of(schema, notes::add).size();
      assertThat(declared + notes.size()).isPositive();
    } catch (InvalidInputException e) {
      assertThat(e).hasMessageContaining(file.getFileName().toString());
    } finally {
      Files.delete(file);
    }
  }
}
