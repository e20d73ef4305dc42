import SeedbedBase

extension Response {
    /// Applies `Range` and `If-Range` to a 200 whose entity tag, without quotes, is `tag` (RFC 9110 §14).
    /// Anything but one well-formed range of bytes is ignored.
    package func ranged(for request: Request, tag: ByteSlice) -> Response {
        guard status == 200, request.method == .get, let header = request[.range] else { return self }
        if let wanted = request[.ifRange], EntityTags(wanted)?.contains(tag, weakly: false) != true { return self }
        guard let range = Self.range(header, size: body.count) else { return self }
        guard !range.isEmpty else {
            return Problem(
                416, "range_not_satisfiable", "Ask for a range within the \(body.count) bytes that there are.",
                headers: ["Content-Range": "bytes */\(body.count)"]
            ).response
        }
        var part: Response = Response(206, headers: headers)
        part.headers.add("Content-Range", "bytes \(range.lowerBound)-\(range.upperBound - 1)/\(body.count)")
        switch body {
        case .bytes(let bytes): part.body = .bytes(Bytes(bytes[range]))
        case .file(let file, let whole): part.body = .file(file, whole.dropFirst(range.lowerBound).prefix(range.count))
        }
        return part
    }

    /// Empty if the range lies outside the body.
    private static func range(_ header: ByteSlice, size: Int) -> Range<Int>? {
        let (unit, bounds) = header.cut(at: "=")
        let (first, last) = bounds.trimmed.cut(at: "-")
        guard unit.spells("bytes"), bounds.contains(where: { $0 == "-" }), (first + last).allSatisfy(\.isDigit)
        else { return nil }
        // A number too large to hold, like a missing end, lies beyond any body.
        let start: Int = first.decimal ?? .max
        let end: Int = last.decimal ?? .max
        if first.isEmpty { return last.isEmpty ? nil : max(0, size - end)..<size }
        guard start <= end else { return nil }
        return min(start, size)..<(min(end, size - 1) + 1)
    }
}
