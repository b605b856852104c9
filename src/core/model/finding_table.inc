// Every finding about a program or its run. A new one is an entry here and the rule that gives it.
// docs/findings.md is written from this table, by `cmake --build build --target findings-page`.
//
// JX_HAZARD(Symbol, id, symptoms, manual, wordings...). Recordings number hazards in this order.
// JX_FINDING(Symbol, id, subject, severity, symptoms, manual, wordings...)
//
// A wording is {variant, message, advice}. The advice is {CUDA, PyTorch, CuPy, nullptr,
// script}, and with() adds {PyCUDA, cuda-python, ONNX Runtime, jetson-utils}. CUDA's serves where
// another is left out. The rule gives the facts in braces.

// clang-format off
JX_HAZARD(HostReadInFlight, "host-read-in-flight", kWrongData,
  "The CPU or a system call reads bytes that a copy or a kernel may still write.",
  {"", "{who} reads {buffer} while {other} may still write it.", kWaitFirst})
JX_HAZARD(HostWriteInFlight, "host-write-in-flight", kWrongData,
  "The CPU or a system call writes bytes that a copy or a kernel may still use.",
  {"", "{who} writes {buffer} while {other} may still use it.", kWaitFirst})
JX_HAZARD(UnorderedStreams, "unordered-streams", kWrongData,
  "Work in two streams shares bytes, one side writes, and nothing orders them. Each side is a kernel, "
  "a copy, a memset, a graph or a `cudaFreeAsync`.",
  {"", "{who} and {other} both use {buffer}, one of them writes it, and nothing orders their streams.",
   with({"To order them without blocking the CPU, call cudaEventRecord after the earlier one, and "
    "cudaStreamWaitEvent before this.",
    "To order them without blocking the CPU, have this line's stream wait for the other with "
    "wait_stream(). If the earlier line's tensor was freed and its memory reused, call "
    "record_stream() on that tensor instead.",
    "To order them without blocking the CPU, have this line's stream wait for the other with "
    "wait_event(other.record()).",
    nullptr, "{stream_wait}"},
    {"To order them without blocking the CPU, record a pycuda.driver.Event() after the earlier "
     "one, and give it to this stream's wait_for_event().",
     "To order them without blocking the CPU, call cudart.cudaEventRecord after the earlier one, "
     "and cudart.cudaStreamWaitEvent before this.",
     "Give the session your own stream, with the CUDA provider's option user_compute_stream, or "
     "call the IOBinding's synchronize_inputs() and synchronize_outputs().",
     "Use one stream for both, or call jetson_utils.cudaDeviceSynchronize() between them."})},
  {"free", "{who} gives {buffer} back to its pool while {other} may still use it.",
   {"Call cudaEventRecord after that use and cudaStreamWaitEvent before this, or free it in the "
    "stream that uses it.",
    "Call record_stream() on the tensor, with the stream that uses it."}})
JX_HAZARD(UseAfterRelease, "use-after-release", kWrongData,
  "In a script, a frame is used after its release, or is released while work holds it.",
  {"", "{who} uses {buffer} after {other} gave it back to its producer.",
   {"Release it only after that use has ended."}},
  {"second", "{who} gives {buffer} back to its producer while {other} may still use it.",
   {"{host_wait} Where the release takes a stream, pass {other_stream} instead."}})
JX_HAZARD(ManagedTouchedWhileBusy, "managed-touched-while-busy", kCrash,
  "Before Thor, the CPU touches managed memory while a kernel may run: any kernel if the memory is "
  "attached globally, or one in the stream that it is attached to.",
  {"", "{who} touches {buffer} while {other} may be running. On every Jetson before Thor that is a "
   "segmentation fault, even if no kernel uses the buffer.",
   {"{host_wait} If the kernel does not use the buffer, attach it to the host or to another stream "
    "beforehand, with cudaStreamAttachMemAsync, and nothing need wait."}})
