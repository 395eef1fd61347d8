package dev.laggard.benchmarks.accuracy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Named.named;

import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Jobs from the scorecard's tuning seeds, one for each way in which health and a fault can look alike. */
class LookalikesTest {
    private static Named<Trial> healthy(String name, long seed) {
        return named(name, Trials.draw(Section.HEALTHY, seed, 16, Profile.FULL));
    }

    private static Named<Trial> jobWide(String name, long seed) {
        return named(name, Trials.draw(Section.JOB_WIDE, seed, 64, Profile.FULL));
    }

    private static Named<Trial> beforeAHang(String name, long seed) {
        return named(name, Trials.draw(Section.HANGS, seed, 64, Profile.FULL));
    }

    private static Named<Trial> slowed(String name, long seed) {
        return named(name, Trials.draw(Section.SLOWDOWNS, seed, 64, Profile.FULL));
    }

    private static Named<Trial> withDefaults(String name, Section section, long seed) {
        return named(name + ", with CoMMA's defaults", Trials.draw(section, seed, 64, Profile.DEFAULT));
    }

    static Stream<Named<Trial>> noStragglerIsAtFault() {
        return Stream.of(
                healthy("a slowdown of all that shows more in one pipeline stage", 100_082),
                healthy("CPUs that drift apart, and then an evaluation", 100_084),
                healthy("a checkpoint among steps so long that every gap is", 100_128),
                healthy("a pipeline that takes 16 s to fill", 100_044),
                healthy("two noisy windows a minute apart, over sockets", 100_075),
                healthy("a checkpoint among uneven batches", 100_036),
                healthy("an evaluation that keeps the calls which time the laps", 100_163),
                healthy("a clean end after calls that CoMMA did not time", 100_194),
                healthy("a short checkpoint among chance delays of the same rank", 100_247),
                healthy("a return to training after a long evaluation, with all-to-all alone", 900_058),
                healthy("a monitoring thread's calls during a long checkpoint", 900_021),
                healthy("a rank that trails in a ring from the start, after a long warm-up", 900_159),
                healthy("a hot table from the start", 900_147),
                healthy("a monitoring thread that times the laps, and skips ticks", 3_900_028),
                healthy("a rank that trails just after an evaluation", 900_139),
                healthy("a CPU that trailed for two minutes before every GPU slowed", 300_004),
                healthy("five garbage collections on one node in eleven steps", 300_093),
                healthy("a return from an evaluation that shows more in one stage", 1_100_137),
                healthy("a long checkpoint that every stage of a pipeline seems to share", 1_100_183),
                healthy("an evaluation soon after every GPU slowed, in a pipeline", 1_300_027),
                healthy("uneven batches that grow as every GPU slows", 1_300_086),
                healthy("a short, lucky past long after every GPU slowed", 100_242),
                healthy("a checkpoint and lost telemetry among steps of minutes", 1_300_121),
                healthy("lost telemetry in a step of minutes that shows many signs", 1_100_092),
                healthy("lost telemetry while a step of minutes is taken for one of seconds", 3_300_144),
                healthy("laps timed by a rank that makes fewer sends", 1_300_138),
                healthy("a CPU that has drifted between two others, over sockets", 1_300_009),
                jobWide("slow storage behind a CPU that trails", 1_300_029),
                jobWide("slow storage behind a CPU that trails, over sockets", 1_300_054),
                jobWide("a stage's noise after slow storage began", 1_300_032),
                jobWide("a hot table over sockets", 300_140),
                jobWide("a hot expert that makes its rank enqueue later", 1_300_027),
                healthy("four garbage collections on one rank in six steps", 500_109),
                healthy("a return from an evaluation that had become a stage's past", 700_103),
                healthy("laps that share a long step unevenly", 500_108),
                healthy("long gaps of a pipeline, among laps that hold part of a step", 500_183),
                healthy("a pipeline's first step of minutes, before its stages are known", 2_300_184),
                healthy("a loss while the other node's telemetry was delayed", 2_100_041),
                healthy("a slowdown of all that an evaluation cut short", 2_100_106),
                healthy("a hot table that shows more as every GPU slows", 2_300_023),
                healthy("a CPU that trails after a slowdown of all has ended", 2_300_074),
                jobWide("a hot table in a job of two ranks", 500_054),
                jobWide("a hot table that every group has a copy of", 500_066),
                jobWide("the same from the start", 700_080),
                jobWide("slow storage that hit one rank four times", 500_099),
                jobWide("links that look slow long after slow storage began", 2_100_184),
                jobWide("an uplink that most links of three nodes cross", 2_300_050),
                jobWide("an uplink whose links report one by one", 1_700_000),
                jobWide("slow storage that makes a node trail before the loss is clear", 2_700_022),
                jobWide("slow storage that makes one rank after another trail", 2_300_033),
                jobWide("slow storage under the root of a tree", 1_500_099),
                jobWide("slow storage that raised a NIC's floor long before, over sockets", 1_500_076),
                jobWide("a group with more data than the others from the start", 1_700_231),
                jobWide("a hot table behind the rank that sends for its node", 1_700_243),
                jobWide("a hot table whose loss began before the laps that are kept", 1_700_187),
                jobWide("a hot table long after the job slowed", 1_500_063),
                healthy("a CPU that seems to stop trailing for a moment", 300_169),
                healthy("a CPU that trails through steps of minutes", 100_189),
                healthy("CPUs that settle as every GPU slows a little", 700_099),
                healthy("every GPU at half its speed, among long steps", 700_100),
                healthy("an evaluation while the other node's telemetry is lost", 700_048),
                healthy("garbage collections that favour one rank for two minutes", 1_100_184),
                healthy("laps that hold unequal parts of a step", 1_700_128),
                healthy("uneven batches among long steps, as every GPU slows by half", 3_100_137),
                healthy("a few heavy batches on one rank as every GPU slows", 1_500_168),
                healthy("two experts whose popularity drifts from the start", 1_500_059),
                healthy("a pipeline's long steps as every GPU slows", 1_500_082),
                healthy("six even steps before uneven ones", 2_900_024),
                healthy("a return to training when only an evaluation's pace is known", 2_900_107),
                healthy("a checkpoint and an evaluation among six long steps", 500_086),
                jobWide("one long wait for storage, on top of many short ones", 2_700_001),
                jobWide("two long waits for storage on one rank", 2_700_025),
                jobWide("a hot expert whose peers wait for it unseen", 300_021),
                jobWide("a hot table that is at every site after a blocking call", 300_031),
                beforeAHang("one call site that is longer from the start, by the rank's place", 700_139),
                beforeAHang("ranks that trail in a ring from the start, at 1,150 calls a second", 3_100_204),
                jobWide("slow storage that keeps one CPU last for long", 1_500_131),
                jobWide("the same with uneven batches", 1_500_226),
                beforeAHang("a CPU that a garbage collection has left behind", 700_038),
                jobWide("slow storage after a CPU has drifted behind", 100_044),
                jobWide("slow storage over sockets", 100_081),
                jobWide("slow storage that hit one of two nodes four times", 3_700_067),
                withDefaults("slow storage where the CPUs set the pace", Section.JOB_WIDE, 100_044),
                withDefaults("slow storage that leaves one CPU last", Section.JOB_WIDE, 100_237),
                withDefaults("a pipeline that has made too few sends to show what is timed", Section.HANGS, 3_300_256),
                jobWide("small delays that began when every GPU slowed", 100_151));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource
    void noStragglerIsAtFault(Trial trial) {
        assertThat(Result.of(trial, false, finding -> {}).mistakes()).isEmpty();
    }

    static Stream<Named<Trial>> noVictimIsNamed() {
        return Stream.of(
                slowed("two nodes that share each delay in an unrecorded all-to-all", 100_448),
                slowed("a hot expert beside a slow NIC", 100_504),
                slowed("the one peer of a slow NIC", 100_732),
                slowed("a sender to a NIC that flaps", 100_741),
                slowed("the rank that sends for its node under a tree", 100_849),
                slowed("ranks that wait unseen at one call site", 700_457),
                slowed("the next stage of a slow node", 900_149),
                slowed("a stage that departs from its past as it waits for a slow one", 1_100_060),
                slowed("a rank that trails in a ring since a GPU of another stage slowed", 1_100_556),
                slowed("the peer of a GPU that was slow from the start, once that recovers", 900_488),
                slowed("ranks that trail in a ring from the start", 900_349),
                slowed("a rank that trails through many small buckets from the start", 900_509),
                slowed("four nodes with one delay, of which three only wait", 100_737),
                slowed("a node that stalls with its neighbour, over sockets", 1_300_297),
                slowed("a rank between a slow NIC and a slow GPU, over sockets", 300_145),
                slowed("a node that waits unseen for a NIC that flaps", 100_312),
                slowed("delays of a CPU that ended before a NIC slowed", 900_584),
                slowed("the sender to a GPU so slow that its calls are not timed, over sockets", 2_700_438),
                slowed("a neighbour of a tree's root that is slow in one step of four", 2_700_304),
                slowed("a stage that trails since a NIC slowed", 1_300_415),
                slowed("a stage that took next to none of a slow NIC's loss", 2_900_051),
                slowed("a rank that waits unseen for a NIC, in an uneven all-to-all", 2_900_113),
                slowed("ranks that stay late after a NIC has recovered", 1_500_137),
                slowed("the one peer of a known NIC that flaps again", 1_500_095),
                slowed("the node beside a slow one in an unrecorded all-to-all", 2_700_354),
                slowed("the node beside a flapping NIC in an unrecorded all-to-all", 1_700_282),
                slowed("a rank with more data, as another's first burst begins", 300_413),
                slowed("the root of a tree above a slow host", 3_100_050),
                slowed("the root of a tree with one call site to compare", 900_103),
                slowed("a rank whose split from a slow host is too small to record", 3_300_207),
                slowed("an all-to-all group that runs behind from the start", 3_300_081),
                slowed("one of two peers in a later stage than a slow GPU", 1_700_244),
                slowed("the stage that waits for a NIC before its links are found slow", 3_700_021),
                beforeAHang("most of a stage, a step behind when the fabric hangs", 3_700_342),
                named(
                        "the rank at a slow GPU's place in another stage",
                        Trials.draw(Section.STARTS, 3_300_735, 64, Profile.FULL)),
                withDefaults("the sender to a slow GPU over sockets", Section.SLOWDOWNS, 100_346),
                withDefaults("ranks that wait for a slow NIC at their one call site", Section.SLOWDOWNS, 100_022),
                withDefaults("a later stage just after the communicators were rebuilt", Section.SLOWDOWNS, 3_300_024),
                withDefaults("pairs whose uneven exchanges are untimed", Section.SLOWDOWNS, 100_302),
                withDefaults("a rank that is last after a slow host has recovered", Section.SLOWDOWNS, 100_140),
                slowed("a rank that trails through a stage's gradient buckets from the start", 3_100_592),
                slowed("two ranks that send for their node under a tree", 2_700_237),
                slowed("the neighbour of a slow GPU in an unrecorded all-to-all", 300_309));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource
    void noVictimIsNamed(Trial trial) {
        assertThat(Result.of(trial, false, finding -> {}).mistakes())
                .noneMatch(mistake -> mistake.contains("innocent"));
    }

    static Stream<Named<Trial>> theCulpritIsNamedAtItsTrueCost() {
        return Stream.of(
                slowed("three slow nodes of eight, among experts", 100_038),
                slowed("bursts that began long before their evidence", 100_077),
                slowed("a NIC whose links are found slow some windows late", 100_450),
                slowed("garbage collections just before a steady fault", 100_267),
                slowed("a fault with only a few long laps before it", 100_314),
                slowed("a slow GPU that only the account of lost time shows", 100_513),
                slowed("one step in ten, in a job of two nodes", 100_379),
                slowed("a slow host where the CPUs set the pace", 900_464),
                slowed("two replicas whose sends and receives come apart", 100_453),
                slowed("a healthy past with more than its share of garbage collections", 900_461),
                slowed("a fault from the start that ends", 100_625),
                slowed("a slow host that is found only once, though its loss stays in the history", 100_833),
                slowed("a GPU so slow that CoMMA times no call of any rank", 1_300_060),
                slowed("a host so slow that CoMMA times no call, between rebuilds", 1_300_280),
                slowed("a slow host whose peers wait for it unseen", 900_261),
                slowed("a slow GPU whose peers wait for it unseen", 1_300_179),
                slowed("one step in eight where the CPUs set the pace", 1_300_347),
                slowed("a GPU among experts that is slow from the start", 1_300_129),
                slowed("a slow host among uneven tables, from the start", 900_295),
                slowed("one step in eight from the start", 1_300_079),
                slowed("a node that holds two pipeline stages", 300_345),
                slowed("a slow GPU beside a slow NIC", 1_300_064),
                slowed("a slow NIC in a pipeline, over sockets", 1_300_591),
                slowed("a slow NIC among experts, over sockets", 1_300_328),
                slowed("a first burst that gave too little evidence", 900_595),
                slowed("laps that end in mid-step", 1_300_040),
                slowed("quick steps with many garbage collections", 300_364),
                slowed("a slow NIC that also has idle links", 100_217),
                slowed("a link that is slow one way, over sockets", 100_318),
                slowed("a slow link whose receiver waits for it unseen", 100_611),
                slowed("a GPU so slow that CoMMA times only the start of each step", 900_478),
                slowed("the same under a tree", 100_136),
                slowed("two slow nodes that end the drift of the CPUs", 2_700_048),
                slowed("a slow GPU that takes over from a CPU that trailed", 2_900_268),
                slowed("a last stage with no call that blocks", 2_900_430),
                slowed("two sharded nodes with one call site to compare", 2_700_427),
                slowed("a third slow node that waits for the other two", 300_539),
                slowed("a slow host that empties its queue in a job of one stream", 1_500_308),
                beforeAHang("a stall as a pipeline's step ends", 2_100_035),
                slowed("both nodes of one stage", 1_300_524),
                slowed("a sharded node that is nearly as slow as the one it waits for", 300_243),
                slowed("a slow node of two whose windows are noisy alike", 1_300_014));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource
    void theCulpritIsNamedAtItsTrueCost(Trial trial) {
        assertThat(Result.of(trial, false, finding -> {}).mistakes()).isEmpty();
    }
}
