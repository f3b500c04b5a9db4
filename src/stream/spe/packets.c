#include "stream/spe/packets.h"

#include "base/macros.h"

#define ADDRESS_BITS ((UINT64_C(1) << 56) - 1)

enum packet_type {
	PACKET_UNDEFINED,
	PACKET_PADDING,
	PACKET_END,
	PACKET_TIMESTAMP,
	PACKET_EVENTS,
	PACKET_SOURCE,
	PACKET_CONTEXT,
	PACKET_KIND,
	PACKET_ADDRESS,
	PACKET_COUNTER,
};

/* By the header, or the second byte of an extended one. */
static const uint8_t packet_types[256] = {
	[0x00] = PACKET_PADDING,	  [0x01] = PACKET_END,
	[0x42] = PACKET_EVENTS,		  [0x52] = PACKET_EVENTS,
	[0x62] = PACKET_EVENTS,		  [0x72] = PACKET_EVENTS,
	[0x43] = PACKET_SOURCE,		  [0x53] = PACKET_SOURCE,
	[0x63] = PACKET_SOURCE,		  [0x73] = PACKET_SOURCE,
	[0x48 ... 0x4b] = PACKET_KIND,	  [0x64 ... 0x67] = PACKET_CONTEXT,
	[0x71] = PACKET_TIMESTAMP,	  [0x98 ... 0x9f] = PACKET_COUNTER,
	[0xb0 ... 0xb7] = PACKET_ADDRESS,
};

struct packet {
	enum packet_type type;
	unsigned int index; /* which address or counter, or the class of an operation */
	uint64_t payload;
};

static inline size_t payload_size(uint8_t header)
{
	return (size_t)1 << (header >> 4 & 3);
}

/* Reading a whole word and cutting it saves a branch that no CPU can predict. */
static inline uint64_t read_payload(struct cursor *c, uint8_t header)
{
	size_t size = payload_size(header);
	struct cursor ahead = *c;

	if (cursor_left(c) < sizeof(uint64_t))
		return cursor_unsigned(c, size);
	c->at += size;
	return cursor_u64(&ahead) & UINT64_MAX >> (64 - 8 * size);
}

static inline struct packet read_packet(struct cursor *c)
{
	uint8_t header = cursor_u8(c);
	struct packet packet = { packet_types[header], header & 7U };

	if ((header & 0xfc) == 0x20) {
		unsigned int high = header & 3U;

		header = cursor_u8(c);
		packet = (struct packet){ packet_types[header], high << 3 | (header & 7U) };
		/* An alignment packet, whose filling reads as padding, has 0 there. */
		if (header && packet.type != PACKET_ADDRESS && packet.type != PACKET_COUNTER)
			packet.type = PACKET_UNDEFINED;
	}
	if (packet.type > PACKET_END)
		packet.payload = read_payload(c, header);
	return packet;
}

/* The top byte holds other things. Bit 55 says which half of the address space it is. */
static uint64_t virtual_address(uint64_t payload)
{
	return payload >> 55 & 1 ? payload | ~ADDRESS_BITS : payload & ADDRESS_BITS;
}

static void take_address(struct spe_operation *operation, const struct packet *packet)
{
	if (packet->index == 0) {
		operation->pc = virtual_address(packet->payload);
		operation->in_kernel = packet->payload >> 61 & 3; /* the exception level */
	} else if (packet->index == 1) {
		operation->branch_target = virtual_address(packet->payload);
	} else if (packet->index == 2) {
		operation->address = virtual_address(packet->payload);
	} else if (packet->index == 3) {
		operation->physical = packet->payload & ADDRESS_BITS;
	} else {
		return;
	}
	operation->fields |= SPE_PC << packet->index;
}

static enum spe_kind kind_of(const struct packet *packet)
{
	uint64_t subclass = packet->payload;

