import SeedbedBase

/// The grammar of a complete head (RFC 9112 §2 to §6). A line may end in a bare LF; a bare CR is refused.
extension Request {
    enum Framing: Equatable {
        case length(Int)
        case chunked
    }

    /// `text` has the same bytes as `head`, and stays as it is while that grows.
    mutating func parseHead(_ text: ByteView) throws -> Framing {
        try parseFields(in: text, from: parseRequestLine(in: text))
        guard isHTTP10 || self[rangeOf: .host] != nil else { throw Problem.malformed("Send a Host header.") }
        try parseHost(in: text)
        if !text.has("/", at: targetRange.range.lowerBound) { try reduceTarget(in: text) }
        pathRange = withTarget { HeadRange($0.startIndex..<($0.find("?") ?? $0.endIndex)) }
        keepsAlive = wantsToKeepAlive
        if expectsContinue, self[.expect]?.spells("100-continue") == false {
            throw Problem(417, "unknown_expectation", "Send Expect: 100-continue, or no Expect header.")
        }
        return try framing()
    }

    /// Returns where the next line starts.
    private mutating func parseRequestLine(in head: ByteView) throws -> Int {
        method = HTTPMethod(startOf: head)
        let space: Int = head.end(from: 0, while: ByteSet.token.contains)
        let end: Int = head.end(
            from: space + 1, marks: { $0.marks(below: "!") | $0.marks(of: "\u{7F}") | $0.marks(of: "#") },
            while: { !$0.isControl && $0 != " " && $0 != "\u{7F}" && $0 != "#" })
        if end - space - 1 > RequestParser.targetLimit {
            let target: ByteView = head[space + 1..<end]
            let isLink: Bool = target.count <= RequestParser.linkLimit && target.holds(ByteView("cursor="))
            guard isLink else { throw Problem.targetTooLong }
        }
        guard head.has(" ", at: space), end > space + 1, head.has(text: " HTTP/", at: end),
            let next = head.startOfNextLine(ifLineEndsAt: end + 9), head[end + 6].isDigit, head[end + 7] == ".",
            head[end + 8].isDigit
        else {
            throw Problem.malformed("Start with a line like GET /path HTTP/1.1, with spaces and # in the URL escaped.")
        }
        guard head[end + 6] == "1" else { throw Problem(505, "unsupported_version", "Use HTTP/1.1.") }
        isHTTP10 = head[end + 8] == "0"
        targetRange = HeadRange(space + 1..<end)
        return next
    }

    private mutating func parseFields(in head: ByteView, from first: Int) throws {
        let token: ByteSet = .token
        var lists: [HeaderName: Bytes]?
        var line: Int = first
        while head.startOfNextLine(ifLineEndsAt: line) == nil {
            let colon: Int = head.end(from: line, while: token.contains)
            let start: Int = head.end(from: colon + 1) { $0.isBlank }
            var end: Int = head.end(
                from: start, marks: { $0.marks(below: " ") | $0.marks(of: "\u{7F}") }, while: { $0.isFieldText })
            guard colon > line, head.has(":", at: colon), let next = head.startOfNextLine(ifLineEndsAt: end) else {
                throw Problem.malformed("Write each header as Name: value, on one line, with no control characters.")
            }
            defer { line = next }
            guard let name = HeaderName(head[line..<colon]) else { continue }
            while end > start, head[end - 1].isBlank { end -= 1 }
            if let earlier = self[rangeOf: name] {
                guard name.isList else { throw Problem.malformed("Send the \(name.spelling) header only once.") }
                if lists == nil { lists = [:] }
                lists?[name, default: Bytes(head[earlier])] += ", ".utf8 + Bytes(head[start..<end])
            } else {
                self[rangeOf: name] = start..<end
            }
        }
        guard let lists else { return }
        for (name, list) in lists { self[rangeOf: name] = keep(list) }
    }

    private mutating func parseHost(in head: ByteView) throws {
        guard let host = self[rangeOf: .host] else { return }
        var end: Int = head.end(from: host.lowerBound, while: ByteSet.hostName.contains)
        if head.has("[", at: host.lowerBound) {
            let bracket: Int = head.end(from: host.lowerBound + 1, while: ByteSet.address.contains)
            if head.has("]", at: bracket) { end = bracket + 1 }
        }
        let endOfPort: Int = head.has(":", at: end) ? head.end(from: end + 1) { $0.isDigit } : end
        guard endOfPort == host.upperBound else {
            throw Problem.malformed("Give the host as a name or an address, with an optional port.")
        }
        hostNameRange = HeadRange(host.lowerBound..<end)
    }

    /// Turns `http://host/path` and `*` into a path. The URL's host overrides the header (RFC 9112 §3.2.2).
    private mutating func reduceTarget(in text: ByteView) throws {
        var rest: ByteSlice = []
        if method != .options || !target.spells("*") {
            let (scheme, location) = target.cut(at: ":")
            let host: ByteSlice = location.dropFirst(2).prefix { $0 != "/" && $0 != "?" }
            guard scheme.spells("http") || scheme.spells("https"), location.starts(with: "//".utf8), !host.isEmpty
            else { throw Problem.malformed("Start the path with a slash.") }
            self[rangeOf: .host] = host.indices
            try parseHost(in: text)
            rest = location[host.endIndex...]
        }
        targetRange = HeadRange(rest.starts(with: "/".utf8) ? rest.indices : keep("/".utf8 + Bytes(rest)))
    }

    private var wantsToKeepAlive: Bool {
        var keeps: Bool = !isHTTP10
        var closes: Bool = false
        forEachItem(in: .connection) { option, _ in
            keeps = keeps || option.spells("keep-alive")
            closes = closes || option.spells("close")
        }
        return keeps && !closes
    }

    private func framing() throws -> Framing {
        guard let codings = self[.transferEncoding] else {
            guard let digits = self[.contentLength] else { return .length(0) }
            guard !digits.isEmpty, digits.allSatisfy(\.isDigit) else {
                throw Problem.malformed("Give Content-Length as one number, in digits only.")
            }
            guard let length = digits.decimal, length <= RequestParser.bodyLimit else { throw Problem.bodyTooLarge }
            return .length(length)
        }
        guard !isHTTP10, self[rangeOf: .contentLength] == nil else {
            throw Problem.malformed("Send Transfer-Encoding only in HTTP/1.1, and never with Content-Length.")
        }
        let items: [ByteSlice] = codings.split { $0 == "," }.map(\.trimmed)
        guard items.firstIndex(where: { $0.spells("chunked") }) == items.count - 1 else {
            throw Problem.malformed("End Transfer-Encoding with chunked, or send Content-Length instead.")
        }
        guard items.count == 1 else { throw Problem(501, "unknown_coding", "Use no transfer coding but chunked.") }
        return .chunked
    }

    /// Adds a rewritten value after the head, and gives its range.
    private mutating func keep(_ bytes: Bytes) -> Range<Int> {
        head += bytes
        return head.count - bytes.count..<head.count
    }
}
