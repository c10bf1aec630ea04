#include <poll.h>
#include <stdio.h>
#include <unistd.h>

#include "logs/file_alarm.h"
#include "support/unit.h"

static int append(const char *path)
{
	FILE *file = fopen(path, "ae");

	return !file || fputs("more\n", file) < 0 ? -1 : fclose(file);
}

static int shorten(const char *path)
{
	return truncate(path, 0);
}

static int rotate(const char *path)
{
	return rename(path, scratch_path("rotated"));
}

static int replace(const char *path)
{
	return rename(scratch_write("successor", "line\n"), path);
}

static const struct {
	const char *file;
	int (*apply)(const char *path);
} changes[] = {{"appended", append},
	       {"shortened", shorten},
	       {"moved", rotate},
	       {"replaced", replace},
	       {"removed", unlink}};

/* Files are idle only a while after their last change, which cannot be backdated. */
static int write_idle_files(__attribute__((unused)) void **state)
{
	for (size_t i = 0; i < ARRAY_SIZE(changes); i++) {
		scratch_write(changes[i].file, "line\n");
	}
	if (symlink(scratch_write("idle", "line\n"), scratch_path("link")) < 0) {
		return -1;
	}
	return (int)sleep(3);
}

static struct tail read_to_end(const char *path)
{
	struct tail tail = {.path = path, .fd = -1};

	assert_int_equal(tail_open(&tail), 0);
	while (tail_read(&tail) > 0) {
	}
	if (!tail.is_local) {
		tail_close(&tail);
		print_error("%s is not on a local file system\n", path);
		skip();
	}
	return tail;
}

static bool rings(const struct file_alarm *alarm)
{
	return poll(&(struct pollfd){alarm->fd, POLLIN, 0}, 1, 0) == 1;
}

static bool is_polled(struct file_alarm *alarm, const struct tail *tail)
{
	file_alarm_reset(alarm);
	file_alarm_add(alarm, tail);
	return alarm->must_poll;
}

UNIT_TEST(any_change_to_an_idle_file_rings_and_makes_it_polled)
{
	struct file_alarm alarm = {.fd = -1};

	for (size_t i = 0; i < ARRAY_SIZE(changes); i++) {
		struct tail tail = read_to_end(scratch_path(changes[i].file));

		assert_false(is_polled(&alarm, &tail));
		assert_false(rings(&alarm));
		assert_int_equal(changes[i].apply(tail.path), 0);
		assert_true(rings(&alarm));
		tail_read(&tail);
		assert_true(is_polled(&alarm, &tail));
		tail_close(&tail);
	}
	close(alarm.fd);
}

UNIT_TEST(what_inotify_cannot_cover_is_polled)
{
	struct file_alarm alarm = {.fd = -1};
	struct tail idle = read_to_end(scratch_path("idle"));
	struct tail link = read_to_end(scratch_path("link"));
	struct tail remote = idle;
	struct tail unread = idle;
	struct tail of_proc = {.path = "/proc/version", .fd = -1};

	remote.is_local = false;
	unread.read.offset--;
	assert_false(is_polled(&alarm, &idle));
	assert_true(is_polled(&alarm, &remote));
	assert_true(is_polled(&alarm, &unread));
	assert_true(is_polled(&alarm, &of_proc));
	assert_true(is_polled(&alarm, &link));
	file_alarm_add(&alarm, &idle);
	assert_true(alarm.must_poll);

	assert_int_equal(tail_open(&of_proc), 0);
	assert_false(of_proc.is_local);
	tail_close(&of_proc);
	tail_close(&link);
	tail_close(&idle);
	close(alarm.fd);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(any_change_to_an_idle_file_rings_and_makes_it_polled),
		cmocka_unit_test(what_inotify_cannot_cover_is_polled),
	};

	return cmocka_run_group_tests(tests, write_idle_files, NULL);
}
