import SeedbedBase

/// A response's headers, held as the bytes that are sent.
package struct Headers: Sendable, ExpressibleByDictionaryLiteral {
    /// Whole lines, each ending in CR LF.
    package private(set) var wire: Bytes

    /// Takes back what `wire` gave. The bytes are not checked.
    package init(wire: Bytes) { self.wire = wire }

    package init(dictionaryLiteral fields: (StaticString, String)...) {
        wire = []
        for (name, value) in fields { add(name, value) }
    }

    /// Control characters become spaces, so that no value can start a line of its own.
    package mutating func add(_ name: StaticString, _ value: String) {
        wire.reserveCapacity(max(256, wire.count + name.utf8CodeUnitCount + value.utf8.count + 4))
        wire.append(literal: name)
        wire.append(literal: ": ")
        wire += value.utf8
        for index in wire.indices.suffix(value.utf8.count) where !wire[index].isFieldText {
            wire[index] = UInt8(ascii: " ")
        }
        wire.append(literal: "\r\n")
    }
}
