"""Element types, and the ways in which device code touches one element of each."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Use:
    """A statement that touches `a[i]` and no other memory. `@` stands for a number that makes a name unique."""

    statement: str
    member: str = ""  # that it calls, in the element's struct
    helper: str = ""  # that it calls, at file scope


@dataclass(frozen=True)
class Element:
    type: str
    uses: tuple[Use, ...]
    fields: str = ""  # of a struct that the program defines
    weight: float = 1  # low where the headers are slow to parse


ANY_TYPE = (
    Use("a[i] = T();"),
    Use("T copy@ = a[i];"),
    Use("*(a + i) = T();"),
    Use("{ T &element = a[i]; element = T(); }"),
    Use("clear@(a[i]);", helper="__device__ void clear@(T &element) { element = T(); }"),
    Use("clear@(&a[i]);", helper="template <class U> __device__ void clear@(U *element) { *element = U(); }"),
    Use("load@(a[i]);", helper="__device__ T load@(const T &element) { return element; }"),
    Use("View@{a}[i] = T();", helper="struct View@ { T *at; __device__ T &operator[](int k) { return at[k]; } };"),
    Use("memset(&a[i], 0, sizeof(T));"),
)

ELEMENTS = (
    Element("int", (
        Use("atomicAdd(&a[i], 1);"), Use("atomicCAS(a + i, 0, 1);"), Use("frexpf(1.5f, &a[i]);"), Use("__ldg(&a[i]);"),
        Use('asm volatile("st.u32 [%0], %1;" :: "l"(a + i), "r"(1) : "memory");')), weight=2),
    Element("int", (
        Use("cuda::atomic_ref<int, cuda::thread_scope_device>(a[i]).fetch_add(1);"),
        Use("{ cuda::atomic_ref<int> counter(a[i]); counter.store(1); }")), weight=0.5),
    Element("float", (
        Use("{ float sine; sincosf(1.0f, &sine, &a[i]); }"), Use("{ float cosine; __sincosf(1.0f, a + i, &cosine); }"),
        Use("modff(1.5f, &a[i]);"), Use("__stcs(&a[i], 1.0f);"), Use("a[i] *= 2.0f;")), weight=2),
    Element("float4", (Use("a[i].w = 1.0f;"), Use("a[i] = make_float4(1, 2, 3, 4);"))),
    Element("__half", (Use("a[i] = __float2half(1.0f);"), Use("__half2float(a[i]);"), Use("a[i] += T(1.0f);"))),
    Element("__half2", (Use("a[i] = __hadd2(a[i], a[i]);"), Use("a[i].y = __float2half(1.0f);"),
                        Use("atomicAdd(&a[i], __float2half2_rn(1.0f));"))),
    Element("__nv_bfloat162", (Use("a[i] = __float2bfloat162_rn(1.0f);"), Use("__low2float(a[i]);")), weight=0.5),
    Element("thrust::complex<float>", (Use("a[i] *= T(0, 1);"), Use("a[i].real(1.0f);"), Use("thrust::abs(a[i]);")),
            weight=0.5),
    Element("Particle", (
        Use("a[i].mass = 1.0f;"),
        Use("a[i].push@(1.0f);", "__device__ void push@(float force) { speed += force; }"),
        Use("a[i].energy@();", "__device__ float energy@() const { return mass * speed * speed; }"),
        Use("a[i] += 1.0f;", "__device__ Particle &operator+=(float more) { mass += more; return *this; }"),
        Use("a[i] = 2.0f;", "__device__ Particle &operator=(float value) { speed = value; return *this; }"),
        Use("float value@ = a[i];", "__device__ operator float() const { return mass; }")),
        fields="float mass, speed;", weight=3),
)
