// Every change that `trace` predicts a rate for. A new one is an entry here and its offer.
// The end of docs/findings.md is written from this table, as the rest is from finding_table.inc.
//
// JX_CHANGE(Symbol, id, is a what-if, manual, wordings...)
// JX_REMARK(Symbol, text)
//
// A wording is {variant, what, hazard, examples}. The examples are {CUDA, PyTorch, CuPy}, and
// with() adds {PyCUDA, cuda-python, ONNX Runtime, jetson-utils}. CUDA's must compile with 10.2.

// clang-format off
JX_CHANGE(Overlap, "overlap", false,
  "The loop waits for each frame's own result. Uploads and the result go through pinned buffers "
  "without blocking, in the same stream, and the loop waits for the frame before.",
  {"", "wait for the previous frame's result at {line}, not this one's",
   "Adds one frame of latency, and is wrong if a frame needs the result of the one before. Use two "
   "of each host buffer by turns, or a frame is overwritten while it is in flight.",
   with({"cudaMemcpyAsync(pinned[i % 2], result, bytes, cudaMemcpyDeviceToHost, stream);\n"
    "cudaEventRecord(done[i % 2], stream);\n"
    "if (i > 0) { cudaEventSynchronize(done[1 - i % 2]); use(pinned[1 - i % 2]); }",
    "pinned[i % 2].copy_(result, non_blocking=True)   # two tensors with pin_memory=True\n"
    "done[i % 2].record()                             # two of torch.cuda.Event()\n"
    "if i: done[1 - i % 2].synchronize(); use(pinned[1 - i % 2])",
    "result.get(out=pinned[i % 2], blocking=False)    # two of cupyx.empty_pinned()\n"
    "done[i % 2].record()                             # two of cupy.cuda.Event()\n"
    "if i: done[1 - i % 2].synchronize(); use(pinned[1 - i % 2])"},
    {"cuda.memcpy_dtoh_async(pinned[i % 2], result, stream)   # two of cuda.pagelocked_empty()\n"
     "done[i % 2].record(stream)                              # two of cuda.Event()\n"
     "if i: done[1 - i % 2].synchronize(); use(pinned[1 - i % 2])",
     "to_host = cudart.cudaMemcpyKind.cudaMemcpyDeviceToHost\n"
     "cudart.cudaMemcpyAsync(pinned[i % 2], result, size, to_host, stream)   # two, both pinned\n"
     "cudart.cudaEventRecord(done[i % 2], stream)\n"
     "if i: cudart.cudaEventSynchronize(done[1 - i % 2]); use(pinned[1 - i % 2])"})},
  {"in place", "wait for the previous frame's work at {line}, not this one's",
   "Adds one frame of latency, and needs two of each buffer that the CPU touches. Before Thor, "
   "touching managed memory while a kernel runs is a segmentation fault, so use mapped memory.",
   with({"cudaEventRecord(done[i % 2], stream);\n"
    "if (i > 0) { cudaEventSynchronize(done[1 - i % 2]); use(result[1 - i % 2]); }",
    "done[i % 2].record()   # two of torch.cuda.Event()\n"
    "if i: done[1 - i % 2].synchronize(); use(result[1 - i % 2])",
    "done[i % 2].record()   # two of cupy.cuda.Event()\n"
    "if i: done[1 - i % 2].synchronize(); use(result[1 - i % 2])"},
    {"done[i % 2].record(stream)   # two of cuda.Event()\n"
     "if i: done[1 - i % 2].synchronize(); use(result[1 - i % 2])",
     "cudart.cudaEventRecord(done[i % 2], stream)\n"
     "if i: cudart.cudaEventSynchronize(done[1 - i % 2]); use(result[1 - i % 2])",
     nullptr,
     "jetson_utils.cudaEventRecord(done[i % 2])   # two of jetson_utils.cudaEventCreate()\n"
     "if i: jetson_utils.cudaEventSynchronize(done[1 - i % 2]); use(result[1 - i % 2])"})})
