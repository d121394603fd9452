// Each program here is run natively and as IR; both must emit the same numbers.
extern "C" void emit(long value);

struct Noisy {
    int id;
    explicit Noisy(int id) : id(id)
    {
        emit(id);
    }
    ~Noisy()
    {
        emit(-id);
    }
    explicit operator bool() const
    {
        return id < 103;
    }
};

struct Fragment {
    enum { count = 8 };
};
enum class Mode : unsigned char { Off, Slow = 3, Fast = 200 };

static int classify(int n)
{
    int score = 0;
    switch (Noisy guard(50); n) {
    case 0:
        score += 1;
        [[fallthrough]];
    case 1:
    case 2: {
        Noisy inner(51);
        score += 10;
        if (n == 2)
            break;
    }
        [[fallthrough]];
    default:
        score += 100;
        break;
    case 5 ... 7:
        return -1;
    case 8:
        score = 8;
    }
    return score;
}

static int jumps(int n)
{
    int total = 0;
    for (int i = 0; i < 4; i++) {
        Noisy outer(60 + i);
        for (int k = 0; k < 4; k++) {
            if (i * k == n)
                goto found;
            if (k > i)
                goto next;
            total += k;
        }
    next:;
    }
    goto done;
found:
    total += 1000;
done:
    return total;
}

static int counter()
{
    static int calls = classify(8);
    static int plain = 5;
    return ++calls + plain++;
}

static int twice(int n)
{
    return 2 * n;
}
static int with_default(int a, int b = twice(4))
{
    return a - b;
}
template <int (*F)(int), int N> int repeat(int n)
{
    if constexpr (N == 0)
        return n;
    else
        return repeat<F, N - 1>(F(n));
}
template <typename... T> long sum(T... values)
{
    return (values + ... + 0) + sizeof...(T);
}
constexpr int squares[] = {0, 1, 4, 9};
const long bytes = 3 * sizeof(double);
int (*const table[])(int) = {twice, classify};

struct Plan : Fragment {
    int sizes[3];
    int (*step)(int);
    const char *name;
};
constexpr Plan plan(int n, const char *name)
{
    return {{}, {n, n * n}, twice, name};
}

static void constants(int n)
{
    constexpr Plan folded = plan(3, nullptr), named = plan(4, "four");
    const int limit = 12;
    const int *address = &limit;
    emit(folded.step(folded.sizes[n]) + folded.sizes[2] + named.name[n] + *address + [&] { return limit; }());
    emit(limit > 20 && twice(n)), emit(limit || twice(n));
}

static void arithmetic(int minus_seven, unsigned big)
{
    emit(minus_seven / 2), emit(minus_seven % 4), emit(minus_seven >> 1), emit(big + big), emit(minus_seven < big);
    Fragment fragments[2];
    emit(fragments[big % 2].count);
    char small = 100;
    small += 100, emit(small), emit(small++), emit(--small);
    unsigned short half = 3;
    half *= 2.5, emit(half), half <<= 14, emit(half);
    float real = 2.5F;
    real++, emit(static_cast<long>(real * 2));
    int a = 1, b = 2, c = 0;
    c = a = b += 3, emit(a + c), (a > 100 ? a : b) = 9, emit(b), ++ ++a, emit(a), emit(!a), emit(~a), emit(0 ?: a);
    emit(({
        int t = a;
        t *t;
    }));
    int grid[3][4] = {{1, 2}, {3}}, *p = &grid[1][0];
    emit(grid[0][1] + grid[2][3]), emit(*p), p += 2, *p-- = 7, emit(p[1]), emit(p - grid[0]), emit(1 [p]),
                                                     emit(*(p - 1));
    const char text[8] = "hi";
    emit(text[1] + text[5]), emit("xyz"[2]), emit(squares[a - 5] + bytes), emit(static_cast<int>(Mode::Fast));
}

int main()
{
    for (int n = 0; n < 10; n++)
        emit(classify(n));
    emit(jumps(2)), emit(jumps(99)), emit(counter()), emit(counter());
    int n = 100;
    while (Noisy test{n++}) {
        if (n == 102)
            continue;
        emit(7);
    }
    do {
        if (--n % 2)
            continue;
        emit(n);
    } while (n > 98);
    do {
        if (n)
            break;
        emit(0);
    } while (false);
    for (int i = 0; i < 5; i++) {
        switch (i) {
        case 1:
            continue;
        case 3:
            break;
        }
        emit(i);
    }
    if (Noisy test{200})
        emit(1);
    else
        emit(test.id);
    for (const int square : squares)
        emit(square);
    try {
        emit(with_default(1));
    } catch (...) {
        emit(0);
    }
    emit(repeat<twice, 3>(1)), emit(sum(1, 2L, 'a')), emit(table[n - 98](21));
    constants(1);
    arithmetic(-7, 4000000000U);
    return 0;
}
