package postrider;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaMethod;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import io.micronaut.http.annotation.Controller;
import io.micronaut.http.annotation.HttpMethodMapping;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import postrider.api.access.Access;
import postrider.store.Transactions;
import postrider.store.Write;
import postrider.store.delivery.DeliveryStore;

/** Checks which modules and classes may depend on which. */
class ArchitectureTest {
  private static final JavaClasses CODE =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          // Micronaut's generated classes have names that start with "$".
          .withImportOption(location -> !location.contains("/$") && !location.contains("/%24"))
          .withImportOption(location -> !location.contains("/postrider/testing/"))
          .importPackages("postrider");

  private static final String LIBRARIES = "core runtime store service";
  private static final String FUNCTIONS = "api fanout sender sweeper jobs ingest alerts";

  private static final List<String> DEPLOYED =
      List.of((LIBRARIES + " catalog destination " + FUNCTIONS).split(" ", -1));

  /** Each module's package, and those that it may use. */
  private static final Map<String, String> ALLOWED_DEPENDENCIES =
      Map.ofEntries(
          entry("core", ""),
          entry("runtime", "core"),
          entry("store", "core runtime"),
          entry("service", "core runtime store"),
          entry("catalog", LIBRARIES),
          entry("destination", LIBRARIES),
          entry("maintenance", LIBRARIES),
          entry("api", LIBRARIES + " catalog destination"),
          entry("fanout", LIBRARIES),
          entry("sender", LIBRARIES + " destination"),
          entry("sweeper", LIBRARIES),
          entry("jobs", LIBRARIES),
          entry("ingest", LIBRARIES + " catalog"),
          entry("alerts", "core runtime store"),
          entry("verifier", ""),
          entry("client", "core"),
          entry("dev", LIBRARIES + " " + FUNCTIONS + " client"),
          entry("bench", LIBRARIES + " " + FUNCTIONS + " client dev"),
          entry("cli", LIBRARIES + " api client dev bench maintenance verifier"));

  @Test
  void everyModuleListsItsAllowedDependencies() {
    assertThat(CODE.stream().map(ArchitectureTest::moduleOf).distinct())
        .containsExactlyInAnyOrderElementsOf(ALLOWED_DEPENDENCIES.keySet());
  }

  static Set<String> modules() {
    return ALLOWED_DEPENDENCIES.keySet();
  }

  @ParameterizedTest
  @MethodSource("modules")
  void aModuleUsesOnlyItsAllowedDependencies(String module) {
    assertThat(
            CODE.stream()
                .filter(type -> moduleOf(type).equals(module))
                .flatMap(type -> type.getDirectDependenciesFromSelf().stream()))
        .filteredOn(use -> use.getTargetClass().getPackageName().startsWith("postrider."))
        .allSatisfy(
            use ->
                assertThat(moduleOf(use.getTargetClass()))
                    .as(use.getDescription())
                    .isIn((Object[]) (module + " " + ALLOWED_DEPENDENCIES.get(module)).split(" ")));
  }

  @Test
  void coreIsPlainJavaWithoutSocketsOrAParser() {
    classes()
        .that()
        .resideInAPackage("postrider.core..")
        .should()
        .onlyDependOnClassesThat()
        .resideInAnyPackage(
            "postrider.core..",
            "java..",
            "javax..",
            "org.jspecify..",
            "com.fasterxml.jackson.core..")
        .check(CODE);
    noClasses()
        .that()
        .resideInAPackage("postrider.core..")
        .should()
        .dependOnClassesThat()
        .haveNameMatching(
            "javax?\\.(net\\.(.*Socket.*|Inet.*|URL|http\\..*)|nio\\.(channels|file)\\..*)|.*JsonParser")
        .check(CODE);
  }

