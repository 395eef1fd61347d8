package dev.laggard;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.simpleName;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.library.dependencies.SliceAssignment;
import com.tngtech.archunit.library.dependencies.SliceIdentifier;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ArchitectureTest {
    private static final JavaClasses PRODUCT = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("dev.laggard");

    @Test
    void onlyTheJobAndTheCommandsKnowFlink() {
        noClasses()
                .that()
                .resideOutsideOfPackages("dev.laggard.job..", "dev.laggard.cli..")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("org.apache.flink..")
                .check(PRODUCT);
    }

    @Test
    void detectionIsGivenTheTime() {
        noClasses()
                .that()
                .resideInAnyPackage("dev.laggard.track..", "dev.laggard.judge..")
                .should()
                .callMethod(System.class, "currentTimeMillis")
                .orShould()
                .callMethod(System.class, "nanoTime")
                .orShould()
                .callMethod(Instant.class, "now")
                .check(PRODUCT);
    }

    /** Once with a package's subpackages as part of it, and once with each on its own. */
    @ParameterizedTest
    @ValueSource(strings = {"dev.laggard.(*)..", "dev.laggard.(**)"})
    void packagesFormNoCycle(String slice) {
        slices().matching(slice)
                .should()
                .beFreeOfCycles()
                // The jars' entry points use everything and are used by nothing, but their names are released.
                .ignoreDependency(simpleName("AgentMain").or(simpleName("Main")), DescribedPredicate.alwaysTrue())
                .check(PRODUCT);
    }

    /** The model is left out: a process and its communicators refer to each other. */
    @Test
    void theJudgesClassesFormNoCycle() {
        slices().assignedFrom(new SliceAssignment() {
                    @Override
                    public SliceIdentifier getIdentifierOf(JavaClass type) {
                        String in = type.getPackageName();
                        return in.startsWith("dev.laggard.judge") && !in.endsWith(".model")
                                ? SliceIdentifier.of(type.getName().replaceAll("\\$.*", ""))
                                : SliceIdentifier.ignore();
                    }

                    @Override
                    public String getDescription() {
                        return "the judge's top-level classes";
                    }
                })
                .should()
                .beFreeOfCycles()
                .check(PRODUCT);
    }

    @Test
    void noFamilyOfRulesUsesAnother() {
        slices().matching("dev.laggard.judge.internal.(ingest|hang|straggler|health)")
                .should()
                .notDependOnEachOther()
                .check(PRODUCT);
    }
}
