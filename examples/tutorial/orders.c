/*
 * Prices a day's orders with two threads, and keeps a journal of their progress. It is slow for
 * three reasons, which docs/tutorial.md finds in turn and the patches here mend.
 */
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define WORKERS 2
#define PRODUCTS 80
#define BATCHES 100
#define BATCH_SIZE 30000

struct product {
	char code[16];
	long cents;
};

struct totals {
	atomic_long orders, cents; /* other threads may look at them */
};

static struct product catalogue[PRODUCTS]; /* SKU-0000, SKU-0001... */
static _Alignas(64) struct totals totals[WORKERS];
static int journal;

static const struct product *find_product(const char *code)
{
	for (int i = 0; i < PRODUCTS; i++)
		if (strcmp(catalogue[i].code, code) == 0)
			return &catalogue[i];
	return NULL;
}

static long price(const char *code, int quantity)
{
	const struct product *product = find_product(code);

	if (!product)
		errx(1, "no product %s", code);
	return product->cents * quantity;
}

static void note_batch(int batch, const struct totals *sums)
{
	if (dprintf(journal, "batch %d: %ld cents\n", batch, sums->cents) < 0)
		err(1, "cannot write the journal");
	usleep(20000); /* go easy on the disk */
}

static void price_batch(int batch, struct totals *sums)
{
	for (int i = 0; i < BATCH_SIZE; i++) {
		sums->cents += price(catalogue[(batch + i) % PRODUCTS].code, 1 + i % 3);
		sums->orders++;
	}
}

static void *work(void *sums)
{
	for (int batch = 0; batch < BATCHES; batch++) {
		price_batch(batch, sums);
		note_batch(batch, sums);
	}
	return NULL;
}

int main(void)
{
	pthread_t threads[WORKERS];
	long cents = 0;

	journal = open("orders.journal", O_WRONLY | O_CREAT | O_TRUNC | O_APPEND, 0644);
	if (journal < 0)
		err(1, "cannot open the journal");
	for (int i = 0; i < PRODUCTS; i++) {
		snprintf(catalogue[i].code, sizeof(catalogue[i].code), "SKU-%04d", i);
		catalogue[i].cents = 199 + 50 * i;
	}
	for (int i = 0; i < WORKERS; i++)
		if (pthread_create(&threads[i], NULL, work, &totals[i]) != 0)
			errx(1, "cannot start a thread");
	for (int i = 0; i < WORKERS; i++) {
		pthread_join(threads[i], NULL);
		cents += totals[i].cents;
	}
	printf("%ld.%02ld in all\n", cents / 100, cents % 100);
	return 0;
}
