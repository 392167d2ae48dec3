#include "compile/words.h"

#include "runtime/grow.h"

#include <stdarg.h>
#include <stdio.h>

const char *lki_add_word(words *list, const char *format, ...)
{
    char *word;
    va_list arguments;
    va_start(arguments, format);
    bool is_made = MAKE_ROOM(list->at, list->count + 1, list->capacity) &&
                   vasprintf(&word, format, arguments) >= 0;
    va_end(arguments);
    list->has_failed |= !is_made;
    if (!is_made)
        return "";
    list->at[list->count++] = word;
    list->at[list->count] = NULL;
    return word;
}

void lki_add_words(words *list, const char *const *more)
{
    for (; *more; more++)
        lki_add_word(list, "%s", *more);
}

void lki_add_list(words *list, const words *more)
{
    list->has_failed |= more->has_failed;
    for (size_t i = 0; i < more->count; i++)
        lki_add_word(list, "%s", more->at[i]);
}

void lki_split_words(words *list, const char *text, const char *separators)
{
    for (size_t length; *(text += strspn(text, separators)); text += length) {
        length = strcspn(text, separators);
        lki_add_word(list, "%.*s", (int)length, text);
    }
}

bool lki_has_word(const words *list, const char *word)
{
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->at[i], word) == 0)
            return true;
    return false;
}

void lki_free_words(words *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->at[i]);
    free((void *)list->at);
    *list = (words){0};
}
