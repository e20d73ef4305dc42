import Foundation
import Synchronization

/// Keeps the process alive when a mapped file is cut short, as `cp` does to the file that it overwrites.
///
/// Reading a page that has gone raises SIGBUS. The handler maps zeros in its place and counts the fault, and whoever
/// sees the count change during a read throws away what they read.
package enum MappingFaults {
    private static let total = Atomic<Int>(0)
    private static let pageSize = UInt(sysconf(Int32(_SC_PAGESIZE)))

    /// How many faults there have been. The first call installs the handler.
    package static var count: Int {
        _ = isHandled
        return total.load(ordering: .relaxed)
    }

    private static let isHandled: Bool = {
        // A handler must not be the first to use a lazy value.
        _ = (total.load(ordering: .relaxed), pageSize)
        var action = sigaction()
        action.sa_flags = SA_SIGINFO
        #if os(Linux)
        action.__sigaction_handler.sa_sigaction = { _, info, _ in
            MappingFaults.replacePage(at: info?.pointee._sifields._sigfault.si_addr, code: info?.pointee.si_code ?? 0)
        }
        #else
        action.__sigaction_u.__sa_sigaction = { _, info, _ in
            MappingFaults.replacePage(at: info?.pointee.si_addr, code: info?.pointee.si_code ?? 0)
        }
        #endif
        return sigaction(SIGBUS, &action, nil) == 0
    }()

    private static func replacePage(at address: UnsafeMutableRawPointer?, code: Int32) {
        total.add(1, ordering: .relaxed)
        let page = UnsafeMutableRawPointer(bitPattern: UInt(bitPattern: address) & ~(pageSize - 1))
        let flags: Int32 = MAP_PRIVATE | MAP_ANON | MAP_FIXED
        // A code that is not positive means that the signal was sent, and names no address.
        if code > 0, page != nil, mmap(page, Int(pageSize), PROT_READ | PROT_WRITE, flags, -1, 0) == page { return }
        signal(SIGBUS, SIG_DFL)
        raise(SIGBUS)
    }
}