JX_HAZARD(HostAttachedUsedByGpu, "host-attached-used-by-gpu", kWrongData | kCudaError | kCrash,
  "Before Thor, a kernel is given managed memory that is attached to the host. If the pointer is "
  "part of a structure, `check` is certain once the buffer changes.",
  {"", "{who} uses {buffer} while {other} leaves it attached to the host. On every Jetson before "
   "Thor the result is undefined, with no error.", kAttachGlobally},
  {"second", "{who} attaches {buffer} to the host while {other} may still use it. On every Jetson "
   "before Thor the result is undefined, with no error.", kAttachInOwnStream})
JX_HAZARD(AttachedToAnotherStream, "attached-to-another-stream", kWrongData | kCudaError | kCrash,
  "Before Thor, a kernel is given managed memory that is attached to another stream.",
  {"", "{who} uses {buffer} while {other} leaves it attached to another stream. On every Jetson "
   "before Thor the result is undefined, with no error.", kAttachGlobally},
  {"second", "{who} attaches {buffer} to another stream while {other} may still use it. On every "
   "Jetson before Thor the result is undefined, with no error.", kAttachInOwnStream})
JX_HAZARD(WrongContext, "wrong-context", kWrongData | kCudaError | kCrash,
  "A call mixes a stream, an event, device memory or a thread of different contexts. `check` is "
  "certain if the call failed; CUDA 13 forgives a launch into another context's stream.",
  {"", "{who} mixes contexts: {detail}.",
   with({"Use one context, and make it current on every thread with cuCtxSetCurrent before that "
    "thread's first CUDA call."},
    {"Use one context: import pycuda.autoprimaryctx in place of pycuda.autoinit, and call the "
     "context's push() on every other thread before its first CUDA call."})})
JX_HAZARD(ArrayHandleAsPointer, "array-handle-as-pointer", kWrongData | kCudaError,
  "A copy or a kernel is given the handle of a CUDA array or of an EGL frame's. Inside a "
  "structure, `check` is certain once the kernel faults.",
  {"", "{who} is given the handle of {buffer} as if it were an address.",
   {"In an EGL frame of type ARRAY, pPitch[0] is such a handle. Make a surface object over each "
    "plane, or copy it out with cudaMemcpy2DFromArray."}})
JX_HAZARD(PitchIgnored, "pitch-ignored", kWrongData,
  "In a script, a `flat` access is made to pitched memory.",
  {"", "{who} takes the rows of {buffer} to be {detail} bytes apart, but they may be padded.",
   {"Give a kernel the pitch, and start row y at y * pitch. Copy with cudaMemcpy2D."}})
JX_HAZARD(LateError, "late-error", kWrongData | kCudaError,
  "A call returns a kernel's fault. It names the kernels that nobody had waited for.",
  {"", "The first error was {fault}, returned by {who}. That call only reports it.{detail}", kFindFault},
  {"culprit", "{who} ends in {fault}. Later errors only echo it.",
   {"Mend that kernel. compute-sanitizer finds the line inside it."}},
  {"script", "{who} faults after its launch has returned success. Any later call in its context "
   "may return the error{detail}.", kFindFault})

JX_FINDING(WaitBilledToCopy, "wait-billed-to-copy", Speed, Warning, kWait,
  "A line that copies spends over half of its time waiting for earlier GPU work, and that wait is "
  "at least 1 ms a call and 5% of the run. A sync on a line of its own gets no finding, though its "
  "split is shown. In a script, a call inside a CPU timer waits 1 ms for a kernel from before the "
  "timer.",
  {"", "A CPU timer bills {billed} to {call}, but {wait} of that is waiting for earlier GPU "
   "work{shares}. {ceiling}", kTimeWithEvents},
  {"script", "{who} is inside a CPU timer, and waits for {other}, which was launched before the "
   "timer started.", kTimeWithEvents})
