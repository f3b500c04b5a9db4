// usage: library SECONDS. Spends that CPU time in many functions, most of them inlined templates.
#include <algorithm>
#include <cstdlib>
#include <ctime>
#include <map>
#include <random>
#include <regex>
#include <sstream>
#include <string>
#include <unordered_map>
#include <vector>

static std::mt19937 random_number;

static std::string make_text()
{
	std::ostringstream text;

	for (int i = 0; i < 400; i++)
		text << "key" << random_number() % 300 << '=' << random_number() / 7.0 << ' ';
	return text.str();
}

static std::map<std::string, std::vector<double>> parse(const std::string &text)
{
	static const std::regex pair("([a-z]+[0-9]+)=([0-9.e+]+)");
	std::map<std::string, std::vector<double>> values;

	for (std::sregex_iterator at(text.begin(), text.end(), pair), end; at != end; ++at)
		values[(*at)[1]].push_back(std::stod((*at)[2]));
	return values;
}

static size_t rank(const std::map<std::string, std::vector<double>> &values)
{
	std::unordered_map<long, std::string> by_value;
	std::vector<std::pair<double, std::string>> all;

	for (const auto &entry : values)
		for (double value : entry.second)
			all.emplace_back(value, entry.first);
	std::sort(all.begin(), all.end());
	for (const auto &item : all)
		by_value[static_cast<long>(item.first) % 257] += item.second;
	return by_value.size();
}

int main(int argc, char **argv)
{
	size_t found = 0;

	while (std::clock() < std::strtod(argv[1], nullptr) * CLOCKS_PER_SEC)
		found += rank(parse(make_text()));
	return found == 0;
}
