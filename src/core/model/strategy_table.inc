// Every transfer strategy. A new one is a line here and a file in src/gpu/strategies that defines
// make_<symbol>. The hazard is what a program must do to use the strategy safely.
//
// JX_STRATEGY(symbol, name, Crossing, Needs, lingers, hazard)

// clang-format off
JX_STRATEGY(pageable, "pageable", StagedCopy, Nothing, false,
            "Its copy blocks the calling thread until all earlier work in the stream has ended.")
JX_STRATEGY(pinned, "pinned", Copy, Nothing, false,
            "A copy to pinned memory returns at once: synchronise the stream before reading.")
JX_STRATEGY(mapped, "mapped", None, MappedMemory, false,
            "With mapped memory nothing waits for the kernel: synchronise the stream before reading.")
JX_STRATEGY(managed, "managed", None, ManagedMemory, false,
            "Synchronise before reading managed memory; before Thor, no kernel at all may be running.")
JX_STRATEGY(managed_attach, "managed-attach", Handover, ManagedMemory, true,
            "Synchronise after attaching to the host, and attach back before every launch.")
JX_STRATEGY(managed_prefetch, "managed-prefetch", Handover, ConcurrentManagedAccess, false,
            "A prefetch returns at once: synchronise the stream before reading.")
JX_STRATEGY(registered, "registered", None, HostRegister, false,
            "With registered memory nothing waits for the kernel: synchronise the stream before reading.")
JX_STRATEGY(system, "system", None, PageableMemoryAccess, false,
            "With system memory nothing waits for the kernel: synchronise the stream before reading.")
// clang-format on
