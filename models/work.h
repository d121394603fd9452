// What the models of host libraries are written over. The engine gives these their meaning, in engine/api/work.c.

// Returns `status` from the model unless the condition holds. Each '#' in `why` stands for the next of the two values.
#define CUVET_DEMAND(holds, status, why, first, second, advice)                         \
    do {                                                                                \
        const int is_noticed = __cuvet_refuse_if(!(holds), why, first, second, advice); \
        if (!(holds))                                                                   \
            return Status(is_noticed * (status));                                       \
    } while (0)

namespace cuvet
{

extern "C" {
// The library has the device use that many bytes there, or reads them itself. `operand` is what its manual calls them.
void __cuvet_device_read(const void *address, long bytes, const char *operand);
void __cuvet_device_write(void *address, long bytes, const char *operand);
void __cuvet_host_read(const void *address, long bytes, const char *operand);
// The same for memory that may be on either side.
void __cuvet_either_read(const void *address, long bytes, const char *operand);
void __cuvet_either_write(void *address, long bytes, const char *operand);
// Gives 1 where the program gets the error.
int __cuvet_refuse_if(bool condition, const char *why, long first, long second, const char *advice);
bool __cuvet_is_constant(long value);
// These look at memory on either side, and are no access. The first is false unless the number is known.
bool __cuvet_is_nonzero(const void *real, long bytes);
void *__cuvet_pointer_in(const void *array, long index);
// Memory for what a handle stands for, and such a handle as an int.
void *__cuvet_new_record(Size bytes);
int __cuvet_number_of(void *record);
void *__cuvet_record_of(int number);
}

template <class Record> Record *new_record(const Record &contents)
{
    Record *record = static_cast<Record *>(__cuvet_new_record(sizeof(Record)));
    *record = contents;
    return record;
}

// The bytes of one element of a cudaDataType. Types that pack several into a byte count as 0, so nothing is said of
// them.
inline long type_bytes(int type)
{
    enum : long {
        ONE = 1 << 3 | 1 << 8 | 1 << 28 | 1 << 29 | 1 << 30,
        TWO = 1 << 2 | 1 << 7 | 1 << 9 | 1 << 14 | 1 << 20 | 1 << 22,
        FOUR = 1 << 0 | 1 << 6 | 1 << 10 | 1 << 12 | 1 << 15 | 1 << 21 | 1 << 23,
        EIGHT = 1 << 1 | 1 << 4 | 1 << 11 | 1 << 13 | 1 << 24 | 1 << 26,
        SIXTEEN = 1 << 5 | 1 << 25 | 1 << 27,
    };
    if (!__cuvet_is_constant(type) || type < 0)
        return __cuvet_any() & 15;
    const long bit = type < 32 ? 1L << type : 0;
    return bit & ONE ? 1 : bit & TWO ? 2 : bit & FOUR ? 4 : bit & EIGHT ? 8 : bit & SIXTEEN ? 16 : 0;
}

// The elements from the first of a column-major matrix to its last, or of several that are `stride` apart.
inline long matrix_extent(long rows, long columns, long leading, long count = 1, long stride = 0)
{
    return rows > 0 && columns > 0 && count > 0 ? (count - 1) * stride + (columns - 1) * leading + rows : 0;
}

inline long vector_extent(long count, long step)
{
    return matrix_extent(1, count, step < 0 ? -step : step);
}

} // namespace cuvet
