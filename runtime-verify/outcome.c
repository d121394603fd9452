#include "runtime-verify/outcome.h"

#include "report/utf8.h"

#include <stdlib.h>
#include <string.h>

static size_t count_standing(const Outcomes *outcomes, Standing standing)
{
    size_t count = 0;
    for (size_t i = 0; i < outcomes->count; i++)
        count += outcomes->items[i].standing == standing;
    return count;
}

int outcomes_exit_status(const Outcomes *outcomes)
{
    return count_standing(outcomes, STANDING_NOT_RUN) ? 2 : count_standing(outcomes, STANDING_FAILED) != 0;
}

static int wider(int width, const char *text)
{
    return (int)strlen(text) > width ? (int)strlen(text) : width;
}

static void print_totals(FILE *stream, const Outcomes *outcomes)
{
    for (size_t i = 0; i < outcomes->count; i++) {
        size_t count = 0, first = i;
        for (size_t j = outcomes->count; j--;)
            if (!strcmp(outcomes->items[j].word, outcomes->items[i].word))
                count++, first = j;
        if (first == i)
            fprintf(stream, "%zu %s, ", count, outcomes->items[i].word);
    }
    fprintf(stream, "%zu not as expected, %zu not run\n", count_standing(outcomes, STANDING_FAILED),
            count_standing(outcomes, STANDING_NOT_RUN));
}

void outcomes_print(FILE *stream, const Outcomes *outcomes, const char *device)
{
    int name = wider(0, "finding"), group = wider(0, "rule"), word = wider(0, "verdict");
    for (size_t i = 0; i < outcomes->count; i++) {
        name = wider(name, outcomes->items[i].name);
        group = wider(group, outcomes->items[i].group);
        word = wider(word, outcomes->items[i].word);
    }
    fprintf(stream, "device: %s\n  %-*s  %-*s  %-*s  evidence\n", device, name, "finding", group, "rule", word,
            "verdict");
    for (size_t i = 0; i < outcomes->count; i++) {
        const Outcome *row = &outcomes->items[i];
        fprintf(stream, "%c %-*s  %-*s  %-*s  %s\n", row->standing == STANDING_FAILED ? '!' : ' ', name, row->name,
                group, row->group, word, row->word, row->evidence);
    }
    print_totals(stream, outcomes);
}

// XML cannot hold control characters, not even as references.
static const char *escaped(Arena *arena, const char *text)
{
    text = utf8_clean(arena, text);
    char *result = arena_alloc(arena, strlen(text) * strlen("&#00;") + 1), *end = result;
    for (; *text; text++) {
        if (strchr("<>&\"", *text))
            end += sprintf(end, "&#%d;", *text);
        else
            *end++ = (char)((unsigned char)*text < ' ' ? ' ' : *text);
    }
    return result;
}

const char *outcomes_junit(Arena *arena, const Outcomes *outcomes, const char *device)
{
    static const char *const elements[] = {
        [STANDING_OPEN] = "skipped", [STANDING_FAILED] = "failure", [STANDING_NOT_RUN] = "error"};
    char *text = NULL;
    size_t size_bytes = 0;
    FILE *stream = open_memstream(&text, &size_bytes);
    if (!stream)
        abort();
    fprintf(stream,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
            "<testsuite name=\"cuvet verify\" tests=\"%zu\" skipped=\"%zu\" failures=\"%zu\" errors=\"%zu\">\n"
            "<properties><property name=\"device\" value=\"%s\"/></properties>\n",
            outcomes->count, count_standing(outcomes, STANDING_OPEN), count_standing(outcomes, STANDING_FAILED),
            count_standing(outcomes, STANDING_NOT_RUN), escaped(arena, device));
    for (size_t i = 0; i < outcomes->count; i++) {
        const Outcome *row = &outcomes->items[i];
        const char *message = escaped(arena, arena_format(arena, "%s: %s", row->word, row->evidence));
        fprintf(stream, "<testcase classname=\"%s\" name=\"%s\" time=\"%.1f\">", escaped(arena, row->group),
                escaped(arena, row->name), row->seconds);
        if (elements[row->standing])
            fprintf(stream, "<%s message=\"%s\"/>", elements[row->standing], message);
        fprintf(stream, "<system-out>%s</system-out></testcase>\n", message);
    }
    fputs("</testsuite>\n</testsuites>\n", stream);
    fclose(stream);
    const char *result = arena_string(arena, text);
    free(text);
    return result;
}
