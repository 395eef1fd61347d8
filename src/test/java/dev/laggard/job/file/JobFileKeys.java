package dev.laggard.job.file;

import dev.laggard.job.DetectorSettings;
import dev.laggard.job.connect.Connector;
import dev.laggard.settings.Setting;
import java.util.ArrayList;
import java.util.List;

/** Every type, key and named choice that a job file may hold, one a line. */
public final class JobFileKeys {
    private static final String CHOICES = "one of ";

    private JobFileKeys() {}

    public static List<String> all() {
        List<String> lines = new ArrayList<>();
        addSettings("top", JobFile.GENERAL, lines);
        addSettings("settings", DetectorSettings.ALL, lines);
        addSection("sources", Connectors.SOURCES, lines);
        addSection("sinks", Connectors.SINKS, lines);
        addSection("dead-letters", Connectors.DEAD_LETTERS, lines);
        return lines;
    }

    private static void addSection(String section, List<? extends Connector> connectors, List<String> lines) {
        for (Connector connector : connectors) {
            lines.add(section + " " + connector.type());
            addSettings(section + " " + connector.type(), connector.settings(), lines);
        }
    }

    private static void addSettings(String place, List<Setting<?>> settings, List<String> lines) {
        for (Setting<?> setting : settings) {
            String key = place + " " + setting.key();
            lines.add(key);
            if (setting.fallback() != null) {
                lines.add(key + " is optional");
            }
            if (setting.accepts().startsWith(CHOICES)) {
                for (String choice :
                        setting.accepts().substring(CHOICES.length()).split(", ", -1)) {
                    lines.add(key + " takes " + choice);
                }
            }
        }
    }
}