JX_FINDING(CallSplit, "call-split", Speed, Info, 0,
  "In `bench`, the blocking call is not mostly wait. The finding says where its time goes.",
  {"", "A CPU timer bills {billed} to {call}, and {wait} of that is waiting for earlier GPU "
   "work{shares}. {ceiling}"})
JX_FINDING(PageableCopy, "pageable-copy", Speed, Warning, 0,
  "A loop copies 256 KiB or more to or from pageable memory, and the copy itself takes at least "
  "200 us and 10% of the frame. On a Nano or TX2, pinned memory is never advised for a download.",
  {"", kRealCopy,
   with({"Allocate the destination once with cudaMallocHost. cudaMemcpyAsync then returns at once, so "
    "call cudaStreamSynchronize before you read it.",
    "Make the destination once with torch.empty(..., pin_memory=True) and use copy_(). With "
    "non_blocking=True, synchronise the stream before you read it.",
    "Make the destination once with cupyx.empty_pinned() and use get(out=...). With "
    "blocking=False, synchronise the stream before you read it."},
    {"Make the destination once with pycuda.driver.pagelocked_empty(). memcpy_dtoh_async() then "
     "returns at once, so call stream.synchronize() before you read it.",
     "Allocate the destination once with cudart.cudaMallocHost. cudart.cudaMemcpyAsync then "
     "returns at once, so call cudart.cudaStreamSynchronize before you read it.",
     "Keep the output on the GPU with session.io_binding() and bind_output(name, 'cuda'), and "
     "download less of it, such as a mask made by ArgMax in the model.",
     "Have the GPU write an image made once with jetson_utils.cudaAllocMapped(), and view it with "
     "cudaToNumpy(). Call cudaDeviceSynchronize() before you read it."})},
  {"upload", kRealCopy,
   with({"Allocate the source once with cudaMallocHost. cudaMemcpyAsync then reads it later, so wait "
    "for the copy before you write there again.",
    "Fill a tensor made once with pin_memory=True. With non_blocking=True, wait for the copy "
    "before you write there again.",
    "Fill an array made once with cupyx.empty_pinned() and use set(). Synchronise the stream "
    "before you write there again."},
    {"Fill an array made once with pycuda.driver.pagelocked_empty(). memcpy_htod_async() then "
     "reads it later, so call stream.synchronize() before you write there again.",
     "Allocate the source once with cudart.cudaMallocHost. cudart.cudaMemcpyAsync then reads it "
     "later, so wait for the copy before you write there again.",
     "Upload less: give the ONNX model a uint8 input, and let it convert and normalise. An input "
     "that is on the GPU already goes through session.io_binding().",
     "Fill the cudaToNumpy() view of an image made once with jetson_utils.cudaAllocMapped(). Call "
     "cudaDeviceSynchronize() before you write there again."})},
  {"uncached", kRealCopy, kReadManaged,
   "This board's CPU reads page-locked memory uncached, which would cost more than it saves. "})
JX_FINDING(SlowHostRead, "slow-host-read", Speed, Warning, 0,
  "A line of a loop spends at least 100 us and 10% of the frame on page faults in managed memory. "
  "On a Nano or TX2 it is also given by rule, where the loop's result may be in pinned or mapped "
  "memory. In `bench`, the CPU takes longer to read a strategy's result than the GPU took to "
  "deliver it, and over three times as long as for the winner.",
  {"", "This board's CPU reads pinned and mapped memory uncached, which can be 7 to 12 times "
   "slower. {detail} The read itself was not timed.", kReadManaged,
   "If the CPU reads all of it, download to ordinary memory. Or: "},
  {"faults", "{line} uses managed memory where the GPU left it. Of its {cpu} a frame, about {faults} "
   "goes on page faults that bring the data over.",
   {"Copy the result to pinned memory with cudaMemcpyAsync, or call cudaMemPrefetchAsync to the CPU. "
    "Synchronise the stream before you read it."}})