JX_CHANGE(Pin, "pin", false,
  "A download or an upload uses pageable memory. The replay gives it the measured time of a pinned "
  "copy of that size, with the CPU's read or write of every byte. The call still blocks. It is not "
  "offered for a download on a Nano or TX2.",
  {"", "pin the download at {line}",
   "The next frame overwrites the buffer, so copy out what you keep. If you make the copy "
   "asynchronous, synchronise its stream before you read.",
   with({"cudaMallocHost(&host, bytes);   // once\n"
    "cudaMemcpyAsync(host, result, bytes, cudaMemcpyDeviceToHost, stream);\n"
    "cudaStreamSynchronize(stream);",
    "host = torch.empty(result.shape, dtype=result.dtype, pin_memory=True)   # once\n"
    "host.copy_(result)",
    "host = cupyx.empty_pinned(result.shape, result.dtype)   # once\n"
    "result.get(out=host)"},
    {"host = cuda.pagelocked_empty(shape, np.float32)   # once\n"
     "cuda.memcpy_dtoh_async(host, result, stream); stream.synchronize()",
     "error, address = cudart.cudaMallocHost(size)   # once, with the next line\n"
     "host = np.frombuffer((ctypes.c_byte * size).from_address(address), np.float32)\n"
     "to_host = cudart.cudaMemcpyKind.cudaMemcpyDeviceToHost\n"
     "cudart.cudaMemcpyAsync(host, result, size, to_host, stream)\n"
     "cudart.cudaStreamSynchronize(stream)"})},
  {"upload", "pin the upload at {line}",
   "Make the frame in that buffer, since copying it there costs about what is saved. Wait for the "
   "upload before you write there again.",
   with({"cudaMallocHost(&host, bytes);   // once, and then fill it for each frame\n"
    "cudaMemcpy(input, host, bytes, cudaMemcpyHostToDevice);",
    "host = torch.empty(shape, pin_memory=True)   # once\n"
    "np.divide(frame, 255, out=host.numpy())      # or whatever makes the frame\n"
    "x = host.cuda()",
    "host = cupyx.empty_pinned(shape, np.float32)   # once\n"
    "np.divide(frame, 255, out=host)                # or whatever makes the frame\n"
    "x.set(host); cupy.cuda.get_current_stream().synchronize()"},
    {"host = cuda.pagelocked_empty(shape, np.float32)   # once\n"
     "np.divide(frame, 255, out=host)                   # or whatever makes the frame\n"
     "cuda.memcpy_htod(x, host)",
     "error, address = cudart.cudaMallocHost(size)   # once, with the next line\n"
     "host = np.frombuffer((ctypes.c_byte * size).from_address(address), np.float32)\n"
     "np.divide(frame.ravel(), 255, out=host)        # or whatever makes the frame\n"
     "cudart.cudaMemcpy(x, host, size, cudart.cudaMemcpyKind.cudaMemcpyHostToDevice)"})})
JX_CHANGE(BatchCopies, "batch-copies", false,
  "A line makes three or more copies of up to 64 KiB in a frame. One copy moves them all, and the "
  "framework's time for the others goes too.",
  {"", "make the {count} small downloads at {line} one",
   "No value is there until the last has been computed, so none can decide what is launched.",
   with({"cudaMemcpy(host, values, count * sizeof *values, cudaMemcpyDeviceToHost);   // one array",
    "for value in values.tolist(): ...   # or torch.stack(values).cpu(), once",
    "for value in values.get(): ...      # or cupy.stack(values).get(), once"},
    {"cuda.memcpy_dtoh(host, values)   # one array for them all",
     "to_host = cudart.cudaMemcpyKind.cudaMemcpyDeviceToHost\n"
     "cudart.cudaMemcpy(host, values, host.nbytes, to_host)   # one array for them all"})},
  {"upload", "make the {count} small uploads at {line} one",
   "Every piece must be ready before the first is used.",
   with({"cudaMemcpy(values, host, count * sizeof *host, cudaMemcpyHostToDevice);   // one array",
    "for piece in torch.from_numpy(np.stack(pieces)).cuda(): ...",
    "for piece in cupy.asarray(np.stack(pieces)): ..."},
    {"cuda.memcpy_htod(values, np.stack(pieces))",
     "host = np.stack(pieces)\n"
     "to_device = cudart.cudaMemcpyKind.cudaMemcpyHostToDevice\n"
     "cudart.cudaMemcpy(values, host, host.nbytes, to_device)"})})
