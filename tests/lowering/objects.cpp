#include <new>

extern "C" void emit(long value);

struct Noisy {
    int id;
    Noisy(int id = 1) : id(id)
    {
        emit(id);
    }
    Noisy(const Noisy &other) : id(other.id + 100)
    {
        emit(id);
    }
    Noisy &operator=(const Noisy &other)
    {
        id = other.id + 200;
        return *this;
    }
    ~Noisy()
    {
        emit(-id);
    }
};

struct Empty {
};
struct Left {
    long a = 3;
    char tail = 't';
};
struct Right {
    int b;
    explicit Right(int b) : b(b)
    {
    }
    int doubled() const
    {
        return 2 * b;
    }
};
struct Both : Empty, Left, Right {
    Noisy first{7}, pair[2];
    int &alias;
    explicit Both(int &n) : Right(n), alias(n)
    {
    }
    Both(int &n, int extra) : Both(n)
    {
        a += extra;
    }
    ~Both()
    {
        emit(a);
    }
};
struct Inherits : Right {
    using Right::Right;
    int own = b + 1;
};
struct Holder {
    Noisy items[2];
    int plain[3];
};
struct Point {
    int x, y = x + 1;
};
struct Shape {
    virtual int sides() const
    {
        return 0;
    }
};
struct Square final : Shape {
    int sides() const override
    {
        return 4;
    }
};
union Either {
    int number;
    char letters[4];
};
struct Pooled {
    int n = 4;
    static void *operator new(unsigned long size)
    {
        emit(size);
        return ::operator new(size);
    }
    static void operator delete(void *p)
    {
        emit(0);
        ::operator delete(p);
    }
};

static Noisy make(int id)
{
    return Noisy(id);
}
static Noisy named(int id)
{
    Noisy result(id);
    result.id++;
    return result;
}
static int take(Noisy by_value, const Noisy &by_reference)
{
    return by_value.id++ + by_reference.id;
}
static Point shifted(Point p)
{
    p.x += 10;
    return p;
}

static void temporaries(bool yes)
{
    const Noisy kept = named(20);
    const Noisy &extended = make(22);
    emit(take(kept, extended));
    emit(yes && make(23).id);
    emit(!yes && make(24).id);
    const Noisy chosen = yes ? make(25) : make(26);
    make(27);
    emit(chosen.id);
}

struct Captures {
    int member = 5;
    int run(int n)
    {
        int by_reference = 1, array[2] = {8, 9};
        constexpr int constant = 40;
        const int &alias = n;
        auto change = [&, n, array, made = n * 2](int step) mutable {
            by_reference += step + n++ + member + made + array[1] + constant + alias;
        };
        change(1), change(2);
        auto copy = [*this, alias] { return member + alias; };
        member = 0;
        auto generic = [&](auto x) { return [&] { return x + by_reference; }(); };
        int (*pointer)(int) = [](int x) { return -x; };
        return copy() + generic(1L) + pointer(n);
    }
};

int main()
{
    int n = 6;
    {
        Both both(n, 10);
        both.alias++;
        Right &right = both;
        emit(right.doubled() + n + static_cast<Both &>(right).tail);
    }
    emit(Inherits(8).own);
    {
        Holder one{{2, 3}, {4}}, two = one;
        two = one;
        emit(two.items[1].id + two.plain[0] + two.plain[2]);
    }
    temporaries(n > 0);
    Point points[3] = {{1}, {5, 6}};
    points[2] = points[0] = shifted(points[1]);
    auto [x, y] = points[2];
    auto &[rx, ry] = points[1];
    rx = 0;
    emit(x + y + ry + points[1].x + Point{2}.y + Point().y);
    const Square square;
    emit(square.sides()), emit(Either{0x4100}.letters[1]), emit(Captures().run(3));

    auto *one = new Noisy(30);
    delete one;
    int *zeros = new int[n](), *some = new int[3]{1, 2};
    emit(zeros[n - 1] + some[1] + some[2]);
    delete[] zeros;
    delete[] some;
    emit((new Left[n])[n - 1].a);
    alignas(Noisy) char room[sizeof(Noisy)];
    Noisy *placed = new (room) Noisy(31);
    placed->~Noisy();
    auto *pooled = new Pooled;
    emit(pooled->n);
    delete pooled;
    return 0;
}
