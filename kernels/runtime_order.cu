// Holds one stream back before the earlier work of a race, and sees whether the later work waits for it.
#include "probe_order.cuh"
#include "runtime.cuh"

#include <unistd.h>

namespace cuvet
{

enum { DELAY_MICROSECONDS = 1500000, POLL_MICROSECONDS = 200 };

static thread_local int roles; // whose turn has come, of the place that is running
static long long visits[2];
static cudaEvent_t delay_ended; // null until the earlier work has been enqueued

static void delay(void *)
{
    usleep(DELAY_MICROSECONDS);
}

bool watches_order()
{
    return setting("CUVET_PROBE_EARLIER_VISIT", 0) > 0;
}

static bool is_pending(cudaEvent_t event)
{
    const cudaError_t status = cudaEventQuery(event);
    if (status == cudaErrorNotReady)
        __real_cudaGetLastError();
    return status == cudaErrorNotReady;
}

static void judge_host(const char *what)
{
    if (!delay_ended)
        return;
    report_reached();
    if (is_pending(delay_ended))
        report_fault("the host %s while the earlier work, whose stream was held back, had not begun", what);
}

void enter_place(int role)
{
    const bool is_earlier = role & EARLIER && ++visits[0] == setting("CUVET_PROBE_EARLIER_VISIT", 0);
    const bool is_later = role & LATER && ++visits[1] == setting("CUVET_PROBE_LATER_VISIT", 0);
    roles = (is_earlier ? EARLIER : 0) | (is_later ? LATER : 0);
    if (role & LATER_ON_HOST)
        judge_host("made the call");
}

void leave_place()
{
    roles = 0;
}

void observe_host_access(Address address, size_t size_bytes)
{
    Region region;
    const long long offset = setting("CUVET_PROBE_OFFSET", -1);
    if (offset < 0 || !host_region_at(address, &region) || region.base + offset - address < size_bytes)
        judge_host("accessed the buffer");
}

static bool is_captured(cudaStream_t stream)
{
    cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
    if (cudaStreamIsCapturing(stream, &capture) == cudaSuccess && capture == cudaStreamCaptureStatusNone)
        return false;
    report_doubt("the work is captured in a graph, which the probe does not delay");
    return true;
}

void before_work(cudaStream_t stream)
{
    if (!(roles & EARLIER) || is_captured(stream))
        return;
    roles &= ~EARLIER;
    cudaLaunchHostFunc(stream, delay, nullptr);
    cudaEventCreateWithFlags(&delay_ended, cudaEventDisableTiming);
    cudaEventRecord(delay_ended, stream);
}

void after_work(cudaStream_t stream)
{
    cudaEvent_t ended;
    if (!(roles & LATER) || !delay_ended || is_captured(stream))
        return;
    report_reached();
    cudaEventCreateWithFlags(&ended, cudaEventDisableTiming);
    cudaEventRecord(ended, stream);
    while (is_pending(ended))
        usleep(POLL_MICROSECONDS);
    if (is_pending(delay_ended))
        report_fault("the later work ended while the earlier work, whose stream was held back, had not begun");
    cudaEventDestroy(ended);
}

} // namespace cuvet