JX_CHANGE(Graph, "graph", false,
  "Eight or more launches come with no wait, allocation or computing line between them. Each such "
  "run becomes one graph launch, and the CPU's time between its launches goes.",
  {"", "replay the {count} launches at {line} as a CUDA graph",
   "A graph keeps its addresses and shapes: write each frame into the same input, and the result "
   "is overwritten. The CPU's code between the launches no longer runs.",
   with({"cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal);   // once\n"
    "enqueue_frame(stream);\n"
    "cudaStreamEndCapture(stream, &graph);\n"
    "cudaGraphInstantiate(&ready, graph, nullptr, nullptr, 0);\n"
    "cudaGraphLaunch(ready, stream);   // in each frame",
    "graph = torch.cuda.CUDAGraph()   # once, after a warm-up pass\n"
    "with torch.cuda.graph(graph): result = net(x)\n"
    "x.copy_(frame); graph.replay()   # in each frame",
    "stream.begin_capture(); step(x, result); graph = stream.end_capture()   # once\n"
    "graph.launch(stream)   # in each frame"},
    {"from cuda.bindings import runtime as cudart   # PyCUDA itself has no graphs\n"
     "mode = cudart.cudaStreamCaptureMode.cudaStreamCaptureModeThreadLocal\n"
     "cudart.cudaStreamBeginCapture(stream.handle, mode); enqueue_frame(stream)   # once\n"
     "error, graph = cudart.cudaStreamEndCapture(stream.handle)\n"
     "error, ready = cudart.cudaGraphInstantiateWithFlags(graph, 0)\n"
     "cudart.cudaGraphLaunch(ready, stream.handle)   # in each frame",
     "mode = cudart.cudaStreamCaptureMode.cudaStreamCaptureModeThreadLocal\n"
     "cudart.cudaStreamBeginCapture(stream, mode); enqueue_frame(stream)   # once\n"
     "error, graph = cudart.cudaStreamEndCapture(stream)\n"
     "error, ready = cudart.cudaGraphInstantiateWithFlags(graph, 0)\n"
     "cudart.cudaGraphLaunch(ready, stream)   # in each frame",
     "provider = (\"CUDAExecutionProvider\", {\"enable_cuda_graph\": \"1\"})\n"
     "session = ort.InferenceSession(model, providers=[provider])   # once, and bind GPU memory\n"
     "x.update_inplace(frame); session.run_with_iobinding(binding)  # in each frame"})})
JX_CHANGE(DropSync, "drop-sync", false,
  "A stream or device sync ends no copy, and is not the frame's last wait. It is taken out.",
  {"", "take out the sync at {line}",
   "It is needed if the CPU then touches mapped or managed memory, or another stream or thread "
   "relies on it. 'jetson-xfer check' tells. Errors and CPU timers move to the next wait.",
   with({"first<<<grid, block, 0, stream>>>(data);\n"
    "second<<<grid, block, 0, stream>>>(data);   // a stream keeps its order with no sync",
    "result = head(net(x)).cpu()   # a stream keeps its order, and .cpu() waits by itself",
    "result = second(first(x)).get()   # a stream keeps its order, and .get() waits by itself"},
    {"context.execute_async_v3(stream.handle)\n"
     "cuda.memcpy_dtoh_async(host, result, stream)   # a stream keeps its order with no sync",
     "context.execute_async_v3(stream)   # a stream keeps its order with no sync\n"
     "to_host = cudart.cudaMemcpyKind.cudaMemcpyDeviceToHost\n"
     "cudart.cudaMemcpyAsync(host, result, size, to_host, stream)",
     nullptr,
     "jetson_utils.cudaCrop(frame, cropped, roi)\n"
     "jetson_utils.cudaResize(cropped, small)   # a stream keeps its order with no sync"})})
