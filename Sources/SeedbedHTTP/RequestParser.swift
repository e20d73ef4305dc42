import SeedbedBase

/// Turns bytes into requests, in linear time however they are split. After it throws, answer once and close.
package struct RequestParser: Sendable {
    package static let targetLimit: Int = 8 << 10
    /// For a link to a next page, which may hold a target with every byte escaped, and a cursor.
    static let linkLimit: Int = 3 * targetLimit + 2048
    package static let headLimit: Int = 32 << 10
    package static let bodyLimit: Int = 16 << 20
    private static let skipLimit: Int = 64 << 10

    package enum Event: Sendable {
        /// The head of a request whose body is still to come.
        case head
        case request
    }

    package enum Stage: Sendable { case idle, head, body, skipping }

    package private(set) var stage: Stage = .idle
    /// What the latest event was about, until `finishRequest`.
    package private(set) var request: Request = Request()
    private var remaining: Int = 0
    private var chunks: ChunkDecoder?

    package init() {}

    /// In bytes, of the request so far.
    package private(set) var heldBytes: Int = 0

    /// What is known of a request that will never be complete, so that it can be refused properly.
    package var unfinished: Request {
        var known: Request = request
        known.method = known.head.withView(HTTPMethod.init)
        return known
    }

    /// Consumes `input` up to the next event, or all of it if there is none yet.
    package mutating func next(_ input: inout ByteView) throws -> Event? {
        defer { heldBytes = request.size + (chunks?.heldBytes ?? 0) }
        if stage == .skipping {
            remaining -= input.take(remaining).count
            guard remaining == 0 else { return nil }
            stage = .idle
        }
        if stage == .body {
            guard try takeBody(&input) else { return nil }
        } else {
            guard let framing = try takeHead(&input) else { return nil }
            switch framing {
            case .length(let length): remaining = length
            case .chunked: chunks = ChunkDecoder()
            }
            if framing != .length(0) {
                stage = .body
                return .head
            }
        }
        return .request
    }

    /// Must follow each whole request: lends it, and gets ready for the next.
    package mutating func finishRequest(_ use: (Request) -> Void) {
        use(request)
        request.reset()
        heldBytes = 0
        stage = .idle
        if case .some = chunks { chunks = nil }
    }

    /// Passes over the body of the head just yielded. False if it is large, or may never come: close instead.
    package mutating func skipBody() -> Bool {
        guard chunks == nil, remaining <= Self.skipLimit, !request.expectsContinue else { return false }
        request = Request()
        heldBytes = 0
        stage = .skipping
        return true
    }

    private mutating func takeHead(_ input: inout ByteView) throws -> Request.Framing? {
        if stage == .idle {
            while let byte = input.first, byte == "\r" || byte == "\n" { input = input.dropFirst() }
            guard let first = input.first else { return nil }
            guard ByteSet.token.contains(first) else {
                throw Problem.malformed("This is not HTTP. If the URL starts with https://, try http://.")
            }
            stage = .head
        }
        let length: Int? = restOfHead(in: input)
        let room: Int = Self.headLimit - request.head.count
        let wanted: Int = length ?? input.count
        let part: ByteView = input.take(min(wanted, room))
        request.head += part
        guard wanted <= room else {
            let target: ByteSlice = request.head[...].cut(at: "\n").before.cut(at: " ").after.cut(at: " ").before
            throw target.count > Self.targetLimit ? Problem.targetTooLong : Problem.headTooLarge
        }
        guard length != nil else { return nil }
        // A head that came in one piece is parsed where it lies.
        guard part.count < request.head.count else { return try request.parseHead(part.rebased) }
        let whole: Bytes = request.head
        return try whole.withView { try request.parseHead($0) }
    }

    /// How many bytes of `input` complete the head, if its empty line is among them.
    private func restOfHead(in input: ByteView) -> Int? {
        // An index before the input reaches back into what came earlier.
        func byte(at index: Int) -> UInt8 {
            guard index < input.startIndex else { return input[index] }
            let earlier: Int = request.head.count + index - input.startIndex
            return earlier >= 0 ? request.head[earlier] : 0
        }
        var line: Int = input.startIndex
        while let feed = input.dropFirst(line - input.startIndex).find("\n") {
            line = feed + 1
            let beforeLineEnd: Int = byte(at: feed - 1) == "\r" ? feed - 2 : feed - 1
            if byte(at: beforeLineEnd) == "\n" { return line - input.startIndex }
        }
        return nil
    }

    private mutating func takeBody(_ input: inout ByteView) throws -> Bool {
        if let isComplete = try chunks?.decode(&input, into: &request.body) { return isComplete }
        let part: ByteView = input.take(remaining)
        request.body += part
        remaining -= part.count
        return remaining == 0
    }
}

extension Problem {
    static func malformed(_ detail: String) -> Problem { Problem(400, "malformed_request", detail) }

    static let targetTooLong: Problem = Problem(414, "target_too_long", "Keep the path and query within 8 KiB.")
    static let headTooLarge: Problem = Problem(431, "head_too_large", "Keep the headers within 32 KiB in all.")
    static let bodyTooLarge: Problem = Problem(413, "body_too_large", "Keep the body within 16 MiB; send it in parts.")
}
