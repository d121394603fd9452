// NCCL: counts are in elements. A buffer that only the root uses has no sure extent on this rank.
namespace cuvet
{
namespace collective
{

struct Communicator {
    long ranks;
};

inline long bytes_of(Size count, int type)
{
    enum : long { TWO = 1 << 6 | 1 << 9, FOUR = 1 << 2 | 1 << 3 | 1 << 7, EIGHT = 1 << 4 | 1 << 5 | 1 << 8 };
    if (!__cuvet_is_constant(type))
        return __cuvet_any();
    const long bit = 1L << type;
    return long(count) * (bit & TWO ? 2 : bit & FOUR ? 4 : bit & EIGHT ? 8 : 1);
}

template <class Handle> Handle new_communicator(int ranks)
{
    return static_cast<Handle>(static_cast<void *>(new_record(Communicator{ranks})));
}

template <class Handle> long ranks_of(Handle handle)
{
    return static_cast<Communicator *>(static_cast<void *>(handle))->ranks;
}

template <class Status, class Handle, class Id>
CUVET_MODEL("ncclCommInitRank")
Status join(Handle *handle, int ranks, Id, int)
{
    *handle = new_communicator<Handle>(ranks);
    return Status();
}

template <class Status, class Handle>
CUVET_MODEL("ncclCommInitAll")
Status join_all(Handle *handles, int ranks, const int *)
{
    const Handle shared = new_communicator<Handle>(ranks);
    for (int rank = 0; rank < ranks; rank++)
        handles[rank] = shared;
    return Status();
}

template <class Status, class Type, class Op, class Handle, class Stream>
CUVET_MODEL("ncclAllReduce")
Status reduce_all(const void *sent, void *received, Size count, Type type, Op, Handle, Stream)
{
    __cuvet_device_read(sent, bytes_of(count, type), "sendbuff");
    __cuvet_device_write(received, bytes_of(count, type), "recvbuff");
    return Status();
}

template <class Status, class Type, class Op, class Handle, class Stream>
CUVET_MODEL("ncclReduce")
Status reduce(const void *sent, void *received, Size count, Type type, Op, int, Handle, Stream)
{
    __cuvet_device_read(sent, bytes_of(count, type), "sendbuff");
    __cuvet_device_write(received, __cuvet_any() ? bytes_of(count, type) : 0, "recvbuff");
    return Status();
}

template <class Status, class Type, class Handle, class Stream>
CUVET_MODEL("ncclBroadcast")
Status broadcast(const void *, void *received, Size count, Type type, int, Handle, Stream)
{
    __cuvet_device_write(received, bytes_of(count, type), "recvbuff");
    return Status();
}

template <class Status, class Type, class Op, class Handle, class Stream>
CUVET_MODEL("ncclReduceScatter")
Status scatter(const void *sent, void *received, Size count, Type type, Op, Handle handle, Stream)
{
    __cuvet_device_read(sent, bytes_of(count, type) * ranks_of(handle), "sendbuff");
    __cuvet_device_write(received, bytes_of(count, type), "recvbuff");
    return Status();
}

template <class Status, class Type, class Handle, class Stream>
CUVET_MODEL("ncclAllGather")
Status gather(const void *sent, void *received, Size count, Type type, Handle handle, Stream)
{
    __cuvet_device_read(sent, bytes_of(count, type), "sendbuff");
    __cuvet_device_write(received, bytes_of(count, type) * ranks_of(handle), "recvbuff");
    return Status();
}

template <class Status, class Type, class Handle, class Stream>
CUVET_MODEL("ncclSend")
Status send(const void *sent, Size count, Type type, int, Handle, Stream)
{
    __cuvet_device_read(sent, bytes_of(count, type), "sendbuff");
    return Status();
}

template <class Status, class Type, class Handle, class Stream>
CUVET_MODEL("ncclRecv ncclBcast")
Status receive(void *received, Size count, Type type, int, Handle, Stream)
{
    __cuvet_device_write(received, bytes_of(count, type), "recvbuff");
    return Status();
}

} // namespace collective
} // namespace cuvet
