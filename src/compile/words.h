/* A list of strings, such as a command's arguments. A zeroed one is empty. */
#ifndef COMPILE_WORDS_H
#define COMPILE_WORDS_H

#include <stdbool.h>
#include <stddef.h>

typedef struct words {
    char **at; /* ends with NULL, once there is a word */
    size_t count, capacity;
    bool has_failed; /* Memory ran out, so a word is missing. Whoever uses the list checks this. */
} words;

/* Gives the list's own copy, or "" without memory. */
__attribute__((format(printf, 2, 3))) const char *lki_add_word(words *list, const char *format,
                                                               ...);
/* Up to a NULL. */
void lki_add_words(words *list, const char *const *more);
#define ADD_WORDS(list, ...) lki_add_words(list, (const char *const[]){__VA_ARGS__, NULL})
void lki_add_list(words *list, const words *more);
void lki_split_words(words *list, const char *text, const char *separators);
bool lki_has_word(const words *list, const char *word);
void lki_free_words(words *list);

#endif