JX_FINDING(ManySmallCopies, "many-small-copies", Speed, Warning, 0,
  "One line makes 20 or more copies a frame, of up to 4 KiB each, and they take at least 5% of the "
  "frame.",
  {"", "{line} makes {copies:.0f} copies of {size} a frame. Each takes only {each}, and together "
   "they take {all}.",
   with({"Gather the values in one buffer and copy it once.",
    "Move the whole tensor once with .cpu() or .tolist(), and index it there.",
    "Move the whole array once with .get(), and index it there."},
    {"Gather the values in one array and copy it with one pycuda.driver.memcpy_dtoh() or "
     "memcpy_htod().",
     "Gather the values in one buffer and copy it with one cudart.cudaMemcpyAsync.",
     "ONNX Runtime copies round each node that it runs on the CPU. "
     "SessionOptions.log_severity_level = 1 lists them; replace those operators in the model."})})
JX_FINDING(AllocationInLoop, "allocation-in-loop", Speed, Warning, kWait,
  "A line allocates or frees in at least every other frame, which takes at least 50 us and 2% of "
  "the frame. In a script, a `free` in a loop may wait 1 ms for a kernel.",
  {"", "{line} allocates or frees in the loop, for {all} a frame, of which {wait} is waiting for "
   "the device's other work.",
   with({"Call cudaMalloc before the loop and cudaFree after it, and reuse the buffer.",
    "Leave freed memory with the caching allocator: do not call torch.cuda.empty_cache() or make "
    "new pinned tensors in the loop.",
    "Leave freed memory with the pool: do not call free_all_blocks() or turn the pool off."},
    {"Call pycuda.driver.mem_alloc() and pagelocked_empty() before the loop, and keep what they "
     "return: a buffer is freed with its last reference.",
     "Call cudart.cudaMalloc before the loop and cudart.cudaFree after it, and reuse the buffer.",
     "Make the InferenceSession once, and bind each OrtValue once with session.io_binding(). "
     "Refill an input with update_inplace().",
     "Make each image once with jetson_utils.cudaAllocMapped(), and fill its cudaToNumpy() view: "
     "cudaFromNumpy() allocates at every call."})},
  {"script", "{who} is in a loop, and cudaFree may wait for all the device's work, such as {other}.",
   {"Allocate once, before the loop."}})
JX_FINDING(DeviceWideSync, "device-wide-sync", Speed, Warning, kWait,
  "A loop synchronises the whole device, and once its own work is done goes on waiting for another "
  "thread's, for at least 1 ms and 5% of the frame. In a script, a device sync waits 1 ms for "
  "another thread's kernel.",
  {"", "{line} synchronises the whole device, from {library}. Once its own work is done it waits "
   "{wait} more a call, for thread {thread}'s{shares}.",
   with({"Use cudaStreamSynchronize on a non-blocking stream of this thread's own, and on any other "
    "whose result it needs.",
    "Give this thread a torch.cuda.Stream() and call its synchronize(), not torch.cuda.synchronize().",
    "Give this thread a cupy.cuda.Stream(non_blocking=True) and call its synchronize()."},
    {"Give this thread a pycuda.driver.Stream() and call its synchronize(), not "
     "Context.synchronize().",
     "Use cudart.cudaStreamSynchronize on a non-blocking stream of this thread's own, and on any "
     "other whose result it needs.",
     nullptr,
     "Give this thread a stream from jetson_utils.cudaStreamCreate(), pass it to each call as "
     "stream=, and wait with cudaStreamSynchronize()."})},
  {"script", "{who} also waits for another thread's work: {other}.",
   {"Synchronise only the streams whose results this thread needs."}})
