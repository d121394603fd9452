"""The ways in which a program comes by the buffer `d` of `COUNT` elements, and those in which it may lose it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Buffer:
    acquire: str
    events: tuple[str, ...]  # each may happen any number of times without undefined behaviour on the host
    variables: tuple[tuple[str, str], ...] = ()  # types and names
    above: str = ""
    weight: float = 1


ALLOCATE = "cudaMalloc(&d, COUNT * sizeof(T));\ncudaMemset(d, 0, COUNT * sizeof(T));"
REGISTER = "cudaHostRegister(HOST, COUNT * sizeof(T), cudaHostRegisterMapped);\ncudaHostGetDevicePointer(&d, HOST, 0);"
RESET = "cudaDeviceReset();"

BUFFERS = (
    Buffer(ALLOCATE, ("cudaFree(d);", "cudaFree(d);", RESET), weight=4),
    Buffer(ALLOCATE.replace("cudaMalloc", "cudaMallocManaged"), ("cudaFree(d);", RESET)),
    Buffer(ALLOCATE + "\nowner = std::shared_ptr<T>(d, [](T *held) { cudaFree(held); });",
           ("owner.reset();", "owner = nullptr;", "keeper = owner;", "keeper = std::move(owner);",
            "{ std::shared_ptr<T> copy = owner; }", "{ std::shared_ptr<T> last = std::move(owner); }"),
           (("std::shared_ptr<T>", "owner"), ("std::shared_ptr<T>", "keeper"))),
    Buffer(ALLOCATE + "\nowner.reset(d);",
           ("owner.reset();", "owner.release();", "{ auto last = std::move(owner); }", RESET),
           (("std::unique_ptr<T, Deleter>", "owner"),),
           "struct Deleter { void operator()(T *held) const { cudaFree(held); } };"),
    Buffer(ALLOCATE + "\nowner = new Holder(d);", ("delete owner;\nowner = nullptr;",), (("Resource *", "owner"),),
           "struct Resource { virtual ~Resource() {} };\n"
           "struct Holder : Resource { T *held; Holder(T *held) : held(held) {} ~Holder() { cudaFree(held); } };"),
    Buffer("owner = (T *)calloc(COUNT, sizeof(T));\n" + REGISTER.replace("HOST", "owner"),
           ("owner = (T *)realloc(owner, 9000 * sizeof(T));", "free(owner);\nowner = nullptr;",
            "cudaHostUnregister(d);"), (("T *", "owner"),)),
    Buffer("owner = std::vector<T>(COUNT);\n" + REGISTER.replace("HOST", "owner.data()"),
           ("owner.reserve(9000);", "owner.resize(9000);", "owner.reserve(1);", "std::vector<T>().swap(owner);"),
           (("std::vector<T>", "owner"),)),
    Buffer("owner = thrust::device_vector<T>(COUNT);\nd = thrust::raw_pointer_cast(owner.data());",
           ("owner.resize(9000);", "owner.reserve(9000);", "owner.reserve(1);"),
           (("thrust::device_vector<T>", "owner"),), weight=0.3),
)
