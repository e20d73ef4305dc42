import SeedbedBase

package enum SQLValue: Sendable, Hashable {
    case null
    case integer(Int)
    case real(Double)
    /// UTF-8.
    case text(ByteSlice)
    case blob(ByteSlice)

    package init(_ string: String) { self = .text(ByteSlice(string.utf8)) }
}

/// A statement or a part of one. Syntax comes only from literals, so run-time text can be bound or quoted but never
/// run.
package struct SQL: ExpressibleByStringInterpolation, StringInterpolationProtocol, Sendable, Hashable {
    /// With `?` for each value.
    package private(set) var text: Bytes = []
    package private(set) var values: [SQLValue] = []
    /// Whether its rows come in the same order each time, so that a driver may fetch them in parts.
    private(set) var hasFixedOrder = false

    package init(stringLiteral syntax: StaticString) { appendLiteral(syntax) }
    package init(stringInterpolation built: SQL) { self = built }

    package init(literalCapacity: Int, interpolationCount: Int) {
        text.reserveCapacity(literalCapacity + 32 * interpolationCount)
        values.reserveCapacity(interpolationCount)
    }

    /// A table, column or index name, quoted.
    package init(name: String) {
        text.append(ascii: "\"")
        // A quote inside a name is doubled.
        text += name.utf8.flatMap { $0 == "\"" ? [$0, $0] : [$0] }
        text.append(ascii: "\"")
    }

    /// A number where a statement takes no bound value, as in a pragma.
    package init(constant: Int) { text.append(decimal: constant) }

    package init(list: [SQL], separator: StaticString = ", ") {
        for (index, part) in list.enumerated() {
            if index > 0 { appendLiteral(separator) }
            appendInterpolation(part)
        }
    }

    package init(values: [SQLValue]) {
        self.values = values
        for index in values.indices { appendLiteral(index == 0 ? "?" : ",?") }
    }

    package func hash(into hasher: inout Hasher) {
        // Statements with the same values are few, so the text's length is enough of it.
        hasher.combine(text.count)
        for value in values {
            switch value {
            case .integer(let integer): hasher.combine(integer)
            case .text(let bytes), .blob(let bytes): hasher.combine(ByteKey(bytes))
            case .null, .real: break
            }
        }
    }

    /// The same statement with new values, one for each `?`, which spares building its text again.
    package func binding(_ values: [SQLValue]) -> SQL {
        var bound: SQL = self
        bound.values = values
        return bound
    }

    package mutating func appendLiteral(_ syntax: StaticString) { text.append(literal: syntax) }

    package mutating func appendInterpolation(_ part: SQL) {
        part.text.withView { text += $0 }
        if !part.values.isEmpty { values += part.values }
        if part.hasFixedOrder { hasFixedOrder = true }
    }

    /// Marks the whole statement as ordered. So the terms must leave no ties, and the outermost query must have them.
    package mutating func appendInterpolation(orderBy terms: SQL) {
        appendLiteral("ORDER BY ")
        appendInterpolation(terms)
        hasFixedOrder = true
    }

    package mutating func appendInterpolation(_ value: SQLValue) {
        text.append(ascii: "?")
        values.append(value)
    }

    package mutating func appendInterpolation(_ integer: Int) { appendInterpolation(.integer(integer)) }
    package mutating func appendInterpolation(text: String) { appendInterpolation(SQLValue(text)) }
    package mutating func appendInterpolation(blob: Bytes) { appendInterpolation(.blob(blob[...])) }
}
