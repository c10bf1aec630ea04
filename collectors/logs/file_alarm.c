#include "logs/file_alarm.h"

#include <poll.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "rdmawatch/clock.h"

#define POLL_MS 250
/* inotify misses a write through a mapping, and a folder above the file that is replaced. */
#define LONGEST_SLEEP_MS (5 * SECOND_MS)
/* A watch that ends with its first event needs no bookkeeping when files are rotated. */
#define EVENTS (IN_MODIFY | IN_ATTRIB | IN_MOVE_SELF | IN_DONT_FOLLOW | IN_ONESHOT)

void file_alarm_reset(struct file_alarm *alarm)
{
	char events[1024];

	if (alarm->fd < 0) {
		alarm->fd = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
	}
	alarm->must_poll = alarm->fd < 0;
	while (alarm->fd >= 0 && read(alarm->fd, events, sizeof(events)) > 0) {
	}
}

/* A symbolic link never is, since it may be pointed elsewhere without a word. */
static bool is_idle(const struct tail *tail)
{
	struct stat status;

	return lstat(tail->path, &status) == 0 && status.st_ino == tail->read.inode &&
	       status.st_dev == tail->device && (uint64_t)status.st_size == tail->read.offset &&
	       status.st_ctime < time(NULL) - 1;
}

void file_alarm_add(struct file_alarm *alarm, const struct tail *tail)
{
	/* The watch comes before the look, so that no write falls between them. */
	alarm->must_poll = alarm->must_poll || tail->fd < 0 || !tail->is_local ||
			   inotify_add_watch(alarm->fd, tail->path, EVENTS) < 0 || !is_idle(tail);
}

void file_alarm_sleep(const struct file_alarm *alarm, int64_t until_ms)
{
	struct pollfd events = {alarm->must_poll ? -1 : alarm->fd, POLLIN, 0};
	int64_t look_ms = clock_boot_ms() + (alarm->must_poll ? POLL_MS : LONGEST_SLEEP_MS);

	poll(&events, 1, clock_timeout_until(earlier_ms(look_ms, until_ms)));
}