  @Test
  void signingKnowsNothingOfEndpoints() {
    noClasses()
        .that()
        .resideInAPackage("postrider.core.signing..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("postrider.core.endpoint..")
        .check(CODE);
  }

  @Test
  void onlyTheStoreKnowsTablesQueuesAndKeys() {
    noClasses()
        .that()
        .resideOutsideOfPackages(
            "postrider.store..",
            "postrider.maintenance..",
            "postrider.destination.sqs..",
            "postrider.dev..",
            "postrider.bench..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "software.amazon.awssdk.services.dynamodb..",
            "software.amazon.awssdk.enhanced..",
            "software.amazon.awssdk.services.sqs..",
            "software.amazon.awssdk.services.kms..")
        .check(CODE);
    noClasses()
        .that()
        .resideOutsideOfPackages("postrider.store..", "postrider.maintenance..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("postrider.store.table..")
        .check(CODE);
  }

  @Test
  void onlyUseCasesCommitAndOneOfThemWritesDeliveries() {
    noClasses()
        .that()
        .resideOutsideOfPackages("postrider.store..", "postrider.service..")
        .should()
        .dependOnClassesThat()
        .belongToAnyOf(Transactions.class, Write.class)
        .check(CODE);
    assertThat(CODE.get(DeliveryStore.class).getMethodCallsToSelf())
        .filteredOn(call -> call.getName().matches("add|save|saving|tryAll"))
        .map(call -> call.getOriginOwner().getSimpleName())
        .containsOnly("Transitions");
  }

  @Test
  void timeRandomnessAndTheEnvironmentAreInjected() {
    String ambient =
        String.join(
            "|",
            "java\\.lang\\.System\\.(getenv|currentTimeMillis)\\(.*",
            "java\\.time\\.\\w+\\.(now\\((java\\.time\\.ZoneId)?\\)|system.*)",
            "java\\.(util\\.(Date|Random|SplittableRandom)|security\\.SecureRandom)\\.<init>\\(\\)",
            ".*\\.(Math\\.random|UUID\\.randomUUID|ThreadLocalRandom\\.current|RandomGenerator\\.getDefault)\\(\\)");
    var users =
        CODE.stream()
            .filter(
                type ->
                    type.getAccessesFromSelf().stream()
                        .anyMatch(access -> access.getTarget().getFullName().matches(ambient)))
            .map(type -> type.getName());

    assertThat(users)
        .contains("postrider.runtime.RuntimeFactory")
        .allMatch(name -> name.matches("postrider\\.(runtime|dev|bench|cli|client)\\..*"));
  }

  @Test
  void everyRouteAsksForAccessFirst() {
    List<JavaMethod> routes =
        CODE.stream()
            .flatMap(type -> type.getMethods().stream())
            .filter(method -> method.isMetaAnnotatedWith(HttpMethodMapping.class))
            .filter(method -> !method.isAnnotatedWith("io.micronaut.http.annotation.Error"))
            .toList();

    assertThat(routes)
        .isNotEmpty()
        .allMatch(
            route ->
                route.getRawParameterTypes().stream()
                    .limit(1)
                    .anyMatch(type -> type.isAssignableTo(Access.class)));
  }

  @Test
  void packagesHaveNoCycles() {
    slices().matching("postrider.(*)..").should().beFreeOfCycles().check(CODE);
    slices()
        .matching("postrider.(**)")
        .should()
        .beFreeOfCycles()
        .check(
            CODE.that(
                DescribedPredicate.describe(
                    "are deployed", type -> DEPLOYED.contains(moduleOf(type)))));
  }

  /** A bean is a record only to save its constructor, so its components count as private. */
  @Test
  void nobodyReachesThroughABeanForItsCollaborators() {
    List<JavaMethod> accessors =
        CODE.stream()
            .filter(type -> type.isRecord() && isBean(type))
            .flatMap(type -> type.getFields().stream())
            .flatMap(field -> field.getOwner().tryGetMethod(field.getName()).stream())
            .toList();

    assertThat(accessors).isNotEmpty();
    assertThat(accessors.stream().flatMap(accessor -> accessor.getAccessesToSelf().stream()))
        .allMatch(access -> access.getOriginOwner().equals(access.getTargetOwner()));
  }

  @Test
  void aViewReadsNothingItself() {
    List<JavaClass> views =
        CODE.stream().filter(type -> type.getName().matches("postrider\\.api\\..*View")).toList();

    assertThat(views).isNotEmpty();
    assertThat(views.stream().flatMap(view -> view.getDirectDependenciesFromSelf().stream()))
        .noneMatch(
            use ->
                isBean(use.getTargetClass())
                    && use.getTargetClass().getName().matches("postrider\\.(store|service)\\..*"));
  }

  private static boolean isBean(JavaClass type) {
    return type.isAnnotatedWith(Singleton.class) || type.isAnnotatedWith(Controller.class);
  }

  private static String moduleOf(JavaClass type) {
    return type.getPackageName().split("\\.", -1)[1];
  }
}
