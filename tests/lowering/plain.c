void emit(long value);

typedef struct {
    int x, y;
} Point;

static const Point corners[] = {[1] = {.y = 4}, [2] = {5, 6}};
int tentative;

static Point middle(Point a, const Point *b)
{
    a.x = (a.x + b->x) / 2;
    return a;
}

int main(void)
{
    Point p = {.x = 9}, q, r;
    q = r = middle(p, &(Point){3, 1});
    emit(q.x + r.y + middle(corners[1], &corners[2]).x);
    const _Bool is_set = p.x;
    tentative += (p.x && !p.y) + (p.x > 3) + is_set;
    emit(tentative), emit((tentative ? p : q).x), emit(sizeof corners / sizeof *corners);
    char *bytes = (char *)(void *)&p + sizeof(int);
    *bytes = 2;
    emit(p.y);
    return 0;
}
