package dev.laggard.job.live;

import java.io.StringWriter;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.core.Logger;
import org.apache.logging.log4j.core.appender.WriterAppender;
import org.apache.logging.log4j.core.config.Configurator;

/** What {@code laggard run} would print while this is open. */
final class Warnings implements AutoCloseable {
    private final StringWriter text = new StringWriter();
    private final Logger logger = (Logger) LogManager.getLogger("dev.laggard");
    private final Level before = logger.getLevel();
    private final WriterAppender appender = WriterAppender.createAppender(null, null, text, "warnings", false, true);

    Warnings() {
        Configurator.setLevel(logger.getName(), Level.WARN);
        appender.start();
        logger.addAppender(appender);
    }

    String text() {
        return text.toString();
    }

    @Override
    public void close() {
        logger.removeAppender(appender);
        Configurator.setLevel(logger.getName(), before);
    }
}
