/* A tensor map as text. */
#include "runtime/error.h"

#include <lanekit/tensor_map.h>

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MALFORMED(...) INVALID("tensor map: " __VA_ARGS__)

enum { DIMS, STRIDES, BOX, ELEMENT_STRIDES, SWIZZLE, L2, FILL, BASE, KEYS };
static const char *const keys[KEYS] = {"dims",    "strides", "box",  "element_strides",
                                       "swizzle", "l2",      "fill", "base"};
enum { WORD_BYTES = 32 };

typedef struct list {
    int count;
    uint64_t values[LK_MAX_MAP_RANK];
} list;

static bool take(const char **at, char wanted)
{
    while (isspace((unsigned char)**at))
        ++*at;
    bool found = **at == wanted;
    *at += found && wanted;
    return found;
}

/* In lower case. */
static lk_status take_word(const char **at, char word[WORD_BYTES], const char *expected)
{
    take(at, '\0');
    size_t length = 0;
    for (; isalnum((unsigned char)**at) || **at == '_'; ++*at) {
        if (length == WORD_BYTES - 1)
            return MALFORMED("'%.31s...' is too long, or too large a number", word);
        word[length++] = (char)tolower((unsigned char)**at);
    }
    word[length] = '\0';
    return length ? LK_OK : MALFORMED("expected %s at '%.16s'", expected, *at);
}

static lk_status value_of(int key, const char *word, uint64_t *value)
{
    *value = strcmp(word, "nan") == 0;
    if (key == FILL)
        return *value || strcmp(word, "zero") == 0
                   ? LK_OK
                   : MALFORMED("fill is zero or nan, not '%s'", word);
    if ((key == SWIZZLE || key == L2) && strcmp(word, "none") == 0)
        return LK_OK;
    char *end;
    errno = 0;
    *value = strtoull(word, &end, key == BASE && word[1] == 'x' ? 16 : 10);
    if (*end)
        return MALFORMED("%s: '%s' is not a number that lanekit supports there", keys[key], word);
    if (errno || (key != DIMS && key != STRIDES && key != BASE && *value > INT32_MAX))
        return MALFORMED("%s: %s is too large", keys[key], word);
    return LK_OK;
}

static lk_status take_option(const char **at, list options[KEYS])
{
    char word[WORD_BYTES] = "";
    TRY(take_word(at, word, "an option such as dims="));
    int key = 0;
    while (key < KEYS && strcmp(word, keys[key]) != 0)
        key++;
    if (key == KEYS)
        return MALFORMED("option '%s' is not supported: there are dims, strides, box, "
                         "element_strides, swizzle, l2, fill and base",
                         word);
    if (options[key].count)
        return MALFORMED("%s is given twice", keys[key]);
    if (!take(at, '='))
        return MALFORMED("expected '=' after %s", keys[key]);
    do {
        if (options[key].count == (key <= ELEMENT_STRIDES ? LK_MAX_MAP_RANK : 1))
            return MALFORMED("%s has too many values%s", keys[key],
                             key <= ELEMENT_STRIDES ? ": the rank is 1 to 5" : "");
        TRY(take_word(at, word, "a number of 0 or more"));
        TRY(value_of(key, word, &options[key].values[options[key].count++]));
    } while (take(at, ','));
    return LK_OK;
}

static lk_status assemble(const list options[KEYS], lk_tensor_map *map)
{
    int rank = map->rank = options[DIMS].count;
    if (rank == 0 || options[BOX].count == 0)
        return MALFORMED("%s is missing", rank ? "box" : "dims");
    for (int key = STRIDES; key <= ELEMENT_STRIDES; key++)
        if (options[key].count && options[key].count != rank - (key == STRIDES))
            return MALFORMED("%s has %d values, and rank %d needs %d", keys[key],
                             options[key].count, rank, rank - (key == STRIDES));
    uint64_t stride = lk_type_bytes(map->type);
    for (int i = 0; i < rank; i++) {
        map->dims[i] = options[DIMS].values[i];
        map->box[i] = (uint32_t)options[BOX].values[i];
        map->element_strides[i] =
            options[ELEMENT_STRIDES].count ? (uint32_t)options[ELEMENT_STRIDES].values[i] : 1;
        if (__builtin_mul_overflow(stride, map->dims[i], &stride))
            stride = UINT64_MAX;
        if (i + 1 < rank)
            map->strides[i] = options[STRIDES].count ? options[STRIDES].values[i] : stride;
    }
    map->swizzle = (int)options[SWIZZLE].values[0];
    map->l2_promotion = (int)options[L2].values[0];
    map->nan_fill = options[FILL].values[0];
    map->base = (void *)(uintptr_t)options[BASE].values[0];
    return lk_tensor_map_verify(map);
}

lk_status lk_tensor_map_parse(const char *text, lk_tensor_map *map)
{
    REQUIRE(text);
    REQUIRE(map);
    if (strnlen(text, LK_MAX_MAP_TEXT + 1) > LK_MAX_MAP_TEXT)
        return MALFORMED("the text is too long: the limit is %d bytes", LK_MAX_MAP_TEXT);
    lk_tensor_map parsed = {0};
    list options[KEYS] = {0};
    char word[WORD_BYTES] = "";
    TRY(take_word(&text, word, "a type such as f32"));
    if (lk_type_parse(word, &parsed.type) != LK_OK)
        return MALFORMED("%s", lk_last_error());
    while (!take(&text, '\0'))
        TRY(take_option(&text, options));
    TRY(assemble(options, &parsed));
    *map = parsed;
    return LK_OK;
}

static char *put_list(char *end, int key, int count, const uint64_t *wide, const uint32_t *narrow)
{
    for (int i = 0; i < count; i++) {
        end += i == 0 ? sprintf(end, " %s=", keys[key]) : sprintf(end, ",");
        end += sprintf(end, "%" PRIu64, wide ? wide[i] : narrow[i]);
    }
    return end;
}

lk_status lk_tensor_map_print(const lk_tensor_map *map, char *text, size_t capacity)
{
    REQUIRE(text);
    TRY(lk_tensor_map_verify(map));
    bool skips = false;
    for (int i = 0; i < map->rank; i++)
        skips |= map->element_strides[i] != 1;
    char whole[LK_MAX_MAP_TEXT], *end = stpcpy(whole, lk_type_name(map->type));
    end = put_list(end, DIMS, map->rank, map->dims, NULL);
    end = put_list(end, STRIDES, map->rank - 1, map->strides, NULL);
    end = put_list(end, BOX, map->rank, NULL, map->box);
    end = put_list(end, ELEMENT_STRIDES, skips ? map->rank : 0, NULL, map->element_strides);
    end = put_list(end, SWIZZLE, map->swizzle != 0, &(uint64_t){(uint64_t)map->swizzle}, NULL);
    end = put_list(end, L2, map->l2_promotion != 0, &(uint64_t){(uint64_t)map->l2_promotion}, NULL);
    end = stpcpy(end, map->nan_fill ? " fill=nan" : "");
    if (map->base)
        end += sprintf(end, " base=%#" PRIxPTR, (uintptr_t)map->base);
    if ((size_t)(end - whole) >= capacity)
        return INVALID("tensor map: its text needs %td bytes, and there is room for %zu",
                       end - whole + 1, capacity);
    memcpy(text, whole, (size_t)(end - whole) + 1);
    return LK_OK;
}
