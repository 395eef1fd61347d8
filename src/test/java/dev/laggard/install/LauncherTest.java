package dev.laggard.install;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laggard.Installed;
import dev.laggard.install.Shell.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The launcher's decisions, with a Maven that counts its builds and a Java that prints its arguments. */
class LauncherTest {
    private static final String MAVEN = """
            #!/usr/bin/env bash
            echo build >> builds
            echo "Maven talks"
            [ -z "${BROKEN:-}" ] || exit 1
            sleep "${BUILD_SECONDS:-0}"
            mkdir -p target/lib
            cp builds target/laggard.jar
            touch target/laggard-agent.jar target/built
            """;
    private static final String JAVA = """
            #!/usr/bin/env bash
            if [ "$1" = -version ]; then echo "openjdk version \\"${VERSION:-17.0.9}\\" 2025-01-01" >&2; exit; fi
            for argument in "$@"; do
              case $argument in -XX:ArchiveClassesAtExit=*) echo classes > "${argument#*=}"; exit ;; esac
            done
            printf '%s\\n' "$@"
            """;

    @TempDir
    Path folder;

    private Path clone;
    private Shell shell;

    @BeforeEach
    void makeAClone() throws Exception {
        Installed.program("bash");
        clone = Files.createDirectory(folder.toRealPath().resolve("a clone"));
        Files.copy(Path.of("laggard"), clone.resolve("laggard"));
        Files.writeString(clone.resolve("mvnw"), MAVEN);
        Files.writeString(Files.createDirectories(folder.resolve("jdk/bin")).resolve("java"), JAVA);
        shell = new Shell(folder, Map.of("JAVA_HOME", folder.resolve("jdk").toString()));
        shell.quietly("""
                cp jdk/bin/java jdk/bin/javac && chmod +x jdk/bin/* a\\ clone/*
                mkdir bin && ln -s '../a clone/laggard' bin/first && ln -s bin/first laggard
                cd 'a clone' && mkdir -p src/main/{java,resources,c} schemas && touch pom.xml schemas/heartbeat.proto src/main/java/A.java
                find . -exec touch -t 202001010000 {} +
                """);
    }

    private int builds() throws IOException {
        return Files.readAllLines(clone.resolve("builds")).size();
    }

    private List<String> javaArguments(String script) throws Exception {
        Result result = shell.run(script);
        assertThat(result.status()).as(result.err()).isZero();
        return result.out().lines().toList();
    }

    @Test
    void itFindsItsCloneThroughLinksAndPassesArgumentsWhole() throws Exception {
        Result result = shell.run("./laggard query 'a b' '*' ''");

        assertThat(result.out().lines())
                .contains(clone + "/target/laggard.jar:" + clone + "/target/lib/*")
                .endsWith("dev.laggard.cli.Laggard", "query", "a b", "*", "");
        assertThat(result.out()).doesNotContain("Maven talks");
        assertThat(result.err()).contains("Maven talks");
    }

    @Test
    void itBuildsAgainOnlyWhenASourceChangesOrGoes() throws Exception {
        String age = "find 'a clone' -exec touch -t 202001010000 {} + && ";

        javaArguments("./laggard && ./laggard && " + age + "touch 'a clone/src/main/c/tap.c' && ./laggard");
        assertThat(builds()).isEqualTo(1);
        javaArguments(age + "touch 'a clone/src/main/java/A.java' && ./laggard");
        assertThat(builds()).isEqualTo(2);
        javaArguments(age + "rm 'a clone/src/main/java/A.java' && ./laggard");
        assertThat(builds()).isEqualTo(3);
        javaArguments(age + "touch 'a clone/schemas/heartbeat.proto' && ./laggard");
        assertThat(builds()).isEqualTo(4);
    }

    @Test
    void callsAtTheSameTimeShareOneBuild() throws Exception {
        List<String> out = javaArguments("export BUILD_SECONDS=1; for i in 1 2 3; do ./laggard query & done; wait");

        assertThat(out).filteredOn("query"::equals).hasSize(3);
        assertThat(builds()).isEqualTo(1);
    }

    @Test
    void aKilledBuildsLockIsTakenOver() throws Exception {
        javaArguments("mkdir 'a clone/target'; true & wait; ln -s $! 'a clone/target/build.lock'; ./laggard");

        assertThat(builds()).isEqualTo(1);
    }

    @Test
    void aFailedBuildRunsNothingAndIsTriedAgain() throws Exception {
        Result result = shell.run("BROKEN=yes ./laggard demo");

        assertThat(result)
                .isEqualTo(
                        new Result(2, "", "Building Laggard...\nMaven talks\nlaggard: the build failed; see above\n"));
        assertThat(javaArguments("./laggard demo")).endsWith("demo");
    }

    @Test
    void aMissingOrOldJavaIsNamed() throws Exception {
        assertThat(shell.run("JAVA_HOME=/nowhere ./laggard").err()).contains("Java 17", "/nowhere/bin/java");
        assertThat(shell.run("VERSION=1.8.0_402 ./laggard").err()).contains("Java 17", "is 1.8.0_402");
        assertThat(shell.run("VERSION=11.0.2 ./laggard").status()).isEqualTo(2);
        assertThat(shell.run("rm jdk/bin/javac; ./laggard").err()).contains("needs a JDK");
    }

    @Test
    void onlyANewJavaGetsFlagsThatAnOldOneRefuses() throws Exception {
        String flag = "--sun-misc-unsafe-memory-access=allow";

        assertThat(javaArguments("VERSION=25 ./laggard")).contains(flag);
        assertThat(javaArguments("VERSION=21.0.4 ./laggard")).doesNotContain(flag);
    }

    @Test
    void theUsersOptionsComeLastAndTheirCollectorStandsAlone() throws Exception {
        assertThat(javaArguments("LAGGARD_JAVA_OPTS='-Xmx1g -XX:+UseG1GC' ./laggard agent --once"))
                .containsSubsequence("-Xmx48m", "-Xmx1g", "-XX:+UseG1GC", clone + "/target/laggard-agent.jar", "--once")
                .doesNotContain("-XX:+UseSerialGC");
    }

    @Test
    void theOptimisingCompilerIsOffOnlyForInputKnownToBeSmall() throws Exception {
        String quickStart = "-XX:TieredStopAtLevel=1";

        assertThat(javaArguments("./laggard analyze --format json jdk")).contains(quickStart);
        assertThat(javaArguments("./laggard analyze -")).doesNotContain(quickStart);
        assertThat(javaArguments("head -c 25000000 /dev/urandom > big.tgz; ./laggard analyze big.tgz"))
                .doesNotContain(quickStart);
        assertThat(javaArguments("./laggard run job.yaml")).doesNotContain(quickStart);
    }

    @Test
    void eachBuildGetsItsOwnClassDataArchive() throws Exception {
        String first = archive(javaArguments("./laggard demo"));
        assertThat(Path.of(first)).hasContent("classes");

        String second = archive(javaArguments("rm 'a clone/target/built'; ./laggard demo"));

        assertThat(Path.of(second)).exists();
        assertThat(Path.of(first)).doesNotExist();
    }

    private static String archive(List<String> arguments) {
        return arguments.stream()
                .filter(argument -> argument.startsWith("-XX:SharedArchiveFile="))
                .map(argument -> argument.substring(argument.indexOf('=') + 1))
                .findFirst()
                .orElseThrow();
    }
}
