#include <stdlib.h>
#include <zlib.h>

#include "http/gzip.h"
#include "support/unit.h"

#define GZIP_FRAMING 16

/* Empties `compressed`, and returns the length that it had. */
static size_t assert_reads_back(struct buf *compressed, const struct buf *plain)
{
	char *read_back = xmalloc(plain->length + 1);
	z_stream stream = {.next_in = (Bytef *)compressed->data,
			   .avail_in = compressed->length,
			   .next_out = (Bytef *)read_back,
			   .avail_out = plain->length + 1};

	assert_int_equal(inflateInit2(&stream, MAX_WBITS + GZIP_FRAMING), Z_OK);
	assert_int_equal(inflate(&stream, Z_FINISH), Z_STREAM_END);
	assert_int_equal(stream.avail_in, 0);
	assert_int_equal(stream.total_out, plain->length);
	assert_memory_equal(read_back, buf_text(plain), plain->length);
	inflateEnd(&stream);
	buf_free(compressed);
	free(read_back);
	return stream.total_in;
}

/* Of any length, none included; some are restless, and some have no identity. */
static struct text_piece write_piece(struct buf *plain, size_t place, uint64_t value)
{
	size_t start = plain->length;

	for (size_t line = 0; line < (place + value) % 9 * 12; line++) {
		buf_printf(plain, "metric%zu{port=\"%zu\"} %d\n", place, line, (int)value);
	}
	return (struct text_piece){.length = plain->length - start,
				   .identity = place % 4 ? place << 32 | value : 0,
				   .is_restless = value % 2};
}

UNIT_TEST(each_text_reads_back_whatever_came_before)
{
	struct gzip_memory memory = {0};
	uint64_t values[20] = {0};
	struct buf compressed = {0};
	struct buf plain = {0};
	uint64_t seed = 3;

	for (int round = 0; round < 200; round++) {
		struct text_piece pieces[ARRAY_SIZE(values)];
		size_t count = round % 5 ? ARRAY_SIZE(values) : round / 5 % ARRAY_SIZE(values);

		for (uint64_t changes = random_below(&seed, 4); changes > 0; changes--) {
			values[random_below(&seed, ARRAY_SIZE(values))] = random_below(&seed, 50);
		}
		buf_truncate(&plain, 0);
		for (size_t i = 0; i < count; i++) {
			pieces[i] = write_piece(&plain, i, values[i]);
		}
		assert_int_equal(
			gzip_compress_pieces(&memory, buf_text(&plain), pieces, count, &compressed),
			0);
		assert_in_range(assert_reads_back(&compressed, &plain), 0, plain.length / 3 + 1100);
	}
	buf_free(&plain);
	gzip_memory_free(&memory);
}

UNIT_TEST(a_whole_text_reads_back_though_empty_or_too_random_to_shrink)
{
	struct buf compressed = {0};
	struct buf plain = {0};
	uint64_t seed = 3;

	for (size_t length = 0; length < 100000; length = length * 7 + 1) {
		while (plain.length < length) {
			buf_putc(&plain, (char)random_below(&seed, 256));
		}
		assert_int_equal(gzip_compress(&plain, &compressed), 0);
		assert_reads_back(&compressed, &plain);
	}
	buf_free(&plain);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_text_reads_back_whatever_came_before),
		cmocka_unit_test(a_whole_text_reads_back_though_empty_or_too_random_to_shrink),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
