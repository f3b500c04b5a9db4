// Spends its time in the standard library: sorting, allocating and throwing.
#include <algorithm>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

int main()
{
	std::map<std::string, int> seen;
	std::vector<std::string> words;

	for (unsigned i = 0; i < 200000; i++)
		words.push_back(std::to_string(i * 2654435761U));
	std::sort(words.begin(), words.end());
	for (const std::string &word : words) {
		try {
			if (++seen[word] && seen.size() % 16 == 0)
				throw std::runtime_error(word);
		} catch (const std::exception &) {
		}
	}
	return seen.empty();
}
