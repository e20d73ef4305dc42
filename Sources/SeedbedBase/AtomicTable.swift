import Foundation
import Synchronization

/// A fixed number of 32-bit values that threads share with no lock. All start as 0, and take memory only once set.
package struct AtomicTable: ~Copyable, @unchecked Sendable {
    private let slots: UnsafeMutableBufferPointer<Atomic<UInt32>>

    package init(count: Int) {
        let start = calloc(count, MemoryLayout<Atomic<UInt32>>.stride)?.bindMemory(
            to: Atomic<UInt32>.self, capacity: count)
        slots = UnsafeMutableBufferPointer(start: start, count: start == nil ? 0 : count)
    }

    deinit { free(slots.baseAddress) }

    /// Outside the table, nothing is stored and 0 is read.
    package subscript(index: Int) -> UInt32 {
        get { slots.indices.contains(index) ? slots[index].load(ordering: .relaxed) : 0 }
        nonmutating set { if slots.indices.contains(index) { slots[index].store(newValue, ordering: .relaxed) } }
    }
}
