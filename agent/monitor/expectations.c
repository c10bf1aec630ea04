#include "monitor/expectations.h"

#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "rdmawatch/text.h"

/* A port that is there or was learned, with all that is wanted of it. */
struct wish {
	const char *device;
	const char *number;
	bool is_expected;
	bool is_working; /* active, or unreadable and so not known to be down */
	double rate, lanes, mtu;
	int pfc_priorities;
};

struct wishes {
	struct wish **items;
	size_t count;
	struct map by_port;
	struct arena arena;
	struct buf key;
};

static struct wish *obtain(struct wishes *wishes, const char *device, const char *number)
{
	struct buf *key = &wishes->key;
	struct wish *wish;

	buf_truncate(key, 0);
	buf_append(key, device, strlen(device) + 1);
	buf_puts(key, number);
	wish = map_get(&wishes->by_port, key->data, key->length);
	if (!wish) {
		wish = arena_alloc(&wishes->arena, sizeof(*wish));
		*wish = (struct wish){.device = arena_strdup(&wishes->arena, device),
				      .number = number,
				      .pfc_priorities = -1};
		map_put(&wishes->by_port, key->data, key->length, wish);
		*ARRAY_APPEND(wishes->items, wishes->count) = wish;
	}
	return wish;
}

static void take_learned(struct wishes *wishes, const struct learned_device *device,
			 const char *label)
{
	for (size_t i = 0; i < device->port_count; i++) {
		struct wish *wish = obtain(wishes, label, device->ports[i].number);

		wish->is_expected = true;
		wish->is_working = device->view != NULL;
		wish->rate = device->ports[i].rate;
		wish->lanes = device->ports[i].lanes;
	}
}

static void take_ports(struct wishes *wishes, const struct learned *learned,
		       const struct inventory *inventory)
{
	struct buf label = {0};

	for (size_t i = 0; i < learned->count; i++) {
		const struct learned_device *device = &learned->devices[i];

		if (!device->view || !device->view->is_excluded) {
			learned_label(device, inventory, &label);
			take_learned(wishes, device, label.data);
		}
	}
	buf_free(&label);
	for (size_t i = 0; i < inventory->port_count; i++) {
		const struct port_view *port = inventory->ports[i];

		obtain(wishes, port->device->name, port->number)->is_working =
			port->state == PORT_ACTIVE || isnan(port->state);
	}
}

static bool covers(const struct expectation *stated, const char *device)
{
	return fnmatch(stated->devices, device, 0) == 0;
}

static void apply(const struct expectation *stated, struct wish *wish, bool expects_all)
{
	wish->is_expected = stated->count != 0 && (wish->is_expected || expects_all);
	if (stated->rate_bytes_per_second > 0) {
		/* The stated rate is the whole truth, whatever width was once seen. */
		wish->rate = stated->rate_bytes_per_second;
		wish->lanes = 0;
	}
	wish->mtu = stated->mtu > 0 ? (double)stated->mtu : wish->mtu;
	wish->pfc_priorities =
		stated->pfc_priorities >= 0 ? stated->pfc_priorities : wish->pfc_priorities;
}

static void take_stated(struct batch *batch, struct wishes *wishes,
			const struct expectation *stated, const struct inventory *inventory)
{
	const struct device_view *named = inventory_device(inventory, stated->devices);
	int64_t matching = 0;
	int64_t working = 0;

	if (named && named->is_excluded) {
		return;
	}
	/* A device that is named outright and was never seen has, at the least, a first port. */
	if (!named && !strpbrk(stated->devices, "*?[\\")) {
		obtain(wishes, stated->devices, "1");
	}
	for (size_t i = 0; i < wishes->count; i++) {
		if (covers(stated, wishes->items[i]->device)) {
			matching++;
			working += wishes->items[i]->is_working;
		}
	}
	/*
	 * With ports to spare, nothing says which of them should be up: only the count is judged.
	 */
	for (size_t i = 0; i < wishes->count; i++) {
		if (covers(stated, wishes->items[i]->device)) {
			apply(stated, wishes->items[i],
			      stated->count < 0 || stated->count >= matching);
		}
	}
	if (stated->count > 0) {
		batch_add(batch, METRIC_EXPECTED_PORTS, stated->count, stated->devices);
		batch_add(batch, METRIC_EXPECTED_PORTS_ACTIVE, working, stated->devices);
	}
}

static void add_if_stated(struct batch *batch, enum metric metric, double value,
			  const struct wish *wish)
{
	if (value > 0) {
		batch_add(batch, metric, value, wish->device, wish->number);
	}
}

static void add_wish(struct batch *batch, const struct wish *wish)
{
	batch_add(batch, METRIC_PORT_EXPECTED, 1, wish->device, wish->number);
	add_if_stated(batch, METRIC_PORT_EXPECTED_RATE_BYTES_PER_SECOND, wish->rate, wish);
	add_if_stated(batch, METRIC_PORT_EXPECTED_LANES, wish->lanes, wish);
	add_if_stated(batch, METRIC_PORT_EXPECTED_MTU_BYTES, wish->mtu, wish);
	for (int i = 0; wish->pfc_priorities >= 0 && i < PFC_PRIORITIES; i++) {
		const char priority[] = {(char)('0' + i), '\0'};

		batch_add(batch, METRIC_PORT_EXPECTED_PFC_ENABLED, wish->pfc_priorities >> i & 1,
			  wish->device, wish->number, priority);
	}
}

void expectations_add(struct batch *batch, const struct config *config,
		      const struct learned *learned, const struct inventory *inventory)
{
	struct wishes wishes = {0};

	/* Devices that cannot be listed are not missing. */
	if (!inventory->is_known) {
		return;
	}
	take_ports(&wishes, learned, inventory);
	for (size_t i = 0; i < config->expectation_count; i++) {
		take_stated(batch, &wishes, &config->expectations[i], inventory);
	}
	for (size_t i = 0; i < wishes.count; i++) {
		if (wishes.items[i]->is_expected) {
			add_wish(batch, wishes.items[i]);
		}
	}
	free(wishes.items);
	map_free(&wishes.by_port, NULL);
	arena_free(&wishes.arena);
	buf_free(&wishes.key);
}
