package dev.laggard.settings;

/** Something that the user can fix. A command prints the message without a stack trace and exits with 2. */
public class UserException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public UserException(String message) {
        super(message);
    }

    public UserException(String message, Throwable cause) {
        super(message, cause);
    }
}
