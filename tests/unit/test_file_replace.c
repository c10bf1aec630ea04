#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "rdmawatch/file.h"
#include "support/unit.h"

#define LIMIT 100

static void assert_rest_is(int fd, const char *text)
{
	struct buf found = {0};

	assert_int_equal(file_read_fd(fd, LIMIT, &found), 0);
	assert_string_equal(found.data, text);
	buf_free(&found);
	close(fd);
}

static void assert_holds(const char *path, const char *text)
{
	assert_rest_is(open(path, O_RDONLY | O_CLOEXEC), text);
}

static void replace(const char *path, const char *text, enum file_use use)
{
	assert_int_equal(file_replace(path, text, strlen(text), use), 0);
	assert_holds(path, text);
}

UNIT_TEST(a_reader_keeps_the_file_that_it_opened)
{
	const char *path = scratch_path("read");

	for (int use = FILE_PASSING; use <= FILE_FREQUENT; use++) {
		int reader;

		replace(path, "first", use);
		reader = open(path, O_RDONLY | O_CLOEXEC);
		replace(path, "second", use);
		replace(path, "third", use);
		assert_rest_is(reader, "first");
		assert_int_equal(access(scratch_path("read.new"), F_OK) == 0, use == FILE_FREQUENT);
	}
	file_drop_draft(path);
	assert_int_equal(access(scratch_path("read.new"), F_OK), -1);
	assert_holds(path, "third");
}

UNIT_TEST(a_frequent_file_is_written_over_its_forerunner)
{
	const char *path = scratch_path("frequent");
	struct stat first;
	struct stat fifth;
	int pin;

	replace(path, "the first is the longest", FILE_FREQUENT);
	/* It is no reader, but keeps a new file from getting the same inode number. */
	pin = open(path, O_PATH | O_CLOEXEC);
	replace(path, "second", FILE_FREQUENT);
	replace(path, "third", FILE_FREQUENT);
	replace(path, "the fourth is longer", FILE_FREQUENT);
	replace(path, "fifth", FILE_FREQUENT);
	assert_int_equal(fstat(pin, &first), 0);
	assert_int_equal(stat(path, &fifth), 0);
	assert_int_equal(first.st_ino, fifth.st_ino);
	close(pin);
}

static int make_fifo(__attribute__((unused)) const char *target, const char *draft)
{
	return mkfifo(draft, 0644);
}

static int make_private_file(__attribute__((unused)) const char *target, const char *draft)
{
	return mknod(draft, S_IFREG | 0600, 0);
}

UNIT_TEST(what_else_lies_in_the_place_of_the_draft_is_not_written_to)
{
	static int (*const plants[])(const char *, const char *) = {link, symlink, make_fifo,
								    make_private_file};
	const char *bystander = scratch_write("bystander", "untouched");
	const char *path = scratch_path("planted");
	struct stat status;

	for (int use = FILE_PASSING; use <= FILE_FREQUENT; use++) {
		for (size_t i = 0; i < ARRAY_SIZE(plants); i++) {
			file_drop_draft(path);
			assert_int_equal(plants[i](bystander, scratch_path("planted.new")), 0);
			replace(path, "ours", use);
			assert_holds(bystander, "untouched");
			assert_int_equal(lstat(path, &status), 0);
			assert_int_equal(status.st_mode, S_IFREG | 0644);
		}
	}
}

UNIT_TEST(a_failure_gives_its_cause_and_leaves_the_old_file)
{
	const char *path = scratch_write("blocked", "old");

	scratch_write("blocked.new/inside", "");
	assert_int_equal(file_replace(path, "new", 3, FILE_FREQUENT), -EISDIR);
	assert_holds(path, "old");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_reader_keeps_the_file_that_it_opened),
		cmocka_unit_test(a_frequent_file_is_written_over_its_forerunner),
		cmocka_unit_test(what_else_lies_in_the_place_of_the_draft_is_not_written_to),
		cmocka_unit_test(a_failure_gives_its_cause_and_leaves_the_old_file),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
