package dev.laggard.entry;

import dev.laggard.telemetry.Fact;
import dev.laggard.verdict.Action;
import dev.laggard.verdict.Finding;
import dev.laggard.verdict.Kind;
import dev.laggard.verdict.Suspect;
import dev.laggard.verdict.Topic;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** Commands that a person may paste. The detector never runs them. */
final class Commands {
    private static final int MAX_NODES = 8;
    private static final Pattern PLAIN = Pattern.compile("[A-Za-z0-9_][A-Za-z0-9_.-]*");

    record Command(String purpose, String command) {}

    private Commands() {}

    static List<Command> of(Finding finding, String platformSetting) {
        Topic topic = finding.kind().topic();
        if (finding.action() == Action.NONE || (topic != Topic.HANG && topic != Topic.STRAGGLER)) {
            return List.of();
        }
        String platform = platformSetting.equals("auto") ? finding.context().platform() : platformSetting;
        List<Command> commands = new ArrayList<>();
        finding.nodes().stream()
                .filter(node -> node.action() == Action.DRAIN || finding.kind() == Kind.STRAGGLERS)
                .filter(node -> namesOneThing(node.host()))
                .limit(MAX_NODES)
                .forEach(node -> addDrain(finding, node, platform, commands));
        // The last task of an array has the array's own id, by which Slurm would requeue every task.
        String job = finding.context()
                .labels()
                .getOrDefault(Fact.ARRAY_TASK.field(), finding.context().job());
        boolean hung = finding.kind() == Kind.MISSING_HEARTBEAT || finding.kind() == Kind.STALLED_RANK;
        if (hung && finding.action() != Action.INVESTIGATE && platform.equals("slurm") && namesOneThing(job)) {
            commands.add(new Command("Restart the job", "scontrol requeue " + quote(job)));
        }
        return commands;
    }

    private static void addDrain(Finding finding, Suspect node, String platform, List<Command> commands) {
        String purpose = node.action() == Action.DRAIN ? "Drain the node" : "If you confirm it, drain the node";
        boolean inPod =
                node.processes().stream().anyMatch(process -> !process.pod().isEmpty());
        if (platform.equals("slurm")) {
            String incident =
                    finding.incident() == null ? "" : " " + finding.incident().id();
            String reason = quote("laggard: " + finding.kind().reason() + incident);
            commands.add(new Command(
                    purpose, "scontrol update NodeName=" + quote(node.host()) + " State=DRAIN Reason=" + reason));
        } else if (platform.equals("kubernetes") || inPod) {
            commands.add(new Command(purpose, "kubectl cordon " + quote(node.host())));
        }
    }

    /** Quoting stops the shell but not the tool: Slurm reads "a,b", "n[1-9]" and "ALL" as many, and "-x" is a flag. */
    private static boolean namesOneThing(String name) {
        return !name.isEmpty()
                && !name.startsWith("-")
                && !name.equalsIgnoreCase("all")
                && name.chars().noneMatch(c -> c == ',' || c == '[' || c <= ' ' || Character.isISOControl(c));
    }

    private static String quote(String word) {
        return PLAIN.matcher(word).matches() ? word : "'" + word.replace("'", "'\\''") + "'";
    }
}
