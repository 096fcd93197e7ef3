/* The fast path of gatekeeper_client.py, without a start of Python. That module has the protocol.
 *
 *     native VARIABLES PYTHON -I -S -c BOOT FOLDER EVENT [POLICY [HOST [DEMAND]]]
 *
 * VARIABLES names, with spaces between, what the gate may learn of the environment. The rest is
 * the Python client's command, which is run with the whole event unless a resident gate replies.
 */
#define _DEFAULT_SOURCE
#define _DARWIN_C_SOURCE

#include <errno.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#define PROTOCOL "2"
#define DEADLINE 10.0
#define SLOW_DEADLINE 45.0
#define TIMED_OUT "GATEKEEPER_TIMED_OUT" /* tells the Python client not to wait a second time */
#define MOST_GROUPS 1024

enum { VARIABLES = 1, PYTHON = 2, EVENT = 8, HOOK_ARGUMENTS = 4 };

extern char **environ;

/* Only the pages that are used cost anything. What does not fit is left to Python. */
static char event[1 << 20], header[1 << 16], reply[16 << 20], groups[11 * (MOST_GROUPS + 1)];
static size_t event_size, header_size;

static const char *variable(const char *name) {
    const char *value = getenv(name);
    return value ? value : "";
}

static int write_all(int to, const char *bytes, size_t size) {
    while (size) {
        ssize_t written = write(to, bytes, size);
        if (written < 0) return 0;
        bytes += written;
        size -= (size_t)written;
    }
    return 1;
}

/* Whether the event is whole. */
static int read_event(void) {
    while (event_size < sizeof event) {
        ssize_t got = read(0, event + event_size, sizeof event - event_size);
        if (got <= 0) return got == 0;
        event_size += (size_t)got;
    }
    return 0;
}

static int list_groups(void) {
    gid_t ids[MOST_GROUPS];
    int count = getgroups(MOST_GROUPS, ids), size = sprintf(groups, "%u", (unsigned)getegid());
    for (int n = 0; n < count; n++) size += sprintf(groups + size, ",%u", (unsigned)ids[n]);
    return count >= 0;
}

static int add_field(const char *text) {
    size_t size = strlen(text) + 1;
    if (size > sizeof header - header_size) return 0;
    memcpy(header + header_size, text, size);
    header_size += size;
    return 1;
}

static int is_wanted(const char *entry, const char *names) {
    size_t size = strcspn(entry, "=");
    while (*names) {
        size_t length = strcspn(names, " ");
        if (length == size && !memcmp(names, entry, size)) return 1;
        names += length + (names[length] == ' ');
    }
    return !strncmp(entry, "GATEKEEPER_", strlen("GATEKEEPER_"));
}

static int make_header(int argc, char **argv) {
    int fits = add_field(PROTOCOL);
    for (int n = EVENT; n < EVENT + HOOK_ARGUMENTS; n++) fits &= add_field(n < argc ? argv[n] : "");
    fits &= add_field(groups);
    for (char **entry = environ; *entry; entry++)
        if (is_wanted(*entry, argv[VARIABLES])) fits &= add_field(*entry);
    header_size--; /* NUL stands between the fields, not after the last */
    return fits;
}

static int enter_state_folder(void) {
    const char *base = variable("XDG_STATE_HOME"), *rest = "gatekeeper";
    struct stat status;
    if (*base != '/') base = variable("HOME"), rest = ".local/state/gatekeeper";
    return *base == '/' && !chdir(base) && !chdir(rest) && !stat(".", &status) &&
           status.st_uid == geteuid() && !(status.st_mode & 077);
}

static uint64_t mix(uint64_t sum, const char *text) {
    while (*text) sum = (sum << 8 | (unsigned char)*text++) % 4294967291u;
    return sum;
}

