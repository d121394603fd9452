// cuRAND's host calls. A generator fills device memory, unless it was made for the host.
namespace cuvet
{
namespace random
{

enum { LENGTH_NOT_MULTIPLE = 105, DEFAULT = 100, MRG32K3A = 121 };

struct Generator {
    int type, is_on_device;
};

template <class Handle> Generator &generator_of(Handle handle)
{
    return *static_cast<Generator *>(static_cast<void *>(handle));
}

template <class Status, class Handle, class Type>
CUVET_MODEL("curandCreateGenerator")
Status create(Handle *handle, Type type)
{
    *handle = static_cast<Handle>(static_cast<void *>(new_record(Generator{type, true})));
    return Status();
}

template <class Status, class... Arguments>
CUVET_MODEL("curandSetPseudoRandomGeneratorSeed curandSetGeneratorOffset curandSetStream curandDestroyGenerator")
Status keep_generator(Arguments...)
{
    return Status();
}

template <class Status, class Handle, class T, class... Parameters>
CUVET_MODEL("curandGenerate curandGenerateLongLong curandGenerateUniform curandGenerateUniformDouble "
            "curandGeneratePoisson")
Status generate(Handle handle, T *output, Size count, Parameters...)
{
    if (__cuvet_is_constant(generator_of(handle).is_on_device))
        __cuvet_device_write(output, long(count * sizeof(T)), "the output");
    else
        __cuvet_either_write(output, long(count * sizeof(T)), "the output");
    return Status();
}

// XORWOW, which is the default, and MRG32k3a make normal numbers in pairs.
template <class Status, class Handle, class T>
CUVET_MODEL("curandGenerateNormal curandGenerateNormalDouble curandGenerateLogNormal curandGenerateLogNormalDouble")
Status generate_pairs(Handle handle, T *output, Size count, T, T)
{
    const int type = generator_of(handle).type;
    const bool makes_pairs = __cuvet_is_constant(type) && type >= DEFAULT && type <= MRG32K3A;
    CUVET_DEMAND(!makes_pairs || count % 2 == 0, LENGTH_NOT_MULTIPLE, "is asked for # numbers, but makes them in pairs",
                 long(count), 0, "round the count and the buffer up to an even number");
    return generate<Status>(handle, output, count);
}

} // namespace random
} // namespace cuvet
