/*
 * rank MEETING_FILE COMM_HASH: one process of a training job without GPUs, as CoMMA would report it.
 *
 * The ranks (RANK of WORLD_SIZE) meet in a shared file for each all_reduce, so all truly wait for one that has died or
 * stopped. SIGUSR1 makes a rank stop issuing while its heartbeats go on. SIGUSR2 ends it cleanly, and so does
 * SIGTERM outside Slurm; under Slurm it dies of that within seconds, without closing, as a job with GPUs does.
 */
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "comma.h"

enum { STEP_US = 50000, POLL_US = 10000, HEARTBEAT_US = 1000000, BYTES = 1 << 24 };
enum { LAST_STEPS = 10, GIVE_UP_US = 2000000 };

static struct plugin plugin;
static uint64_t comm;
static int rank, world_size;
static _Atomic uint64_t *issued, *last_step;
static _Atomic bool stopped, ending, ended;

static uint64_t now(void) {
    struct timespec time;
    clock_gettime(CLOCK_REALTIME, &time);
    return (uint64_t)time.tv_sec * 1000000 + (uint64_t)time.tv_nsec / 1000;
}

static void on_signal(int number) {
    *(number == SIGUSR1 ? &stopped : &ending) = true;
}

static void die_soon(int number) {
    (void)number;
    alarm(2 + (unsigned)rank);
}

static void *beat(void *unused) {
    uintptr_t connection = connect_to(&plugin, "all_reduce", comm, rank, 0);
    for (uint64_t due = 0; !ended; usleep(STEP_US)) {
        if (issued[rank] > 1 && now() >= due) {
            heartbeat(&plugin, connection, comm, rank, issued[rank] - 1, false);
            due = now() + HEARTBEAT_US;
        }
    }
    heartbeat(&plugin, connection, comm, rank, 0, true);
    return unused;
}

/* Ranks that close after different calls have aborted, so those told to end agree on a last step. */
static bool is_over(uint64_t seq) {
    static uint64_t give_up;
    if (ending && !give_up) {
        give_up = now() + GIVE_UP_US;
        atomic_compare_exchange_strong(last_step, &(uint64_t){0}, seq + LAST_STEPS);
    }
    return give_up && (seq >= *last_step || now() >= give_up);
}

static bool all_reduce(uint64_t seq) {
    issued[rank] = seq + 1;
    for (int peer = 0; peer < world_size; peer++) {
        while (issued[peer] <= seq) {
            if (is_over(seq)) {
                return false;
            }
            usleep(POLL_US);
        }
    }
    return true;
}

static FILE *open_latency_file(void) {
    static char buffer[8192];
    const char *template = getenv("NCCL_PROFILER_LATENCY_FILE"), *mark = strstr(template, "%p");
    char path[4096];
    snprintf(path, sizeof path, "%.*s%d%s", (int)(mark - template), template, (int)getpid(), mark + 2);
    FILE *file = fopen(path, "w");
    REQUIRE(file);
    setvbuf(file, buffer, _IOFBF, sizeof buffer);
    return file;
}

static void train(FILE *latency) {
    uintptr_t wire = connect_to(&plugin, GPUVIZ_WIRE, comm, rank, (rank + 1) % world_size);
    for (uint64_t seq = 0; !is_over(seq);) {
        usleep(STEP_US);
        uint64_t start = now();
        if (stopped || !all_reduce(seq)) {
            continue;
        }
        uint64_t dur = now() - start + 1;
        measure(&plugin, wire, BYTES, 400000);
        fprintf(latency,
                "{\"algo\":\"ring\",\"args\":{\"size\":%d},\"cat\":\"COLL\",\"child_dur\":%" PRIu64
                ",\"child_start_ts\":%" PRIu64 ",\"comm_hash\":\"0x%016" PRIx64 "\",\"dur\":%" PRIu64
                ",\"n_max_channel\":2,\"name\":\"all_reduce\",\"ph\":\"X\",\"proto\":\"SIMPLE\",\"rank\":%d"
                ",\"seq_num\":%" PRIu64 ",\"ts\":%" PRIu64 "}\n",
                BYTES, dur, start, comm, dur, rank, seq++, start);
    }
}

int main(int count, char **arguments) {
    REQUIRE(count == 3 && getenv("RANK") && getenv("WORLD_SIZE"));
    rank = atoi(getenv("RANK"));
    world_size = atoi(getenv("WORLD_SIZE"));
    comm = strtoull(arguments[2], NULL, 16);
    int meeting = open(arguments[1], O_RDWR | O_CREAT, 0600);
    REQUIRE(meeting >= 0 && ftruncate(meeting, 4096) == 0);
    issued = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, meeting, 0);
    REQUIRE(issued != MAP_FAILED);
    last_step = &issued[world_size];
    signal(SIGUSR1, on_signal);
    signal(SIGUSR2, on_signal);
    signal(SIGTERM, getenv("SLURM_JOB_ID") ? die_soon : on_signal);

    plugin = load_plugin(3);
    FILE *latency = open_latency_file();
    pthread_t beating;
    REQUIRE(pthread_create(&beating, NULL, beat, NULL) == 0);
    train(latency);
    fclose(latency);
    ended = true;
    pthread_join(beating, NULL);
    return 0;
}
