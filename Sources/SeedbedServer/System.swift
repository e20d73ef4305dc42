import CSeedbedSystem
import Foundation
import SeedbedBase

/// Seconds on a clock that never jumps.
func uptime() -> Double { Double(DispatchTime.now().uptimeNanoseconds) / 1e9 }

/// Also keeps the descriptor from child processes.
func makeNonBlocking(_ descriptor: Int32) {
    _ = fcntl(descriptor, F_SETFL, O_NONBLOCK)
    _ = fcntl(descriptor, F_SETFD, FD_CLOEXEC)
}

/// Foundation heeds a container's quota of time, but not the set of cores that a process is confined to.
func usableCores() -> Int {
    var cores: Int = ProcessInfo.processInfo.activeProcessorCount
    #if os(Linux)
    var allowed: [UInt] = Array(repeating: 0, count: 128)
    if sched_getaffinity(0, 1024, &allowed) == 0 { cores = min(cores, allowed.map(\.nonzeroBitCount).reduce(0, +)) }
    #endif
    return cores
}

/// The usual soft limit of 1,024 descriptors is far below the limit on connections. Gives the new limit.
func raiseDescriptorLimit() -> Int {
    var limit: rlimit = rlimit()
    #if os(Linux)
    let resource: Int32 = Int32(RLIMIT_NOFILE.rawValue)
    let ceiling: rlim_t = .max
    #else
    let resource: Int32 = RLIMIT_NOFILE
    let ceiling: rlim_t = rlim_t(OPEN_MAX)
    #endif
    guard getrlimit(resource, &limit) == 0 else { return 1024 }
    limit.rlim_cur = max(limit.rlim_cur, min(limit.rlim_max, ceiling))
    setrlimit(resource, &limit)
    getrlimit(resource, &limit)
    return Int(clamping: limit.rlim_cur)
}

/// A time in the form of HTTP's `Date` (RFC 9110 §5.6.7).
func httpDate(_ time: time_t) -> Bytes {
    var time: time_t = time
    var parts: tm = tm()
    gmtime_r(&time, &parts)
    var text: [CChar] = Array(repeating: 0, count: 40)
    let count: Int = strftime(&text, text.count, "%a, %d %b %Y %H:%M:%S GMT", &parts)
    return text.prefix(count).map { UInt8(truncatingIfNeeded: $0) }
}

/// Left to itself, glibc gives each thread a heap of its own. Each takes 64 MiB of address space, and what is freed in
/// one cannot be used in another.
package func limitHeaps(workers: Int) {
    #if os(Linux)
    mallopt(M_ARENA_MAX, Int32(clamping: 2 * workers + 2))
    #endif
}

/// Gives back the memory that the boot used and freed.
package func releaseBootMemory() {
    #if os(Linux)
    // Left to itself, glibc raises these after each large block, and every thread then keeps as much unused.
    mallopt(M_MMAP_THRESHOLD, 1 << 20)
    mallopt(M_TRIM_THRESHOLD, 1 << 20)
    malloc_trim(0)
    #endif
}