JX_FINDING(SpinWait, "spin-wait", Speed, Warning, 0,
  "A line waits for at least 8 ms a call and half of the frame, and keeps a core busy for four "
  "fifths of that time.",
  {"", "{line} {spins} while it waits, and burns {cpu} of CPU time a call.",
   with({"Call cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync) at the start, or wait on an event "
    "made with cudaEventBlockingSync.",
    "Before this line, record a torch.cuda.Event(blocking=True) and call its synchronize().",
    "Before this line, record a cupy.cuda.Event(block=True) and call its synchronize()."},
    {"Before this line, record a pycuda.driver.Event(event_flags.BLOCKING_SYNC) and call its "
     "synchronize().",
     "Call cudart.cudaSetDeviceFlags(cudart.cudaDeviceScheduleBlockingSync) at the start, or wait "
     "on an event made with cudart.cudaEventBlockingSync."}),
   "", " That frees the core and adds a wake-up to each frame; 'jetson-xfer bench --wait block' "
   "measures it."})
JX_FINDING(CpuBound, "cpu-bound", Speed, Warning, 0,
  "The CPU is a loop's limit, and computes for at least 1 ms and 30% of the frame. The finding "
  "names the costliest line, and any other that takes 20%. Sleeping, launching and making many "
  "small calls do not count as computing. Where there are no samples, it names the call before a "
  "stretch that takes half of the frame.",
  {"line", "{line} computes on the CPU for {cpu} a frame, which is {share:.0f}% of it.",
   with({"Do that work in a kernel, after the upload or before the download, or move it to another thread.",
    "Do that work with torch on the GPU: upload the raw frame and convert it there, and reduce a "
    "result before .cpu(). If it cannot move, such as decoding, give it another thread.",
    "Do that work with cupy on the GPU: upload the raw frame and convert it there, and reduce a "
    "result before .get(). If it cannot move, such as decoding, give it another thread."},
    {"Do that work on the GPU, in the model itself or in a pycuda.compiler.SourceModule kernel. If "
     "it cannot move, such as decoding, give it another thread.",
     nullptr,
     "Move that work into the ONNX model, such as a Cast and normalisation at its start or ArgMax "
     "at its end. If it cannot move, such as decoding, give it another thread.",
     "Do that work on the GPU with jetson_utils.cudaResize(), cudaCrop(), cudaConvertColor() or "
     "cudaNormalize(). If it cannot move, give it another thread."}),
   "", " Keep the steps in order: an argmax before a resize changes the mask."},
  {"", "Neither the GPU nor a copy is the limit. After {line} the CPU computes for {cpu} a frame, "
   "with no CUDA call.",
   {"Profile that CPU code, or do its work on the GPU before the download. Keep its order: argmax "
    "before a resize gives another mask."}})
JX_FINDING(SlowStage, "slow-stage", Speed, Warning, 0,
  "A loop sleeps for at least 10% of its frame until another thread wakes it. That thread, or one "
  "up to two hand-overs behind it, is busy 80% of the time.",
  {"", "The loop at {loop} sleeps for {starved} a frame, waiting for a thread that is busy "
   "{busy:.0f}% of the time. That thread spends {cost} a frame at {line}.",
   {"A faster GPU or copy will not help. Make that line faster, do its work on the GPU or in a "
    "hardware decoder, or share it among more threads."}})
JX_FINDING(SlowFrames, "slow-frames", Speed, Warning, 0,
  "Late frames cost a loop at least 5% of its time. A frame is late if it takes 1.5 times the "
  "median, and at least 1 ms more. There must be three such frames, or 250 ms of lateness in all.",
  {"", "{late} of {frames} frames {were} late, against a usual {usual}, which takes the rate from "
   "{without} to {fps}. In a late frame {line} takes {more} longer, {doing}.",
   {"Look for what that line does only now and then, such as allocating, writing a file or tuning "
    "for a new size. Do it before the loop, or in another thread.",
    "Look for what that line does only now and then. With torch.backends.cudnn.benchmark or "
    "torch.compile, each new shape is tuned or compiled anew: pad inputs to a few shapes, and warm "
    "those up. Give writing and logging another thread."}},
  {"gpu", "{late} of {frames} frames {were} late, against a usual {usual}, which takes the rate "
   "from {without} to {fps}. In a late frame {line} gives the GPU {more} more work, which {waiter} "
   "waits for.",
   {"If that work comes only in some frames, or grows with the scene, cap it or spread it over "
    "several frames. If the same kernels are just slower then, look for a clock that drops."}})