JX_CHANGE(AllocateOnce, "allocate-once", false,
  "The loop allocates or frees. Those calls are taken out, with the wait in each free.",
  {"", "allocate and free outside the loop, not at {line}",
   "A free waits for the whole device, and the program may rely on that. The buffer starts with "
   "the last frame's contents.",
   with({"cudaMalloc(&buffer, largest_bytes);   // before the loop, with cudaFree after it",
    "buffer = torch.empty(shape, device=\"cuda\")   # before the loop, and no empty_cache() in it",
    "buffer = cupy.empty(shape)   # before the loop, and no free_all_blocks() in it"},
    {"buffer = cuda.mem_alloc(largest_size)   # before the loop",
     "error, buffer = cudart.cudaMalloc(largest_size)   # before the loop, with cudaFree after it",
     "x = ort.OrtValue.ortvalue_from_numpy(frame, \"cuda\")   # before the loop, and bind it once\n"
     "x.update_inplace(frame)                               # in each frame",
     "image = jetson_utils.cudaAllocMapped(width=w, height=h, format=\"rgb8\")   # before the loop\n"
     "jetson_utils.cudaToNumpy(image)[:] = frame   # in it, in place of cudaFromNumpy()"})})
JX_CHANGE(OwnStream, "own-stream", false,
  "The finding `shared-stream` holds. Each loop gets streams of its own. There is a figure only "
  "where the other loop's kernels leave room on the GPU.",
  {"", "give each thread its own stream, so that {line} does not wait for another's work",
   "Nothing orders the threads' work any more, so order what they share with events.",
   with({"cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);   // once in each thread\n"
    "kernel<<<grid, block, 0, stream>>>(data);                    // and likewise each copy and sync",
    "with torch.cuda.stream(torch.cuda.Stream()):   # round each thread's loop",
    "with cupy.cuda.Stream(non_blocking=True):   # round each thread's loop"},
    {"stream = cuda.Stream()   # once in each thread, and give it to each launch, copy and sync",
     "error, stream = cudart.cudaStreamCreateWithFlags(cudart.cudaStreamNonBlocking)   # in each",
     "session = ort.InferenceSession(model, providers=[\"CUDAExecutionProvider\"])   # one each",
     "stream = jetson_utils.cudaStreamCreate()   # once in each thread, and pass it as stream="})})
JX_CHANGE(NarrowerResult, "narrower-result", false,
  "A download of 256 KiB or more is the only one that follows a kernel whose name shows an argmax, "
  "or floats. It moves an eighth or a quarter of the bytes, and the CPU reads as few.",
  {"", "download bytes at {line}, if it is float32 now and 256 levels will do",
   "It loses precision. An argmax or a threshold on the GPU may leave less still.",
   {"bytes[i] = static_cast<unsigned char>(255 * __saturatef(value));   // in the last kernel",
    "result = (result.clamp(0, 1) * 255).byte().cpu()",
    "result = (result.clip(0, 1) * 255).astype(cupy.uint8).get()"}},
  {"argmax", "download the argmax at {line} as uint8, not int64",
   "Classes from 256 up wrap round.",
   {"mask[i] = static_cast<unsigned char>(best);   // in the last kernel",
    "mask = logits.argmax(1).byte().cpu()",
    "mask = logits.argmax(1).astype(cupy.uint8).get()"}})
