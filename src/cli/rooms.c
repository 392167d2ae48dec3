#include "cli/rooms.h"

#include "each_room.h"

#include <string.h>

#define DECLARE(room) extern const operation *const room##_operations[];
#define LIST(room) room##_operations,
EACH_ROOM(DECLARE)
static const operation *const *const rooms[] = {EACH_ROOM(LIST) NULL};

const operation *operation_at(int index)
{
    for (const operation *const *const *room = rooms; *room; room++)
        for (const operation *const *op = *room; *op; op++)
            if (index-- == 0)
                return *op;
    return NULL;
}

outcome find_operation(const char *name, const operation **found)
{
    char known[512] = "";
    for (int i = 0; (*found = operation_at(i)); i++) {
        if (name && strcmp(name, (*found)->name) == 0)
            return DONE;
        append_name(known, sizeof known, (*found)->name);
    }
    return name ? REFUSE("unknown operation '%s': lanekit has %s", name, *known ? known : "none")
                : REFUSE("name an operation: %s", known);
}

static const option *find_option(const char *argument, size_t length)
{
    const option *found = find_option_in(command_options, argument, length);
    for (int i = 0; !found && operation_at(i); i++)
        found = find_option_in(operation_at(i)->options, argument, length);
    return found;
}

outcome parse_options(int count, char *const *arguments, options *parsed)
{
    return parse_options_with(find_option, count, arguments, parsed);
}
