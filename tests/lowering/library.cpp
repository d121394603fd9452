#include <algorithm>
#include <array>
#include <limits>
#include <memory>
#include <optional>
#include <tuple>
#include <typeinfo>
#include <utility>
#include <vector>

extern "C" void emit(long value);

struct Buffer {
    int size;
    Buffer(int rows, int columns) : size(rows * columns)
    {
    }
    Buffer(Buffer &&other) noexcept : size(std::exchange(other.size, 0))
    {
    }
};
struct Releaser {
    void operator()(int *p) const
    {
        emit(*p), delete p;
    }
};

static void show(const std::vector<int> &values)
{
    emit(values.size());
    for (const int value : values)
        emit(value);
}

static std::vector<int> counted(int n)
{
    std::vector<int> values;
    values.reserve(n);
    while (n--)
        values.push_back(n);
    return values;
}

static void vectors()
{
    std::vector<int> zeros(3), sevens(2, 7), listed{4, 5, 6}, copied = listed, part(listed.begin() + 1, listed.end());
    copied[0] = copied.at(1) + copied.back() + *zeros.data();
    sevens.resize(4, 1), zeros.resize(1), part.pop_back(), part.push_back(part.front());
    show(zeros), show(sevens), show(listed), show(copied), show(part);
    zeros = counted(3), std::swap(zeros, sevens), listed.swap(part), copied.assign(2, 9), part = {1};
    show(zeros), show(sevens), show(listed), show(copied), show(part);
    const std::vector<int> moved = std::move(zeros);
    copied.clear();
    emit(zeros.empty() + copied.empty()), emit(moved.end() - moved.begin());
    for (auto at = moved.begin(); at != moved.end(); at++)
        emit(*at);
    std::vector<Buffer> buffers;
    Buffer spare(4, 5);
    emit(buffers.emplace_back(2, 3).size);
    buffers.push_back(std::move(spare));
    emit(buffers[1].size), emit(buffers.begin()->size), emit(spare.size);
    std::vector<std::pair<int, long>> pairs{{1, 2}, {3, 4}};
    for (auto &[key, value] : pairs)
        emit(key * value);
}

static void pointers()
{
    auto owner = std::make_unique<Buffer>(3, 4);
    const std::unique_ptr<Buffer> other = std::move(owner);
    emit(other->size), emit(owner == nullptr), emit(static_cast<bool>(other));
    auto array = std::make_unique<int[]>(5);
    array[2] = 8;
    emit(array[2] + array.get()[4]);
    std::unique_ptr<int, Releaser> custom(new int(11));
    custom.reset(new int(12));
    const auto shared = std::make_shared<Buffer>(6, 7);
    std::shared_ptr<Buffer> again;
    emit(again == nullptr), again = shared;
    emit(again->size + (*shared).size + (shared.get() == again.get()));
}

int main()
{
    int a = 3, b = 9;
    std::swap(a, b);
    emit(std::min(a, b)), emit(std::max(a, 20)), emit(std::clamp(a, 0, 5)), emit(std::numeric_limits<short>::max());
    std::array<int, 3> three{a, b, 1};
    for (int &item : three)
        item++;
    emit(three[1] + three.size() + std::get<0>(three) + three.back());
    for (const int item : {a, b})
        emit(item);
    auto [first, second, third] = std::make_tuple(a, 'x', std::make_pair(b, 2L));
    std::tie(a, b) = third;
    emit(first + second + a * b);
    std::optional<int> maybe;
    emit(maybe.value_or(-1)), maybe = 4, emit(*maybe + maybe.has_value());
    emit(typeid(a) == typeid(const int)), emit(typeid(float) != typeid(double)), emit(typeid(long) == typeid(b));
    vectors();
    pointers();
    return 0;
}