JX_FINDING(SharedStream, "shared-stream", Speed, Warning, 0,
  "A loop waits for at least 1 ms and 10% of its frame because another loop's work is ahead of its "
  "own in the same stream.",
  {"", "{line} waits {wait} a frame for the work of another thread's loop, at {other}, which is "
   "ahead of its own in the same stream.",
   with({"Give each thread a stream made with cudaStreamNonBlocking. Where one uses the other's result, "
    "order them with cudaEventRecord and cudaStreamWaitEvent.",
    "Run each thread's loop under torch.cuda.stream() with a torch.cuda.Stream() of its own. Where "
    "one uses the other's tensor, call wait_stream() and record_stream().",
    "Run each thread's loop under a cupy.cuda.Stream(non_blocking=True) of its own. Where one uses "
    "the other's array, order them with wait_event()."},
    {"Give each thread a pycuda.driver.Stream() of its own. Where one uses the other's result, "
     "order them with an Event and wait_for_event().",
     "Give each thread a stream from "
     "cudart.cudaStreamCreateWithFlags(cudart.cudaStreamNonBlocking). Where one uses the other's "
     "result, order them with cudart.cudaStreamWaitEvent.",
     "Give each thread an InferenceSession of its own, and no user_compute_stream that they share.",
     "Give each thread a stream from jetson_utils.cudaStreamCreate(), and pass it to each call as "
     "stream=."}),
   "", " Kernels that each fill the GPU will still take turns."})
JX_FINDING(SharedGpu, "shared-gpu", Speed, Warning, 0,
  "Another process is using CUDA, the loop waits for at least 20% of its frame, and it loses as "
  "much to pauses of 500 us or more, between its kernels or inside them. Under the proxy it is "
  "enough that the frame's work starts late by 500 us and 2% of the frame. In `bench`, it is "
  "enough that such a process ran. A process in another container cannot be seen.",
  {"", "The GPU is shared with {others}. Of the {wait} a frame that the loop waits, mostly at "
   "{line}, {lost} is pauses in its own work, which fits the other's turns.",
   {"Processes take turns on a GPU. Stop the other to confirm it. To overlap the two, run both in "
    "one process, with a stream each."}},
  {"bench", "While we measured, {others} also used CUDA.",
   {"Processes take turns on a GPU, so any figure here may hold another's work. Stop it and measure "
    "again."}})
JX_FINDING(LaunchBound, "launch-bound", Speed, Warning, 0,
  "A loop makes at least 50 launches a frame, making them takes over half of the frame, and the "
  "GPU is idle for 30% of it. The proxy cannot time that idleness, and asks instead that the loop "
  "wait for under 10% of the frame.",
  {"", "{gpu}: the CPU spends {cpu} a frame making {launches:.0f} "
   "launches. Tracing adds a little to each.",
   with({"Capture the frame once with cudaStreamBeginCapture and replay it with cudaGraphLaunch, or "
    "fuse the kernels.",
    "Replay the frame with torch.cuda.CUDAGraph, or fuse it with torch.compile.",
    "Capture the frame with Stream.begin_capture() and replay it, or fuse it with cupy.fuse."},
    {"PyCUDA has no graphs. Capture the frame once with cuda-python's cudaStreamBeginCapture on "
     "stream.handle, and replay it with cudaGraphLaunch.",
     "Capture the frame once with cudart.cudaStreamBeginCapture and replay it with "
     "cudart.cudaGraphLaunch, or fuse the kernels.",
     "Set the CUDA provider's option enable_cuda_graph, with every input and output bound to fixed "
     "GPU memory by session.io_binding()."})})
JX_FINDING(GpuSaturated, "gpu-saturated", Speed, Warning, 0,
  "Kernels from two or more streams run for 90% of a loop's time, and each of them is large enough "
  "to fill the GPU.",
  {"", "The GPU is busy {busy:.0f}% of the time, with kernels from {streams} streams that each fill it.",
   {"More streams or threads will not help. Give it less work: a smaller input or model, or lower "
    "precision."}})
