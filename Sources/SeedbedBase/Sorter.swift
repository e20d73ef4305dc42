import Foundation

/// Sorts any number of values by distinct keys in bounded memory: what does not fit goes to a file in sorted runs,
/// which are then merged.
package struct Sorter {
    private static let memoryLimit = 4 << 20

    /// An entry is the lengths of its key and of its value, and then the two.
    private struct Entry {
        /// Eight bytes of the key, which settle most comparisons without a look at it.
        var lead: UInt64 = 0
        let start: Int
    }

    private let scratchFolder: String
    private let wanted: Int
    private var storage: Bytes = []
    private var entries: [Entry] = []
    /// Once `wanted` keys are known to be this low, higher ones cannot be among the first.
    private var cutoff: Bytes = []
    private var file: OpenFile?
    private var runs: [Range<Int>] = []

    /// Only the first `wanted` entries need come out.
    package init(scratchFolder: String, wanted: Int = .max) {
        self.scratchFolder = scratchFolder
        self.wanted = wanted
    }

    package mutating func add(key: ByteView, value: ByteView) throws {
        guard cutoff.isEmpty || cutoff.withView(key.compare) <= 0 else { return }
        entries.append(Entry(start: storage.count))
        storage.append(bigEndian: key.count << 32 | value.count)
        storage += key
        storage += value
        if entries.count / 2 > max(wanted, 64) { keepBest() }
        if storage.count + entries.count * 24 > Self.memoryLimit { try spill() }
    }

    package mutating func add(key: ByteSlice, value: ByteSlice) throws {
        try key.withView { key in try value.withView { try add(key: key, value: $0) } }
    }

    /// Calls `body` with each entry in order until it returns false.
    package mutating func scan(_ body: (_ key: ByteView, _ value: ByteView) throws -> Bool) throws {
        guard let file else {
            sort()
            return try storage.withView { storage in
                for entry in entries where try !body(storage.key(at: entry.start), storage.value(at: entry.start)) {
                    return
                }
            }
        }
        try spill()
        (storage, entries) = ([], [])
        var heap: [Run] = try runs.map { try Run(file, $0, window: max(Self.memoryLimit / 2 / runs.count, 4096)) }
        heap = heap.filter { !$0.isDone }.sorted { $0.precedes($1) }
        while !heap.isEmpty, try heap[0].visitFirst(body) {
            if heap[0].isDone {
                heap.swapAt(0, heap.count - 1)
                heap.removeLast()
            }
            var parent = 0
            while case var child = parent * 2 + 1, child < heap.count {
                if child + 1 < heap.count, heap[child + 1].precedes(heap[child]) { child += 1 }
                guard heap[child].precedes(heap[parent]) else { break }
                heap.swapAt(parent, child)
                parent = child
            }
        }
    }

    private mutating func sort() {
        var entries: [Entry] = []
        swap(&entries, &self.entries)
        storage.withView { storage in
            guard var commonPrefix = entries.first.map({ storage.key(at: $0.start) }) else { return }
            for entry in entries {
                while storage.key(at: entry.start).prefix(commonPrefix.count) != commonPrefix {
                    commonPrefix = commonPrefix.prefix(
                        zip(commonPrefix, storage.key(at: entry.start)).prefix { $0 == $1 }.count)
                }
            }
            for index in entries.indices {
                entries[index].lead = storage.key(at: entries[index].start).dropFirst(commonPrefix.count).lead
            }
            entries.sort {
                $0.lead != $1.lead
                    ? $0.lead < $1.lead : storage.key(at: $0.start).compare(storage.key(at: $1.start)) < 0
            }
        }
        self.entries = entries
    }

    private mutating func keepBest() {
        sort()
        let (old, best) = (storage, entries.prefix(wanted))
        (storage, entries) = ([], [])
        old.withView { old in
            for entry in best {
                entries.append(Entry(start: storage.count))
                storage += old.entry(at: entry.start)
            }
            cutoff = best.last.map { Bytes(old.key(at: $0.start)) } ?? []
        }
    }

    private mutating func spill() throws {
        let file: OpenFile = try file ?? .unlinked(in: scratchFolder)
        sort()
        var text: Bytes = []
        try storage.withView { storage in
            for (index, entry) in entries.enumerated() {
                text += storage.entry(at: entry.start)
                guard text.count > 1 << 17 || index == entries.count - 1 else { continue }
                try file.append(text[...])
                text.removeAll(keepingCapacity: true)
            }
        }
        self.file = file
        runs.append((runs.last?.upperBound ?? 0)..<file.size)
        storage.removeAll(keepingCapacity: true)
        entries.removeAll(keepingCapacity: true)
    }
}

/// What is left of one sorted run. Its window always holds the next key, and a large value only for its visit.
private struct Run {
    private let file: OpenFile
    private let windowSize: Int
    private var rest: Range<Int>
    private var window: Bytes = []
    private var start = 0
    private var lead: UInt64 = 0

    init(_ file: OpenFile, _ range: Range<Int>, window: Int) throws {
        (self.file, rest, windowSize) = (file, range, window)
        try advance(by: 0)
    }

    var isDone: Bool { rest.isEmpty }

    @inline(__always) func precedes(_ other: borrowing Run) -> Bool {
        guard lead == other.lead else { return lead < other.lead }
        let (right, place) = (other.window, other.start)
        return window.withView { left in right.withView { left.key(at: start).compare($0.key(at: place)) < 0 } }
    }

    mutating func visitFirst(_ body: (ByteView, ByteView) throws -> Bool) throws -> Bool {
        let size: Int = window.withView { $0.sizes(at: start).whole }
        try load(size)
        let wantsMore: Bool = try window.withView { try body($0.key(at: start), $0.value(at: start)) }
        try advance(by: size)
        return wantsMore
    }

    private mutating func advance(by size: Int) throws {
        (rest, start) = (rest.dropFirst(size), start + size)
        guard !isDone else {
            window = []
            return
        }
        try load(8)
        try load(8 + window.withView { $0.sizes(at: start).key })
        lead = window.withView { $0.key(at: start).lead }
    }

    @inline(__always) private mutating func load(_ count: Int) throws {
        guard start + count > window.count else { return }
        (window, start) = (try file.read(at: rest.lowerBound, count: min(max(count, windowSize), rest.count)), 0)
        guard window.count >= count else { throw Failure("a temporary file was cut short.") }
    }
}

extension ByteView {
    fileprivate var lead: UInt64 {
        word(at: startIndex)?.byteSwapped ?? UInt64(truncatingIfNeeded: bigEndian) << (64 - 8 * count)
    }

    @inline(__always) fileprivate func sizes(at start: Int) -> (key: Int, whole: Int) {
        let both: UInt64 = self[start...].lead
        return (Int(both >> 32), 8 + Int(both >> 32) + Int(both & 0xFFFF_FFFF))
    }

    fileprivate func entry(at start: Int) -> ByteView { self[start..<(start + sizes(at: start).whole)] }
    fileprivate func key(at start: Int) -> ByteView { self[(start + 8)..<(start + 8 + sizes(at: start).key)] }
    fileprivate func value(at start: Int) -> ByteView { entry(at: start).dropFirst(8 + sizes(at: start).key) }
}
