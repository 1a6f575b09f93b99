package dev.shardplan.cluster;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardplan.algebra.builder.PlanBuilder;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each fault of a cluster state is reported with its place. */
class FaultsTest {
  @Test
  void aViewSaysWhichModuleItNeeds() {
    Cluster withView = Cluster.parse("{\"views\": [{\"name\": \"v\", \"sql\": \"SELECT 1\"}]}");
    assertThatThrownBy(() -> PlanBuilder.over(withView).scan("v"))
        .hasMessageContaining("dev.shardplan:sql");
  }

  private static void assertRefused(ThrowingCallable reading, String place, String problem) {
    assertThatThrownBy(reading)
        .isInstanceOf(InvalidClusterException.class)
        .hasMessageStartingWith(place + ": ")
        .hasMessageContaining(problem.replace('\'', '"'));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      [] | $ | expected an object, but found an array
      {'machines': [} | line 1, column 15 | malformed JSON
      {'version': 1, 'version': 1} | line 1, column 25 | Duplicate field
      {'version': 2, 'novel': 1} | $.version | upgrade Shardplan
      {'machine': []} | $.machine | unknown field 'machine'; the nearest is 'machines'
      {'description': 1} | $.description | expected text
      {'machines': [{}]} | $.machines[0] | the field 'name' is missing
      {'machines': [{'name': ' '}]} | $.machines[0].name | expected a name
      {'machines': [{'name': 'a', 'count': 0}]} | $.machines[0].count | from 1 to 100000
      {'machines': [{'name': 'a', 'cores': 1.5}]} | $.machines[0].cores | a whole number
      {'machines': [{'name': 'a', 'ram': 0}]} | $.machines[0].ram | expected a size such as
      {'machines': [{'name': 'a', 'network': '1 Gb/s'}]} | $.machines[0].network | bits or bytes
      {'machines': [{'name': 'a', 'disk': {'red': 1}}]} | $.machines[0].disk.red | nearest is 'read'
      {'machines': [{'name': 'a', 'count': 2}, {'name': 'A-2'}]} | $.machines[1].name | two machines
      {'machines': [{'name': 'a', 'count': 100000}, {'name': 'b'}]} | $.machines[1] | at most 100000
      {'views': [{'name': 'v'}]} | $.views[0] | the field 'sql' is missing
      {'views': [{'name': 'v', 'sql': ''}, {'name': 'public.V', 'sql': ''}]} | $.views[1].name | two tables or views
      {'tables': [{'name': 't', 'columns': []}, {'name': 'T'}]} | $.tables[1].name | two tables or views
      {'tables': [{'name': 't'}]} | $.tables[0] | the field 'columns' is missing
      {'tables': [{'name': 't', 'columns': []}]} | $.tables[0].columns | a table needs a column
      {'schemas': [{'name': 's'}]} | $.schemas[0] | the field 'type' is missing
      {'schemas': [{'name': 's', 'type': 'emty'}]} | $.schemas[0].type | nearest is 'empty'
      """)
  void inTheState(String json, String place, String problem) {
    assertRefused(() -> States.parse(json), place, problem);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      {'between': ['eu', 'uss']} | [0].between[1] | unknown zone 'uss'; the nearest is 'us'
      {'between': ['eu', 'EU']} | [0].between | two different zones
      {'between': ['eu', 'us']}, {'between': ['us', 'eu']} | [1].between | already have a link
      {'between': ['eu', 'us'], 'latency': -1} | [0].latency | not negative
      """)
  void inALink(String links, String place, String problem) {
    assertRefused(
        () ->
            States.parse(
                "{'machines': [{'name': 'a', 'zone': 'eu'}, {'name': 'b', 'zone': 'us'}], 'links': ["
                    + links
                    + "]}"),
        "$.links" + place,
        problem);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      {'nam': 'k', 'type': 'int'} | columns[0].nam | the nearest is 'name'
      {'name': 'k'} | columns[0] | the field 'type' is missing
      {'name': 'k', 'type': 'integr'} | columns[0].type | the nearest is 'integer'
      {'name': 'k', 'type': 'decimal(2,3)'} | columns[0].type | cannot exceed its precision
      {'name': 'k', 'type': 'int'}, {'name': 'K', 'type': 'int'} | columns[1].name | two columns
      {'name': 'k', 'type': 'int', 'nullable': true} | columns[0].nullable | primary key
      {'name': 'k', 'type': 'int', 'nullable': 'no'} | columns[0].nullable | true or false
      {'name': 'k', 'type': 'int', 'distinct': -1} | columns[0].distinct | not negative
      {'name': 'k', 'type': 'int', 'nullFraction': 5} | columns[0].nullFraction | from 0 to 1
      {'name': 'k', 'type': 'date', 'min': 'May'} | columns[0].min | not a valid date
      {'name': 'k', 'type': 'int', 'histogram': [1, null]} | columns[0].histogram[1] | found null
      {'name': 'k', 'type': 'int', 'mostCommon': [{'value': 1}]} | columns[0].mostCommon[0] | 'fraction' is missing
      {'name': 'k', 'type': 'opaque'} | placement.bounds | opaque values have no order
      """)
  void inAColumn(String columns, String place, String problem) {
    assertRefused(
        () ->
            States.parse(
                "{'tables': [{'name': 't', 'primaryKey': ['k'], 'placement': {'type': 'range', 'columns': ['k'], 'bounds': []}, 'columns': ["
                    + columns
                    + "]}]}"),
        "$.tables[0]." + place,
        problem);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      'rows': 'many' | rows | expected a number
      'primaryKey': ['prize'] | primaryKey[0] | the nearest is 'price'
      'primaryKey': ['k', 'K'] | primaryKey | different columns
      'foreignKeys': [{'columns': ['k'], 'references': {'table': 'u'}}] | foreignKeys[0].references.table | unknown table 'u'
      'foreignKeys': [{'columns': ['k'], 'references': {'table': 't'}}] | foreignKeys[0].references | 'columns' is missing
      'foreignKeys': [{'columns': ['k'], 'references': {'table': 't', 'columns': ['k', 'price']}}] | foreignKeys[0] | references 2
      'source': 'a.csv' | source | expected an object
      'source': {'type': 'inline'} | source | 'rows' is missing
      'source': {'type': 'inline', 'rows': 3} | source.rows | a list of rows
      'source': {'type': 'a'}, 'placement': {'shards': [{'on': 'm', 'source': {'type': 'a'}}]} | source | not both
      'placement': {'type': 'hashed'} | placement.type | the nearest is 'hash'
      'placement': {'type': 'hash'} | placement | 'columns' is missing
      'placement': {'columns': ['k']} | placement.columns | a random placement takes no 'columns'
      'placement': {'type': 'single', 'function': 'f'} | placement.function | takes no
      'placement': {'type': 'hash', 'columns': ['k'], 'bounds': [1]} | placement.bounds | takes no
      'placement': {'type': 'replicated', 'replicas': 2} | placement.replicas | takes no
      'placement': {'type': 'single', 'shards': 2} | placement.shards | has 1 shard, not 2
      'placement': {'shards': []} | placement.shards | not 0
      'placement': {'shards': 1000000, 'replicas': 2} | placement | at most 1000000 copies
      'placement': {'replicas': 4} | placement.replicas | from 1 to 3
      'placement': {'on': []} | placement.on | at least one machine
      'placement': {'on': ['m-4']} | placement.on[0] | unknown machine 'm-4'
      'placement': {'shards': [{}]} | placement.shards[0] | 'on' is missing
      'placement': {'on': 'm', 'shards': [{'on': 'm'}]} | placement | each has its own 'on'
      'placement': {'type': 'range', 'columns': ['k'], 'bounds': [2, 2]} | placement.bounds[1] | must ascend
      'placement': {'type': 'range', 'columns': ['k'], 'bounds': [[1, 2]]} | placement.bounds[0] | each of the 1 key columns
      'placement': {'type': 'range', 'columns': ['k'], 'bounds': [1], 'shards': 3} | placement.shards | has 2 shards, not 3
      'placement': {'type': 'range', 'columns': ['price'], 'bounds': [1.234]} | placement.bounds[0] | more digits than decimal(5,2)
      """)
  void inATable(String fields, String place, String problem) {
    assertRefused(() -> States.table(fields), "$.tables[0]." + place, problem);
  }

  @Test
  void inAFile(@TempDir Path folder) throws IOException {
    Path file = folder.resolve("cluster.json");
    assertRefused(() -> Cluster.load(file), file.toString(), "no such file");
    assertRefused(() -> Cluster.load(folder), folder.toString(), "cannot read the file");
    Files.writeString(file, "");
    assertRefused(() -> Cluster.load(file), file + ": $", "found nothing");
    Files.writeString(file, "{}", StandardCharsets.UTF_16);
    assertRefused(() -> Cluster.load(file), file.toString(), "not UTF-8");
  }

  @Test
  void inTheNameOfASpec() {
    assertThatThrownBy(() -> Cluster.spec("tpch"))
        .isInstanceOf(InvalidClusterException.class)
        .hasMessageEndingWith("the nearest is \"tpch-8\"");
  }
}