JX_FINDING(SlowerAfterIdle, "slower-after-idle", Speed, Warning, 0,
  "The program runs its kernels both in short bursts and in a stretch of over 100 ms, and in the "
  "bursts they take at least 20% and 100 us longer.",
  {"", kSlowerAfterPause, {"An idle GPU lowers its clock. Lock it with '{lock}', at a cost in power."}},
  {"clock held", kSlowerAfterPause,
   {"The GPU clock did not drop in our samples, so the memory clock, cold caches or the data may "
    "be the cause. To rule clocks out, lock them with '{lock}'."}})
JX_FINDING(WarmUp, "warm-up", Speed, Warning, 0,
  "There are fewer than ten steady frames.",
  {"", "Too few frames to judge: the first took {first}, and the {steady} after it took {each} each.",
   kRunLonger},
  {"no loop", "Too few frames to judge: no line repeats as a frame loop, so these figures include "
   "start-up.", kRunLonger},
  {"one pass", "There is no frame loop, so these figures are of the one pass that follows the "
   "program's set-up or warm-up.", kRunLonger})

JX_FINDING(ProgramFailed, "program-failed", Run, Error, 0,
  "The program exited with a status other than 0, or was ended by a signal that was not ours.",
  {"", "The program exited with status {status}."},
  {"signal", "The program was ended by signal {signal} ({name})."})
JX_FINDING(NothingRecorded, "nothing-recorded", Run, Error, 0,
  "The program made no call that could be traced or checked. The advice says why.",
  {"", "Nothing was recorded.", {"{why}"}},
  {"check", "Nothing was checked.", {"{why}"}},
  {"no call", "No CUDA call that can block was recorded."},
  {"skipped", "No CUDA call that can block came after --skip."})
JX_FINDING(Incomplete, "incomplete", Run, Error, 0,
  "Part of the run is missing, or could not be checked.",
  {"", "A process crashed, was killed, called _exit or is still running, so up to its last second "
   "is missing."},
  {"truncated", "The recording is truncated. This is what it holds."},
  {"unread", "The analysis was interrupted. This is what it had read."},
  {"killed", "{who} used CUDA, and {was} killed, crashed or called exec before we stopped, so up to "
   "the last second is missing."},
  {"still running", "{who} used CUDA, and {was} still running when we stopped watching.",
   {"We cannot stop a process that is another user's, stuck in the driver, or not the program's "
    "descendant."}},
  {"cut off", "The last {length} of calls are left out: the process ended before the GPU's records "
   "of them were written.", {"Have the program catch SIGINT or KeyboardInterrupt, and end normally."}},
  {"newer", "This jetson-xfer skipped {records} of a kind that it does not know, which may be hazards.",
   {"Update it."}},
  {"bypassed", "Some CUDA calls may have bypassed our library. {why}",
   {"Name that process directly, or choose another way in with --inject."}},
  {"no parameters", "No kernel's parameters could be found, so only copies were checked."},
  {"no guard", "None of the buffers could be guarded, so no load or store was checked."},
  {"refused", "Some held pages could not be protected. The system refused, or the held pages were in "
   "too many separate places at once."},
  {"no shim", "A process lacked our preloaded shim, so none of its pages was guarded.",
   {"Something reset LD_PRELOAD on the way to it. Check that process directly."}})
JX_FINDING(RecordsLost, "records-lost", Run, Error, 0,
  "Records were dropped. With over 1% of them lost, `trace` gives no advice.",
  {"", "{records} of GPU work {were} lost, so some waiting may be shown as overhead.",
   {"A profiler that the program starts itself, such as torch.profiler, takes them away. Add "
    "--inject proxy, which leaves CUPTI to the program."}},
  {"detached", "The program shut CUPTI down, and nothing after that was checked.",
   {"Add --inject proxy, which leaves CUPTI to the program."}},
  {"unwritten", "The records could not all be written.", {"TMPDIR names the place for them."}},
  {"unwritable", "The records of {who} could not all be written: {cause}. The program ran on, and "
   "this is what came before.", {"They go through the temporary folder, which TMPDIR names."}})
