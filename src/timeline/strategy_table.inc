// Every transfer strategy. A new one is a line here and a file in src/strategies that defines
// make_<symbol>. The hazard is what a program must do to use the strategy safely.
//
// JX_STRATEGY(symbol, name, Crossing, Needs, hazard)

// clang-format off
JX_STRATEGY(pageable, "pageable", StagedCopy, Nothing,
            "Its copy blocks the calling thread until all earlier work in the stream has ended.")
JX_STRATEGY(pinned, "pinned", Copy, Nothing,
            "A copy to pinned memory returns at once: synchronise the stream before reading.")
JX_STRATEGY(mapped, "mapped", None, MappedMemory,
            "With mapped memory nothing waits for the kernel: synchronise the stream before reading.")
JX_STRATEGY(managed, "managed", None, ManagedMemory,
            "Synchronise before reading managed memory; before Thor, no kernel at all may be running.")
JX_STRATEGY(managed_attach, "managed-attach", Handover, ManagedMemory,
            "Synchronise after attaching to the host, and attach back before every launch.")
JX_STRATEGY(managed_prefetch, "managed-prefetch", Handover, ConcurrentManagedAccess,
            "A prefetch returns at once: synchronise the stream before reading.")
JX_STRATEGY(registered, "registered", None, HostRegister,
            "With registered memory nothing waits for the kernel: synchronise the stream before reading.")
JX_STRATEGY(system, "system", None, PageableMemoryAccess,
            "With system memory nothing waits for the kernel: synchronise the stream before reading.")
// clang-format on
