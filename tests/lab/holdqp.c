/*
 * holdqp DEVICE COUNT: creates COUNT RC queue pairs, prints "ready", and holds them until killed.
 */
#include <err.h>
#include <infiniband/verbs.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static struct ibv_context *open_device(const char *name)
{
	for (struct ibv_device **device = ibv_get_device_list(NULL); device && *device; device++) {
		if (strcmp(ibv_get_device_name(*device), name) == 0) {
			return ibv_open_device(*device);
		}
	}
	errx(1, "no device %s", name);
}

int main(int argc, char **argv)
{
	if (argc != 3) {
		errx(2, "usage: holdqp DEVICE COUNT");
	}
	struct ibv_context *context = open_device(argv[1]);
	struct ibv_pd *pd = context ? ibv_alloc_pd(context) : NULL;
	struct ibv_cq *cq = pd ? ibv_create_cq(context, 16, NULL, NULL, 0) : NULL;
	long count = strtol(argv[2], NULL, 10);

	if (!cq) {
		err(1, "%s", argv[1]);
	}
	for (long i = 0; i < count; i++) {
		struct ibv_qp_init_attr attr = {
			.send_cq = cq,
			.recv_cq = cq,
			.cap = {.max_send_wr = 1, .max_recv_wr = 1},
			.qp_type = IBV_QPT_RC,
		};

		if (!ibv_create_qp(pd, &attr)) {
			err(1, "queue pair %ld", i);
		}
	}
	puts("ready");
	fflush(stdout);
	pause();
	return 0;
}
