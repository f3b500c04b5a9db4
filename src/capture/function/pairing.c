#include "capture/function/pairing.h"

#define SMALLEST_PAGE 4096

void pairing_abandon(struct pairing *pairing)
{
	pairing->unfinished += pairing->inside;
	pairing->inside = false;
}

/* A jump to the entry finds the kernel's own return address, which is at the start of a page. */
static bool is_tail_call(const struct hit *outermost, const struct hit *hit)
{
	return hit->frame == outermost->frame && hit->return_address != outermost->return_address &&
	       hit->return_address % SMALLEST_PAGE == 0;
}

enum pairing_step pairing_take(struct pairing *pairing, const struct hit *hit)
{
	const struct hit *outermost = &pairing->outermost;

	if (pairing->inside &&
	    (hit->frame < outermost->frame || (hit->entry && is_tail_call(outermost, hit)))) {
		pairing->nested += hit->entry;
		return PAIRING_NOTHING;
	}
	if (pairing->inside && !hit->entry && hit->frame == outermost->frame) {
		pairing->inside = false;
		return PAIRING_ENDS;
	}
	pairing_abandon(pairing);
	if (!hit->entry)
		return PAIRING_NOTHING;
	*pairing = (struct pairing){ true, *hit, .unfinished = pairing->unfinished };
	return PAIRING_BEGINS;
}
