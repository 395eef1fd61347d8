package dev.laggard.entry.query;

import dev.laggard.settings.UserException;
import java.util.function.IntPredicate;

/** A place in a filter's text. It reads words and strings, and makes errors that point at a place. */
final class FilterCursor {
    private static final String PUNCTUATION = "()\"=!<>:~,“”";
    private static final int SHOWN = 60;

    private final String text;
    private int at;

    FilterCursor(String text) {
        this.text = text;
    }

    int position() {
        return at;
    }

    /** Passes white space and comments, and returns the place reached. */
    int skipBlanks() {
        while (!atEnd()) {
            if (sees("--")) {
                takeWhile(c -> c != '\n');
            } else if (isBlank(text.charAt(at))) {
                at++;
            } else {
                break;
            }
        }
        return at;
    }

    boolean atEnd() {
        return at >= text.length();
    }

    boolean sees(String symbol) {
        return text.startsWith(symbol, at);
    }

    boolean seesNegativeNumber() {
        return sees("-") && at + 1 < text.length() && Character.isDigit(text.charAt(at + 1));
    }

    boolean seesKeyword(String keyword) {
        int end = at + keyword.length();
        return sees(keyword) && (end == text.length() || !isWordPart(text.charAt(end)));
    }

    boolean take(String symbol) {
        boolean seen = sees(symbol);
        at += seen ? symbol.length() : 0;
        return seen;
    }

    boolean takeKeyword(String keyword) {
        skipBlanks();
        return seesKeyword(keyword) && take(keyword);
    }

    /** Unquoted text, which may be empty. */
    String word() {
        return takeWhile(FilterCursor::isWordPart);
    }

    /** One unquoted part of a path, which may be empty. */
    String segment() {
        return takeWhile(c -> c != '.' && isWordPart(c));
    }

    /** Other escapes keep their backslash, so that a pattern can say {@code \d} or {@code \.}. */
    String quoted() {
        int start = at++;
        StringBuilder value = new StringBuilder();
        while (!take("\"")) {
            if (atEnd()) {
                throw error(start, "this string is never closed");
            } else if (take("\\\"") || take("\\\\")) {
                value.append(text.charAt(at - 1));
            } else if (take("\\n")) {
                value.append('\n');
            } else if (take("\\t")) {
                value.append('\t');
            } else {
                value.append(text.charAt(at++));
            }
        }
        return value.toString();
    }

    UserException expected(String what) {
        String found = atEnd() ? "the end of the filter" : "'" + Character.toString(text.codePointAt(at)) + "'";
        return error(at, "expected " + what + ", found " + found);
    }

    UserException error(int place, String problem) {
        int lineStart = text.lastIndexOf('\n', place - 1) + 1;
        int lineEnd = text.indexOf('\n', place) < 0 ? text.length() : text.indexOf('\n', place);
        long line = text.substring(0, lineStart).chars().filter(c -> c == '\n').count() + 1;
        int from = Math.max(lineStart, place - SHOWN);
        String excerpt = text.substring(from, Math.min(lineEnd, place + SHOWN)).replace('\t', ' ');
        return new UserException("filter, line " + line + ", column " + (place - lineStart + 1) + ": " + problem
                + "\n  " + excerpt + "\n  " + " ".repeat(place - from) + "^");
    }

    private String takeWhile(IntPredicate wanted) {
        int start = at;
        while (!atEnd() && wanted.test(text.charAt(at))) {
            at++;
        }
        return text.substring(start, at);
    }

    private static boolean isWordPart(int c) {
        return !isBlank(c) && PUNCTUATION.indexOf(c) < 0;
    }

    /** No-break spaces count, since filters are pasted from web pages. */
    private static boolean isBlank(int c) {
        return Character.isWhitespace(c) || Character.isSpaceChar(c);
    }
}