JX_FINDING(NotFollowed, "not-followed", Run, Warning, 0,
  "A process outlived the program, and had not used CUDA when we stopped watching.",
  {"", "{who} outlived the program without using CUDA, and {was} not followed.",
   {"With --seconds, a process has until that time is up to start CUDA."}})
JX_FINDING(FrameEndNotFound, "frame-end-not-found", Run, Warning, 0,
  "No loop reached the line or NVTX range given to --frame-end as many as three times.",
  {"", "No loop comes back to '{end}', so frames are counted as they are without --frame-end.",
   {"Name an NVTX range, or as FILE:LINE one of several lines in the loop that call CUDA."}})
JX_FINDING(OwnProfiler, "own-profiler", Run, Warning, 0,
  "The program asked for CUPTI, which takes one client, while we had it.",
  {"", "The program started a profiler of its own, such as torch.profiler. CUPTI takes one client, "
   "so that profiler has lost the GPU's events.",
   {"Add --inject proxy, which leaves CUPTI to the program."}})
JX_FINDING(UnknownCalls, "unknown-calls", Run, Info, 0,
  "A traced program gave a stream or an event to a driver function that this release does not know.",
  {"", "The program made {calls} with a stream or an event that we do not know, so a wait for that "
   "work may be shown as overhead.", {"A later release may know more of this driver."}})
JX_FINDING(RecordsSkipped, "records-skipped", Run, Info, 0,
  "A later release wrote the trace's recording, with kinds of record that this one does not know.",
  {"", "This jetson-xfer skipped {records} of a kind that it does not know.",
   {"A later release may find more in this recording."}})
JX_FINDING(UnknownPython, "unknown-python", Run, Info, 0,
  "The program's Python is one whose stack we cannot read.",
  {"", "We cannot read the stack of this Python {version}, so native frames stand in for its lines.",
   {"The usual builds of CPython 3.6 to 3.14 are read."}})

JX_FINDING(LowPowerMode, "power-mode", Machine, Warning, 0,
  "A program was traced on a board that has a faster power mode.",
  {"", "The board is in power mode {mode}, which holds its clocks or cores below those of {fastest}.",
   {"If its supply and cooling allow, change it with 'sudo nvpmodel -m {number}'."}})
JX_FINDING(ClocksUnlocked, "clocks-not-locked", Machine, Warning, 0,
  "A program was traced on a board whose clocks follow the load.",
  {"", "The board's clocks are not locked, so a light load runs at a low clock.", {"{remedy}"}})
JX_FINDING(ClocksMoved, "clocks-moved", Machine, Warning, 0,
  "The 5th percentile of the GPU, CPU or memory clock is over 5% below the 95th.",
  {"", "Clocks moved during the run, so its timings mix speeds: {clocks}.", {"{remedy}"}})
JX_FINDING(Throttled, "throttled", Machine, Warning, 0,
  "A cooling device or NVML said that a clock was being held down.",
  {"", "The machine was throttled during the run, by {causes}{heat}.", {"{remedy}"}})
JX_FINDING(TemperatureMoved, "temperature-moved", Machine, Warning, 0,
  "The hottest sensor moved by 10 C.",
  {"", "The temperature moved between {low} and {high} C during the run.",
   {"A longer one may be throttled. For figures that last, warm it up first and run again."}})
JX_FINDING(OverCurrent, "over-current", Machine, Warning, 0,
  "An Orin or Thor slowed itself because it drew too much current.",
  {"", "The board slowed itself {times} during the run, because it drew too much current.", {"{remedy}"}})
// clang-format on

#undef JX_HAZARD
#undef JX_FINDING
