// usage: contended CASE. The same fights, through C++'s library.
#include <array>
#include <atomic>
#include <memory>
#include <vector>

#include "pair.h"

namespace app
{
struct Identified {
	long id = 0;
};

class alignas(128) Queue : Identified
{
      public:
	void push()
	{
		pushed_.fetch_add(1, std::memory_order_relaxed);
	}
	void pop()
	{
		popped_.fetch_add(1, std::memory_order_relaxed);
	}

      private:
	std::atomic<long> pushed_{ 0 };
	std::atomic<long> popped_{ 0 };
};

struct Slot {
	std::atomic<int> uses{ 0 };
};

struct Pool {
	std::vector<Slot> slots = std::vector<Slot>(2);
};

alignas(128) std::array<std::atomic<long>, 2> totals;
} // namespace app

STEP add_to_total(void *, long side)
{
	REPEAT app::totals[side]++;
}

STEP use_queue(void *data, long side)
{
	auto &queue = *static_cast<std::unique_ptr<app::Queue> *>(data);

	REPEAT side ? queue->pop() : queue->push();
}

STEP use_slot(void *data, long side)
{
	auto *pool = static_cast<app::Pool *>(data);

	REPEAT pool->slots[side].uses++;
}

STEP copy_pointer(void *data, long)
{
	REPEAT auto copy = *static_cast<std::shared_ptr<long> *>(data);
}

STEP sum_up(void *data, long side)
{
	auto &sums = *static_cast<std::vector<std::atomic<long>> *>(data);

	REPEAT sums[side]++;
}

int main(int argc, char **argv)
{
	auto queue = std::make_unique<app::Queue>();
	auto shared = std::make_shared<long>();
	std::vector<std::atomic<long>> sums(2);
	app::Pool pool;

	if (argc != 2)
		return 2;
	if (strcmp(argv[1], "array") == 0)
		run_pair(add_to_total, nullptr, add_to_total, nullptr, false);
	if (strcmp(argv[1], "class") == 0)
		run_pair(use_queue, &queue, use_queue, &queue, false);
	if (strcmp(argv[1], "vector") == 0)
		run_pair(use_slot, &pool, use_slot, &pool, false);
	if (strcmp(argv[1], "sums") == 0)
		run_pair(sum_up, &sums, sum_up, &sums, false);
	if (strcmp(argv[1], "copies") == 0)
		run_pair(copy_pointer, &shared, copy_pointer, &shared, false);
	return 0;
}
