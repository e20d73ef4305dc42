import SeedbedBase
import SeedbedJSON
import SeedbedSchema

/// Groups in memory, found by their key values. There may be very many, so all their text is in one array.
struct GroupTable {
    struct Group {
        /// In `text`: bytes that are equal for equal key values.
        fileprivate let identity: Range<Int>
        /// In `text`: the key values, each with a comma after it.
        fileprivate var keys: Range<Int>
        var count = 0
    }

    private static let emptySlot: UInt32 = .max

    var groups: [Group] = []
    /// For each group in turn, one for each aggregate.
    var figures: [Figure] = []
    private let terms: [SortTerm]
    private let aggregateCount: Int
    private var text: Bytes = []
    /// Places in `groups`, by open addressing.
    private var slots: [UInt32] = Array(repeating: emptySlot, count: 64)

    init(for grouping: Grouping) {
        terms = grouping.keys.map(\.values.term)
        aggregateCount = grouping.aggregates.count
    }

    /// In bytes.
    var size: Int {
        text.count + slots.count * 4 + groups.count * MemoryLayout<Group>.stride
            + figures.count * MemoryLayout<Figure>.stride
    }

    /// That of the group with these key values, which is made if it is new.
    mutating func index(of keyValues: [JSONView]) -> Int {
        let start: Int = text.count
        for index in terms.indices { terms[index].appendLooseIdentity(of: keyValues[index], to: &text) }
        let middle: Int = text.count
        for value in keyValues {
            text += value.bytes
            text.append(ascii: ",")
        }
        let slot: Int = slot(for: start..<middle)
        guard slots[slot] == Self.emptySlot else {
            let index = Int(slots[slot])
            // Equal values can be spelt in several ways, as 1 and 1.0 are. The lowest is shown, whichever came first.
            if text.withView({ $0[middle...].compare($0[groups[index].keys]) }) < 0 {
                groups[index].keys = middle..<text.count
            } else {
                text.removeLast(text.count - start)
            }
            return index
        }
        slots[slot] = UInt32(groups.count)
        groups.append(Group(identity: start..<middle, keys: middle..<text.count))
        for _ in 0..<aggregateCount { figures.append(Figure()) }
        if groups.count * 2 > slots.count { enlargeSlots() }
        return groups.count - 1
    }

    /// The place in `figures` of a group's first.
    func firstFigure(of group: Int) -> Int { group * aggregateCount }

    func forEachGroup(_ body: (GroupView) throws -> Void) rethrows {
        try text.withView { text in
            for (index, group) in groups.enumerated() {
                let own: ArraySlice<Figure> = figures[firstFigure(of: index)..<firstFigure(of: index + 1)]
                try body(
                    GroupView(identity: text[group.identity], keys: text[group.keys], count: group.count, figures: own))
            }
        }
    }

    mutating func removeAll() {
        groups.removeAll(keepingCapacity: true)
        figures.removeAll(keepingCapacity: true)
        text.removeAll(keepingCapacity: true)
        for slot in slots.indices { slots[slot] = Self.emptySlot }
    }

    /// The hash is seeded at random, so values cannot be chosen to collide.
    private func slot(for identity: Range<Int>) -> Int {
        text.withView { text in
            let mask: Int = slots.count - 1
            var slot: Int = text[identity].seededHash & mask
            while slots[slot] != Self.emptySlot, text[groups[Int(slots[slot])].identity] != text[identity] {
                slot = (slot + 1) & mask
            }
            return slot
        }
    }

    private mutating func enlargeSlots() {
        slots = Array(repeating: Self.emptySlot, count: slots.count * 4)
        for index in groups.indices { slots[slot(for: groups[index].identity)] = UInt32(index) }
    }
}
