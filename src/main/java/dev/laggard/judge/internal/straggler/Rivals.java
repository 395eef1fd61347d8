package dev.laggard.judge.internal.straggler;

import dev.laggard.judge.internal.model.Node;
import dev.laggard.judge.internal.model.SiteLeads;
import dev.laggard.track.internal.CallSite;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The longest that any healthy rank of a group took at each call site in one window. */
final class Rivals {
    /** Two ranks have the same site only if they have a gap there about as often. Waiting merges the others into bursts. */
    private static final double MAX_COUNT_RATIO = 1.43;

    /** @param owner the node, or in a group on one node the process */
    private record Entry(Object owner, CallSite site) {
        double gap() {
            return (double) site.gap() / site.count();
        }
    }

    /** The slowest entry, and the slowest of any other owner. */
    private static final class Slowest {
        @Nullable
        Entry first;

        @Nullable
        Entry second;

        void add(Entry entry) {
            if (first == null || entry.gap() > first.gap()) {
                second = first != null && first.owner() != entry.owner() ? first : second;
                first = entry;
            } else if (entry.owner() != first.owner() && (second == null || entry.gap() > second.gap())) {
                second = entry;
            }
        }

        @Nullable
        Entry besides(Object owner) {
            return first != null && first.owner() == owner ? second : first;
        }
    }

    private final Map<Integer, Slowest> byPair = new HashMap<>();
    private final boolean spansNodes;

    Rivals(List<Window.Sample> peers, Predicate<Window.Sample> isHealthy) {
        Node any = peers.get(0).process().node();
        spansNodes = peers.stream().anyMatch(sample -> sample.process().node() != any);
        for (Window.Sample sample : peers) {
            if (isHealthy.test(sample)) {
                for (CallSite site : sample.sums().byPair().values()) {
                    if (site.count() > 0) {
                        byPair.computeIfAbsent(site.pair(), pair -> new Slowest())
                                .add(new Entry(owner(sample), site));
                    }
                }
            }
        }
    }

    void addTo(SiteLeads leads, Window.Sample sample) {
        leads.beginWindow(sample.sums().span());
        for (CallSite own : sample.sums().byPair().values()) {
            Slowest slowest = byPair.get(own.pair());
            Entry rival = slowest == null ? null : slowest.besides(owner(sample));
            if (rival != null && isAsFrequent(own, rival.site())) {
                leads.add(own, rival.gap());
            }
        }
    }

    /** A slow GPU can make its neighbours look slow, so they are no rivals where there are others. */
    private Object owner(Window.Sample sample) {
        return spansNodes ? sample.process().node() : sample.process();
    }

    private static boolean isAsFrequent(CallSite one, CallSite other) {
        return Math.max(one.count(), other.count()) <= MAX_COUNT_RATIO * Math.min(one.count(), other.count());
    }
}
