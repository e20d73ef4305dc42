import SeedbedBase

extension Request {
    /// The path's parts, decoded after splitting so that `%2F` stays inside one. One trailing slash is ignored.
    package func segments() throws -> [Bytes] {
        var segments: [Bytes] = []
        segments.reserveCapacity(4)
        try path.withView { path in
            var rest: ByteView = path.dropFirst()
            while !rest.isEmpty {
                let segment: ByteView = rest.take((rest.find("/") ?? rest.endIndex) - rest.startIndex)
                segments.append(segment.isPlain ? Bytes(segment) : try Bytes(segment)[...].percentDecoded())
                rest = rest.dropFirst()
            }
        }
        return segments
    }

    /// The query's parameters in order, with `+` read as a space.
    package func parameters() throws -> [(name: Bytes, value: Bytes)] {
        try query.split { $0 == "&" }.map { pair in
            let (name, value) = pair.cut(at: "=")
            return (try name.percentDecoded(plus: " "), try value.percentDecoded(plus: " "))
        }
    }

    /// The query as it was sent, less these parameters, with `&` after each. Only what a link cannot hold is escaped.
    package func query(without names: [String]) -> Bytes {
        var kept: Bytes = []
        kept.reserveCapacity(query.count + 64)
        for pair in query.split(separator: UInt8(ascii: "&")) {
            guard let name = try? pair.cut(at: "=").before.percentDecoded(), !names.contains(name.text) else {
                continue
            }
            kept.append(percentEncoding: pair, keeping: ByteSet.query.contains)
            kept.append(ascii: "&")
        }
        return kept
    }
}

extension UInt8 {
    /// RFC 3986 §2.3.
    package var isUnreserved: Bool { ByteSet.unreserved.contains(self) }
}

extension Bytes {
    package mutating func append(percentEncoding text: ByteSlice, keeping isKept: (UInt8) -> Bool = \.isUnreserved) {
        guard !text.allSatisfy(isKept) else { return append(contentsOf: text) }
        for byte in text { self += isKept(byte) ? [byte] : Bytes("%\([byte].hex.uppercased())".utf8) }
    }
}

extension ByteView {
    /// Whether it is the same once percent-decoded.
    fileprivate var isPlain: Bool { allSatisfy { $0.isASCII && $0 != "%" && $0 != "+" } }
}

extension ByteSlice {
    package var percentEncoded: String { percentEncoded(keeping: \.isUnreserved) }

    package func percentEncoded(keeping isKept: (UInt8) -> Bool) -> String {
        var encoded: Bytes = []
        encoded.append(percentEncoding: self, keeping: isKept)
        return encoded.text
    }

    package func percentDecoded(plus: Unicode.Scalar = "+") throws -> Bytes {
        if withView(\.isPlain) { return withView(Bytes.init) }
        var decoded: Bytes = []
        decoded.reserveCapacity(count)
        var rest: Iterator = makeIterator()
        while let byte = rest.next() {
            if byte != "%" {
                decoded.append(byte == "+" ? UInt8(ascii: plus) : byte)
            } else if let high = rest.next()?.hexValue, let low = rest.next()?.hexValue {
                decoded.append(high << 4 | low)
            } else {
                throw Problem(400, "bad_escape", "Follow each % in the URL with two hex digits; write % itself as %25.")
            }
        }
        guard decoded.allSatisfy({ $0.isASCII }) || String(validating: decoded, as: UTF8.self) != nil else {
            throw Problem(400, "bad_encoding", "The URL is not UTF-8. Encode text as UTF-8 before escaping it.")
        }
        return decoded
    }
}
