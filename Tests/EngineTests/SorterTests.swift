import Foundation
import SeedbedBase
import TestSupport
import Testing

@Suite struct SorterTests {
    /// The larger values spill into several runs, some of them wider than a run's window.
    @Test(arguments: [(0, Int.max), (4000, Int.max), (4000, 5), (4000, 3000)])
    func entriesComeOutInOrder(valueSize: Int, wanted: Int) throws {
        var random = SeededRandom(seed: valueSize)
        let entries: [(key: Bytes, value: Bytes)] = (0..<5000).map { number in
            var key = Bytes("shared".utf8) + (0..<random.number(below: 12)).map { _ in random.pick([0, 1, 255]) }
            key.append(bigEndian: number)
            let size = random.number(below: random.chance(oneIn: 1000) ? valueSize * 700 + 1 : valueSize + 1)
            return (key, Bytes(repeating: UInt8(number % 251), count: size))
        }
        var sorter = Sorter(scratchFolder: NSTemporaryDirectory(), wanted: wanted)
        for (key, value) in entries {
            try key.withView { key in try value.withView { try sorter.add(key: key, value: $0) } }
        }
        var found: [[Bytes]] = []
        try sorter.scan { key, value in
            found.append([Bytes(key), Bytes(value)])
            return found.count < wanted
        }
        let expected = entries.sorted { $0.key.lexicographicallyPrecedes($1.key) }.prefix(wanted)
        let isRight = found == expected.map { [$0.key, $0.value] }
        #expect(isRight)
    }
}