	if ((packet->index & 3) != 1)
		return (packet->index & 3) == 2 ? SPE_BRANCH : SPE_OTHER;
	/* The extended subclass has a bit for atomic, and one for exclusive. */
	if ((subclass & 0xe2) == 0x02 && (subclass & 0x0c))
		return SPE_ATOMIC;
	return subclass & 1 ? SPE_STORE : SPE_LOAD;
}

static inline void take_packet(struct spe_operation *operation, const struct packet *packet)
{
	switch (packet->type) {
	case PACKET_ADDRESS:
		take_address(operation, packet);
		break;
	case PACKET_COUNTER: /* the others are parts of the total */
		if (packet->index == 0) {
			operation->latency = (uint16_t)packet->payload;
			operation->fields |= SPE_LATENCY;
		}
		break;
	case PACKET_CONTEXT:
		operation->context = (uint32_t)packet->payload;
		operation->fields |= SPE_CONTEXT;
		break;
	case PACKET_KIND:
		operation->kind = kind_of(packet);
		operation->fields |= SPE_KIND;
		break;
	case PACKET_EVENTS:
		operation->events = packet->payload;
		operation->fields |= SPE_EVENTS;
		break;
	case PACKET_SOURCE:
		operation->source = (uint16_t)packet->payload;
		operation->fields |= SPE_SOURCE;
		break;
	case PACKET_TIMESTAMP:
		operation->timestamp = packet->payload;
		operation->fields |= SPE_TIMESTAMP;
		break;
	default:
		break;
	}
}

/* With a constant @header, this folds into a load and a store. */
static inline void take_known(struct cursor *c, struct spe_operation *operation, uint8_t header)
{
	c->at++;
	take_packet(operation, &(struct packet){ packet_types[header], header & 7U,
						 cursor_unsigned(c, payload_size(header)) });
}

/* clang-format off */
#define KNOWN(header) case header: take_known(c, operation, header); break

/* A shortcut through the usual packets between the PC and the end, in any order. */
static inline void take_usual_packets(struct cursor *c, struct spe_operation *operation)
{
	while (cursor_left(c) > sizeof(uint64_t)) {
		switch (c->data[c->at]) {
		KNOWN(0x43); KNOWN(0x53);
		KNOWN(0x48); KNOWN(0x49); KNOWN(0x4a);
		KNOWN(0x52); KNOWN(0x62);
		KNOWN(0x64); KNOWN(0x65);
		KNOWN(0x98); KNOWN(0x99); KNOWN(0x9a);
		KNOWN(0xb1); KNOWN(0xb2); KNOWN(0xb3);
		case 0x00:
			c->at++;
			break;
		default:
			return;
		}
	}
}
/* clang-format on */

static inline bool read_operation(struct cursor *c, struct spe_operation *operation,
				  uint64_t *damaged)
{
	bool spoilt = false;

	*operation = (struct spe_operation){ 0 };
	while (cursor_left(c)) {
		struct packet packet = read_packet(c);
		bool is_pc = packet.type == PACKET_ADDRESS && packet.index == 0;

		/* A second one starts another operation: the buffer had filled up in between. */
		if (is_pc && (spoilt || (operation->fields & SPE_PC))) {
			++*damaged;
			*operation = (struct spe_operation){ 0 };
			spoilt = false;
		}
		spoilt |= packet.type == PACKET_UNDEFINED || c->failure;
		take_packet(operation, &packet);
		if (is_pc)
			take_usual_packets(c, operation);
		if (packet.type != PACKET_END && packet.type != PACKET_TIMESTAMP)
			continue;
		if (!spoilt && (operation->fields & SPE_PC))
			return true;
		*damaged += spoilt || operation->fields;
		*operation = (struct spe_operation){ 0 };
		spoilt = false;
	}
	*damaged += spoilt || operation->fields;
	return false;
}

__attribute__((flatten)) bool spe_next_operation(struct cursor *c, struct spe_operation *operation,
						 uint64_t *damaged)
{
	struct cursor copy = *c; /* which the compiler can keep in registers */
	bool found = read_operation(&copy, operation, damaged);

	*c = copy;
	return found;
}