/* As `gate_name` in gatekeeper_client.py. */
static int name_socket(const char *python, struct sockaddr_un *address) {
    const char *links[] = {"/proc/self/ns/mnt", "/proc/self/ns/net"};
    char text[64];
    struct stat root;
    if (stat("/", &root)) return 0;
    sprintf(text, "%llu:%llu", (unsigned long long)root.st_dev, (unsigned long long)root.st_ino);
    uint64_t sum = mix(mix(mix(0, python), groups), text);
    for (int n = 0; n < 2; n++) {
        ssize_t size = readlink(links[n], text, sizeof text - 1);
        text[size < 0 ? 0 : size] = 0;
        sum = mix(sum, text);
    }
    address->sun_family = AF_UNIX;
    return sprintf(address->sun_path, "gate-%08x.sock", (unsigned)sum);
}

static int set_deadline(int gate, int direction, double seconds) {
    long micro = (long)(seconds * 1e6) + 1; /* zero would mean no deadline */
    struct timeval limit = {micro / 1000000, micro % 1000000};
    return !setsockopt(gate, SOL_SOCKET, direction, &limit, sizeof limit);
}

/* The size of the reply, or zero if there is none. */
static size_t exchange(int gate, const struct sockaddr_un *address) {
    char length[24], *end;
    double seconds = strtod(variable("GATEKEEPER_DEADLINE"), &end);
    if (*end || !(seconds > 0 && seconds < DEADLINE)) seconds = DEADLINE;
    if (!set_deadline(gate, SO_SNDTIMEO, seconds) || !set_deadline(gate, SO_RCVTIMEO, seconds) ||
        connect(gate, (const struct sockaddr *)address, sizeof *address) ||
        !write_all(gate, length, (size_t)sprintf(length, "%zu\n", header_size)) ||
        !write_all(gate, header, header_size) || !write_all(gate, event, event_size) ||
        shutdown(gate, SHUT_WR))
        return 0;
    for (size_t size = 0; size < sizeof reply - 1;) {
        ssize_t got = read(gate, reply + size, sizeof reply - 1 - size);
        if (got <= 0) break;
        size += (size_t)got;
        if (reply[size - 1] == '\n') return size;
        set_deadline(gate, SO_RCVTIMEO, SLOW_DEADLINE);
    }
    return 0;
}

/* Never status 2, which would reject a prompt. */
static int fail(void) {
    perror("gatekeeper: its Python client does not start. Run `gatekeeper install`");
    return 1;
}

/* Runs the Python client on what has been read of the event, and on the rest of it. */
static int hand_over(char **command) {
    int ends[2], status;
    signal(SIGCHLD, SIG_DFL); /* ignored, it would lose the child's status */
    pid_t child = pipe(ends) ? -1 : fork();
    if (child < 0) return fail();
    if (!child) {
        dup2(ends[0], 0);
        close(ends[0]);
        close(ends[1]);
        execv(*command, command);
        _exit(fail());
    }
    close(ends[0]);
    ssize_t size = (ssize_t)event_size;
    while (size > 0 && write_all(ends[1], event, (size_t)size)) size = read(0, event, sizeof event);
    close(ends[1]);
    return waitpid(child, &status, 0) == child && WIFEXITED(status) ? WEXITSTATUS(status) : 1;
}

int main(int argc, char **argv) {
    struct sockaddr_un address = {0};
    if (argc <= EVENT) return 1;
    unsetenv(TIMED_OUT);
    if (!strcmp(variable("GATEKEEPER_NATIVE"), "0") ||
        !strcmp(variable("GATEKEEPER_RESIDENT"), "0") || !list_groups() ||
        !make_header(argc, argv) || !enter_state_folder() || !name_socket(argv[PYTHON], &address)) {
        execv(argv[PYTHON], argv + PYTHON);
        return fail();
    }
    signal(SIGPIPE, SIG_IGN);
    if (read_event()) {
        int gate = socket(AF_UNIX, SOCK_STREAM, 0);
        errno = 0;
        size_t size = exchange(gate, &address), start = strspn(reply, "+");
        if (size) return size - start > 1 && !write_all(1, reply + start, size - start);
        if (errno == EAGAIN) setenv(TIMED_OUT, "1", 1);
        close(gate);
    }
    return hand_over(argv + PYTHON);
}