JX_CHANGE(FasterLine, "faster-line", true,
  "A what-if: the line that computes longest takes no time. It may be another thread's, under "
  "`slow-stage`.",
  {"", "if {line} took no time",
   "This is the most that it can give. Work that you move to the GPU adds to the GPU's.",
   with({"prepare<<<grid, block, 0, stream>>>(raw_frame, input);   // one way: a kernel does it",
    "x = torch.from_numpy(frame).cuda().float() / 255   # before the network: do it on the GPU\n"
    "best = result.argmax(1).cpu()   # after it: reduce on the GPU, and then download",
    "x = cupy.asarray(frame).astype(cupy.float32) / 255   # before the GPU's work: do it there\n"
    "best = result.argmax(1).get()   # after it: reduce on the GPU, and then download"},
    {"prepare(raw_frame, x, block=block, grid=grid, stream=stream)   # one way: a kernel does it",
     nullptr,
     nullptr,
     "jetson_utils.cudaResize(frame, small)   # one way; also cudaConvertColor(), cudaNormalize()"})},
  {"stage", "if {line}, in the thread that starves the loop, took no time",
   "This is the most that it can give. That thread's own input may set the pace before then."})
JX_CHANGE(FasterGpu, "faster-gpu", true,
  "A what-if: every kernel takes half as long.",
  {"", "if the GPU's work, most of it from {line}, took half as long",
   "Half precision or a smaller input changes the results, so check them.",
   with({"trtexec --onnx=net.onnx --fp16   # one way, for an engine before TensorRT 11",
    "net, x = net.half(), x.half()   # one way; for an engine, --fp16 before TensorRT 11",
    "x = x.astype(cupy.float32)   # one way, if it is float64 now"},
    {"# one way, for an engine before TensorRT 11: trtexec --onnx=net.onnx --fp16",
     "# one way, for an engine before TensorRT 11: trtexec --onnx=net.onnx --fp16",
     "provider = (\"TensorrtExecutionProvider\", {\"trt_fp16_enable\": True})   # one way"})})

// What stands in a change's way.
JX_REMARK(StillWaits, "The GPU is still waited for at {}.")
JX_REMARK(UploadToo, "The upload at {} must be pinned and asynchronous too.")
JX_REMARK(UncachedRead, "This board's CPU reads pinned memory uncached, which is counted.")
JX_REMARK(WaitsInGraph, "A graph cannot be captured across the sync or copy at {}, so one ends there.")
JX_REMARK(AllocatesInGraph, "A graph cannot be captured across the allocation or free at {}, so one ends there.")
JX_REMARK(LaunchesVary, "The frames differ in their launches, so each kind needs its own graph.")

// Why one change has no figure.
JX_REMARK(NeedsKernelTimes, "Its rate depends on each kernel's own time, which only CUPTI gives: add --inject driver.")
JX_REMARK(KernelsFillGpu, "The other loop's kernels can fill the GPU, and then this one's would still wait.")
JX_REMARK(NeedsCosts, "Its rate depends on costs that were not measured.")
JX_REMARK(TooUnsure, "It could give anything from {}.")

// Why there is no prediction at all.
JX_REMARK(NoLoop, "There is no loop of ten steady frames to replay.")
JX_REMARK(TooLarge, "A frame has over {} calls, or too many threads make them.")
JX_REMARK(RecordsLost, "Records were lost, or the program's GPU work failed.")
JX_REMARK(UnseenWork, "The loop waits for work that we cannot see or time, such as a DLA's, a host function or a copy inside a graph.")
JX_REMARK(SharedGpu, "Another loop or process competes for the GPU, and how they would share it cannot be replayed.")
JX_REMARK(NeverWaits, "The loop never waits for the GPU, so its frames are not the GPU's.")
JX_REMARK(WaitsForThread, "The loop sleeps for {} of its time, on something that the replay does not have.")
JX_REMARK(OverheadUnsure, "The tracer's overhead is a large part of this loop, and is not known well enough to take out.")
JX_REMARK(Unfaithful, "With no change, the replay gives {}.")
// clang-format on

#undef JX_CHANGE
#undef JX_REMARK
