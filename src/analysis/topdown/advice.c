#include "analysis/topdown/advice.h"

#include <json-c/json.h>

#include "base/text.h"
#include "event/model.h"

int advice_load(struct advice_book *book)
{
	book->entries = json_tokener_parse(model_file("topdown.json"));
	return book->entries ? 0 : -ENOMEM;
}

void advice_free(struct advice_book *book)
{
	json_object_put(take_pointer(book->entries));
}

static bool names(struct json_object *entry, const char *key)
{
	struct json_object *keys = json_object_object_get(entry, "nodes");

	for (size_t i = 0; i < json_object_array_length(keys); i++)
		if (text_equal(json_object_get_string(json_object_array_get_idx(keys, i)), key))
			return true;
	return false;
}

const char *advice_text(const struct advice_book *book, const struct metric *metric,
			const char *field)
{
	for (size_t i = 0; i < json_object_array_length(book->entries); i++) {
		struct json_object *entry = json_object_array_get_idx(book->entries, i);

		if (names(entry, metric->key))
			return json_object_get_string(json_object_object_get(entry, field));
	}
	return NULL;
}

const char *advice_inherited(const struct advice_book *book, const struct metric *metric,
			     const char *field)
{
	const char *text = advice_text(book, metric, field);

	return text || !metric->parent ? text : advice_inherited(book, metric->parent, field);
}
