package dev.shardplan.conformance;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Dependencies run one way, between modules and between packages. See docs/architecture.md. */
class DependenciesTest {
  private static final JavaClasses PRODUCT =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("dev.shardplan");

  private static String[] packages(String names) {
    return Splitter.on(' ')
        .omitEmptyStrings()
        .splitToStream(names)
        .map(name -> "dev.shardplan." + name)
        .toArray(String[]::new);
  }

  /** A name that ends in two dots stands for its subpackages too. */
  @ParameterizedTest
  @CsvSource({
    "algebra.., ''",
    "cluster.., algebra..",
    "cost.., algebra.. cluster..",
    "optimizer.., algebra.. cluster.. cost..",
    "sql.., algebra..",
    "embedded.., algebra.. cluster..",
    "jdbc.., algebra.. cluster.. sql..",
    "spark.., algebra.. cluster.. embedded",
    "substrait.., algebra.. cluster",
    "query.., algebra.. cluster.. optimizer sql embedded",
    "cli.., algebra.. cluster.. cost.. optimizer optimizer.compare optimizer.search sql embedded jdbc.. substrait query.."
  })
  void aModuleUsesOnlyThoseBelowIt(String module, String below) {
    classes()
        .that()
        .resideInAnyPackage(packages(module))
        .should()
        .onlyDependOnClassesThat(
            resideInAPackage("dev.shardplan..")
                .negate()
                .or(resideInAnyPackage(packages(module + " " + below))))
        .check(PRODUCT);
  }

  @Test
  void theLibraryNeedsOnlyJacksonAndGuava() {
    classes()
        .that()
        .resideInAnyPackage(packages("algebra.. cluster.. cost.. optimizer.."))
        .should()
        .onlyDependOnClassesThat()
        .resideInAnyPackage(
            "",
            "java..",
            "dev.shardplan..",
            "com.fasterxml.jackson..",
            "com.google.common..",
            "com.google.errorprone.annotations..",
            "org.jspecify..")
        .check(PRODUCT);
  }

  @Test
  void noPackagesUseEachOther() {
    slices().matching("dev.shardplan.(**)").should().beFreeOfCycles().check(PRODUCT);
  }

  /** That is what lets one normalized query serve every cluster with the same tables. */
  @Test
  void normalizingReadsNoStatisticsOrPlacement() {
    assertThat(
            PRODUCT.that(resideInAPackage("..optimizer.normalize")).stream()
                .flatMap(rule -> rule.getAccessesFromSelf().stream())
                .filter(
                    access ->
                        access
                            .getTargetOwner()
                            .getPackageName()
                            .matches("dev.shardplan.(cluster|cost).*"))
                .map(access -> access.getTargetOwner().getSimpleName() + "." + access.getName()))
        .isNotEmpty()
        .allMatch(
            member -> member.matches("ClusterTable.definition|(TableDefinition|ForeignKey)\\..*"));
  }
}
